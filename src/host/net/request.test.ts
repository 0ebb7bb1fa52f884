import { lookup } from "node:dns/promises";
import { brotliCompressSync, deflateRawSync, deflateSync, gzipSync } from "node:zlib";
import { beforeEach, expect, test, vi } from "vitest";
import { bareCall } from "../../../test/support/call.js";
import { scratch } from "../../../test/support/scratch.js";
import { OPEN, redirect, site } from "../../../test/support/web.js";
import { classOf } from "./address.js";
import { hostPortOf } from "./hosts.js";
import { createNetworkPolicy } from "./policy.js";
import { NetworkError, request } from "./request.js";

// No name is really resolved, and none is given any address but that of the test's own server.
vi.mock("node:dns/promises", () => ({ lookup: vi.fn() }));
vi.mock("./address.js", { spy: true });
const LOOPBACK = [{ address: "127.0.0.1", family: 4 }];
beforeEach(() => {
  vi.resetAllMocks();
  lookup.mockRejectedValue(new Error("no such name"));
});

async function client(config = "", env = {}) {
  const space = scratch({}, env);
  space.configure(config);
  const settings = await space.settings();
  const policy = createNetworkPolicy({ settings });
  const reach = async (url) => (policy.lists(hostPortOf(new URL(url))) ? "listed" : undefined);
  return (url, options = {}, call = bareCall({ reach })) => request({ url, ...options }, settings, call);
}

test.each(["127.0.0.1", "localhost", "LOCALHOST.", "2130706433", "0x7f.1", "[::ffff:127.0.0.1]", "inner.test"])(
  "our own server is refused as %s",
  async (host) => {
    const { origin, requests } = await site();
    lookup.mockResolvedValue(LOOPBACK);
    const get = await client();
    await expect(get(origin.replace("127.0.0.1", host))).rejects.toThrow(/loopback address.*--allow-host/);
    expect(requests).toEqual([]);
  },
);

test("the connection goes to the address that was judged, with no second lookup", async () => {
  const { origin, requests } = await site();
  lookup.mockResolvedValue(LOOPBACK);
  classOf.mockReturnValue("public");
  const url = new URL(origin.replace("127.0.0.1", "pinned.invalid"));
  await (await client())(url.href);
  expect([requests[0].headers.host, lookup.mock.calls.length]).toEqual([url.host, 1]);
});

test("one closed address among a name's is enough", async () => {
  const { origin } = await site();
  lookup.mockResolvedValue([...LOOPBACK, ...LOOPBACK]);
  classOf.mockReturnValueOnce("public");
  await expect((await client())(origin.replace("127.0.0.1", "both.invalid"))).rejects.toThrow("loopback address");
});

test("an open or trusted host does not open the one that it redirects to", async () => {
  const inner = await site();
  const outer = await site(redirect(inner.origin));
  const opened = await client(`[tools.web]\nallow_hosts = ["${outer.host}"]`);
  await expect(opened(outer.origin)).rejects.toThrow(`--allow-host localhost:${new URL(inner.origin).port}`);
  await expect((await client())(outer.origin, { isTrusted: true })).rejects.toThrow("loopback address");
  expect([outer.requests.length, inner.requests]).toEqual([2, []]);
});

test.each(["127.0.0.1", "HOST", "HTTP://HOST/"])("allow_hosts takes %s", async (entry) => {
  const { origin, host } = await site();
  const get = await client(`[tools.web]\nallow_hosts = ["${entry.replace("HOST", host)}"]`);
  expect((await get(origin)).status).toBe(200);
});

test("credentials follow a redirect only within their origin, and the gate sees every URL", async () => {
  const other = await site();
  const first = await site(({ url }) => redirect(url === "/a" ? "/b" : `${other.origin}/c`, 307));
  const authorize = vi.fn();
  const headers = { Authorization: "Bearer t", Cookie: "a=1", "X-Custom-Key": "k", Accept: "text/x" };
  await (await client(OPEN))(`${first.origin}/a`, { method: "PUT", headers, body: "b" }, bareCall({ authorize }));
  expect(first.requests[1].headers).toMatchObject({ authorization: "Bearer t", cookie: "a=1", "x-custom-key": "k" });
  expect(other.requests).toMatchObject([{ method: "PUT", body: "b", headers: { accept: "text/x" } }]);
  expect(Object.keys(other.requests[0].headers).filter((name) => /auth|cookie|key/.test(name))).toEqual([]);
  expect(authorize.mock.calls.map(([{ url }]) => new URL(url).pathname)).toEqual(["/a", "/b", "/c"]);
});

