import { once } from "node:events";
import { readdirSync } from "node:fs";
import { request } from "node:http";
import { expect, test } from "vitest";
import { serve, TOKEN, until } from "../../../test/support/serve.js";
import { respond } from "../../../test/support/workflows.js";

const ECHO = { out: respond({ path: "{{ request.path }}", query: "{{ request.query }}", body: "{{ request.body }}" }) };
const META = { requestID: expect.any(String), timestamp: expect.any(String) };

test("serves on loopback, with an envelope and an open /health", async () => {
  const { url, send } = await serve(ECHO);
  expect(url).toMatch(/^http:\/\/127\.0\.0\.1:\d+$/);
  expect((await send("/health", { token: "" })).body).toEqual({ status: "ok", workflow: { name: "w" } });
  expect((await send("/run?a=1&a=2&b=%C3%A9", { json: { n: 5 } })).body).toEqual({
    success: true,
    data: { path: "/run", query: { a: "1", "a[]": ["1", "2"], b: "é" }, body: { n: 5 } },
    meta: META,
  });
});

test("a repeated header gives its first value", async () => {
  const { send } = await serve({ out: respond("{{ get('X-Shop') }}") });
  expect((await send("/run", { headers: { "X-SHOP": ["a", "b"] } })).body.data).toBe("a");
});

test("reads a body as people send it", async () => {
  const { send } = await serve(ECHO);
  const read = async (type, body) => {
    const answer = (await send("/run", { body, headers: { "content-type": type } })).body;
    return answer.data?.body ?? answer.error.code;
  };
  expect(await read("application/x-www-form-urlencoded", "a=x+y&a=z&b[]=1")).toEqual({
    a: "x y",
    "a[]": ["x y", "z"],
    "b[]": ["1"],
  });
  expect(await read("application/x-www-form-urlencoded", '{"a":1}')).toEqual({ a: 1 });
  expect(await read("Application/JSON; charset=utf-8", '\uFEFF{"a":1}\r\n')).toEqual({ a: 1 });
  expect(await read("application/json", "[1]")).toEqual({ body: [1] });
  expect(await read("text/plain", "a=1")).toEqual({ body: "a=1" });
  expect(await read("application/json", '{"a":')).toBe("BAD_REQUEST");
  expect(await read("multipart/form-data; boundary=x", "no parts")).toBe("BAD_REQUEST");
});

test("a list in the body, and each value of a repeated key, reach the workflow", async () => {
  const { send } = await serve({ out: respond({ list: "{{ get('body') }}", tags: "{{ get('tag[]') }}" }) });
  const { body } = await send("/run?tag=a&tag=b", { body: '[{"sku":1}]' });
  expect(body.data).toEqual({ list: [{ sku: 1 }], tags: ["a", "b"] });
});

test("a private route stays private beside a public pattern, however its path is spelled", async () => {
  const routes = [
    { path: "/open/*", public: true },
    { path: "/open/admin", methods: ["post"] },
    { path: "/users/:id", methods: ["GET", "DELETE"] },
  ];
  const { send } = await serve(ECHO, { api: { routes } });
  const status = async (path, options) => (await send(path, { token: "", ...options })).status;
  for (const path of ["/open/admin", "/open/admin/", "//open//admin", "/open/%61dmin", "/open%2Fadmin"])
    expect([path, await status(path, { method: "POST" }), await status(path)]).toEqual([path, 401, 405]);
  expect(await status("/open/other/deep")).toBe(200);
  expect(await status("/open/other", { token: "wrong" })).toBe(401);
  expect(await status("/users/7", { token: TOKEN.replace("d", "x") })).toBe(401);
  expect(await status("/users/7", { headers: { "x-api-key": TOKEN } })).toBe(200);
  expect(await status("/open/%ff")).toBe(400);
  expect(await send("/users/7", { method: "PUT" })).toMatchObject({ status: 405, headers: { allow: "GET, DELETE" } });
  expect(await send("/users")).toMatchObject({ status: 404, body: "404 page not found\n" });
});

test("a failure tells the client only what was written for it, and no secret", async () => {
  const error = { code: 418, message: "Not with {{ env('SHOP_API_KEY') }}" };
  const validations = { check: ["get('q') != 'tea'"], error, required: ["q"] };
  const env = { SHOP_API_KEY: "dummy-0123456789abcdef" };
  const { send, output } = await serve({ out: { validations, ...respond("{{ int(env('SHOP_API_KEY')) }}") } }, { env });
  const failure = (status, error) => ({
    status,
    headers: expect.anything(),
    body: { success: false, error: { ...error, resourceId: "out" }, meta: { ...META, path: "/run", method: "GET" } },
  });
  const details = { errors: [{ field: "q", type: "required", message: expect.any(String) }] };
  expect(await send("/run")).toEqual(
    failure(400, { code: "VALIDATION_ERROR", message: "Input validation failed", details }),
  );
  expect(await send("/run?q=tea")).toEqual(
    failure(418, { code: "PREFLIGHT_FAILED", message: "Not with [redacted:SHOP_API_KEY]" }),
  );
  expect(await send("/run?q=x")).toEqual(failure(500, { code: "INTERNAL_ERROR", message: "Internal server error" }));
  await until(() => expect(output.stderr).toMatch(/GET \/run failed .*Resource out failed/));
  expect(output.stderr).not.toContain(env.SHOP_API_KEY);
});