test.each([301, 302, 303])("a POST goes on as a GET after %i", async (status) => {
  const { origin, requests } = await site(({ url }) => (url === "/" ? redirect("/done", status) : {}));
  await (await client(OPEN))(origin, { method: "POST", body: "b" });
  expect(requests[1]).toMatchObject({ method: "GET", url: "/done", body: "" });
});

test("only http and https are fetched, and redirects end", async () => {
  const { origin, requests } = await site(({ url }) => redirect(url === "/file" ? "file:///nothing" : "/loop"));
  const get = await client(OPEN);
  await expect(get(`${origin}/loop`)).rejects.toThrow("redirected more than 5 times");
  expect(requests).toHaveLength(6);
  for (const url of [`${origin}/file`, "file:///nothing", "data:,a", "two words"])
    await expect(get(url)).rejects.toThrow("is not an http:// or https:// URL");
});

test.each(Object.entries({ gzip: gzipSync, deflate: deflateSync, br: brotliCompressSync }))(
  "a %s body is capped after decompression",
  async (encoding, compress) => {
    const { origin } = await site({ headers: { "content-encoding": encoding }, body: compress("a".repeat(3e6)) });
    const get = await client(OPEN);
    expect(await get(origin, { maxBytes: 5 })).toMatchObject({ body: Buffer.from("aaaaa"), isCut: true });
    expect((await get(origin, { maxBytes: 3e6 })).isCut).toBe(false);
    expect((await get(origin, { method: "HEAD" })).body).toHaveLength(0);
  },
);

test.each([deflateSync, deflateRawSync])("deflate is read with its wrapper or without: %o", async (compress) => {
  const body = Buffer.from(Array.from({ length: 100_000 }, (_, n) => n * n).join());
  const { origin } = await site({ headers: { "content-encoding": "deflate" }, body: compress(body) });
  expect((await (await client(OPEN))(origin, { maxBytes: 3e6 })).body.equals(body)).toBe(true);
});

test("a body in an encoding that was not asked for is an error", async () => {
  const { origin } = await site({ headers: { "content-encoding": "zstd" }, body: "x" });
  await expect((await client(OPEN))(origin)).rejects.toThrow(/zstd/);
});

test("a body that breaks off is an error, compressed or not", async () => {
  const { origin } = await site(({ url }, res) => {
    res.writeHead(200, url === "/gzip" ? { "content-encoding": "gzip" } : {});
    res.write(gzipSync("half").subarray(0, 14), () => res.destroy());
  });
  const get = await client(OPEN);
  for (const path of ["/", "/gzip"]) await expect(get(origin + path)).rejects.toThrow(NetworkError);
});

test("the time limit covers a body that never ends and a name that never resolves; so does cancelling", async () => {
  const { origin, host } = await site((_, res) => void res.write("more"));
  lookup.mockReturnValue(new Promise(() => {}));
  const get = await client(`[tools.web]\nallow_hosts = ["${host}"]`);
  await expect(get(origin, { timeoutMs: 80 })).rejects.toThrow(`${host} timed out after 80 ms.`);
  await expect(get("http://slow.invalid", { timeoutMs: 80 })).rejects.toThrow("timed out");
  const signal = AbortSignal.timeout(50);
  expect(await get(origin, {}, bareCall({ signal, reach: async () => "listed" })).catch((error) => error)).toBe(
    signal.reason,
  );
});

test("with a proxy a name is judged first, and headers cannot name another host", async () => {
  const proxy = await site();
  const get = await client("", { HTTP_PROXY: proxy.origin });
  await get("http://outer.invalid/a", { headers: { Host: "other.invalid" } });
  await expect(get("http://wiki.internal/")).rejects.toThrow("is a private name");
  lookup.mockResolvedValue(LOOPBACK);
  await expect(get("http://inner.invalid/")).rejects.toThrow("loopback address");
  expect(proxy.paths()).toEqual(["http://outer.invalid/a"]);
});

test("a body is framed whatever the method and the headers say", async () => {
  const { origin, requests } = await site();
  await (await client(OPEN))(origin, { method: "GET", body: "né", headers: { "Content-Length": "0" } });
  expect(requests).toMatchObject([{ body: "né" }]);
});