test("a response sets its status and headers, whose values stay data", async () => {
  const headers = { "X-Note": "{{ input.note }}", "Content-Type": "{{ input.type ?? 'application/json' }}" };
  const apiResponse = {
    success: "{{ input.ok ?? true }}",
    statusCode: "{{ input.status }}",
    headers: { ...headers, "Content-Length": "1" },
    response: "{{ input.data }}",
  };
  const { send } = await serve({ out: { apiResponse } });
  const created = await send("/run", { json: { status: 201, note: "語\r\nX-Other: 1", data: '{"a":1}' } });
  expect(created).toMatchObject({ status: 201, body: { data: { a: 1 } } });
  expect([created.headers["x-note"], created.headers["x-other"]]).toEqual(["%E8%AA%9E%0D%0AX-Other: 1", undefined]);

  const page = await send("/run", { json: { type: "text/html", data: "<p>hi</p>" } });
  expect(page.body).toBe("<p>hi</p>");
  expect(page.headers["content-security-policy"]).toContain("script-src 'none'");

  const failed = { success: false, error: { code: "RESOURCE_FAILED" }, data: "gone" };
  const answerTo = (json) => send("/run", { json });
  expect(await answerTo({ ok: false, status: 404, data: "gone" })).toMatchObject({ status: 404, body: failed });
  expect(await answerTo({ data: { success: false, data: "gone" } })).toMatchObject({ status: 500, body: failed });
  expect(await answerTo({ data: { success: true, data: 7 } })).toMatchObject({ status: 200, body: { data: 7 } });
  expect((await answerTo({ status: 99, data: 1 })).status).toBe(500);
});

test.each([
  [{ allowCredentials: true }, "https://b.example", "https://b.example", undefined],
  [{ allowOrigins: ["https://a.example"], allowCredentials: true }, "https://a.example", "https://a.example", "true"],
  [{ allowOrigins: ["https://a.example"], allowCredentials: true }, "https://b.example", undefined, undefined],
])("CORS %j answers a preflight from %s", async (cors, origin, allowed, credentials) => {
  const { send } = await serve(ECHO, { api: { cors } });
  const { status, headers } = await send("/run", { method: "OPTIONS", token: "", headers: { origin } });
  const granted = [headers["access-control-allow-origin"], headers["access-control-allow-credentials"]];
  expect([status, ...granted]).toEqual([200, allowed, credentials]);
});

test("a body past the limit is refused before it ends", async () => {
  const { url, send } = await serve(ECHO, { api: { maxBodyBytes: 100 } });
  for (const length of [{ "content-length": 1e9 }, {}]) {
    const unfinished = request(`${url}/run`, { method: "POST", headers: { "x-api-key": TOKEN, ...length } });
    unfinished.on("error", () => {}).write("x".repeat(101));
    expect((await once(unfinished, "response"))[0].statusCode).toBe(413);
    unfinished.destroy();
  }
  expect((await send("/run", { body: "x".repeat(100) })).status).toBe(200);
});

test.each([
  [[], [200, 200, 429, 429]],
  [["127.0.0.1"], [200, 200, 429, 200]],
])("the rate limit believes X-Forwarded-For only from the proxies %j", async (trustedProxies, expected) => {
  const { send } = await serve(ECHO, { api: { trustedProxies, rateLimit: { requestsPerMinute: 1, burst: 2 } } });
  const statuses = [];
  for (const client of ["192.0.2.1", "192.0.2.1", "192.0.2.1", "192.0.2.2"])
    statuses.push((await send("/run", { headers: { "x-forwarded-for": client } })).status);
  expect(statuses).toEqual(expected);
});

test("uploads reach the workflow, and are gone when it answers", async () => {
  const facts = { names: "{{ info('filenames') }}", paths: "{{ info('files') }}", note: "{{ get('note') }}" };
  const validations = { required: ["note"] };
  const { url, box } = await serve(
    { out: { validations, ...respond({ ...facts, second: "{{ get('file[1]', 'file') }}" }) } },
    { api: { maxBodyBytes: 20_000_000 } },
  );
  async function post(parts) {
    const body = new FormData();
    for (const part of parts) body.append(...part);
    return (await fetch(`${url}/run`, { method: "POST", body, headers: { "x-api-key": TOKEN } })).json();
  }
  const files = [
    ["file", new Blob(["one"]), "../../a.txt"],
    ["file", new Blob(["two"]), "é $(b).csv"],
    ["other", new Blob(["three"]), "c.txt"],
  ];
  expect((await post([...files, ["note", "hi"]])).data).toEqual({
    names: ["a.txt", "é $(b).csv"],
    paths: [expect.stringMatching(/\/handloom-upload-\w+\/0\.txt$/), expect.stringMatching(/\/1\.csv$/)],
    note: "hi",
    second: "two",
  });
  expect((await post(files)).error.code).toBe("VALIDATION_ERROR");
  expect((await post([["file", new Blob([Buffer.alloc(11_000_000)]), "big"]])).error.code).toBe("REQUEST_TOO_LARGE");
  expect(readdirSync(box.tmp)).toEqual([]);
});

test("only the author's _meta sets a status or a header", async () => {
  const page = { success: true, data: "x", _meta: { statusCode: 201, headers: { "X-A": "1" } } };
  const answerOf = async (resources) => {
    const { status, headers } = await (await serve(resources)).send("/run", { json: page });
    return [status, headers["x-a"]];
  };
  const inner = { apiResponse: { response: "x", ...page._meta } };
  expect(await answerOf({ out: respond("{{ request.body }}") })).toEqual([200, undefined]);
  expect(await answerOf({ out: respond(page) })).toEqual([201, "1"]);
  expect(await answerOf({ inner, out: respond("get('inner')", ["inner"]) })).toEqual([201, "1"]);
});
