import { once } from "node:events";
import { createServer } from "node:net";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";
import { serve } from "../../../test/support/server.js";
import { sendHttp } from "./http.js";
import { proxyFor } from "./proxy.js";

const slowBody = async (_, res) => {
  res.flushHeaders();
  await sleep(150);
  res.end("late");
};

test("the idle limit does not count before the body begins", async () => {
  expect(await text(await sendHttp(await serve(slowBody), { env: {}, idleMs: 30 }))).toBe("late");
});

test("the idle limit counts once it has begun", async () => {
  const url = await serve((req, res) => res.write("early ", () => slowBody(req, res)));
  const response = await sendHttp(url, { env: {}, firstByteMs: 60_000, idleMs: 30 });
  await expect(text(response)).rejects.toMatchObject({ code: "ETIMEDOUT", message: expect.stringContaining("30 ms") });
});

test("a body that comes late can be drained", async () => {
  const response = await sendHttp(await serve(slowBody), { env: {} });
  await once(response.resume(), "end");
  expect(response.complete).toBe(true);
});

test("loopback goes direct, and other hosts through the proxy", async () => {
  const env = { HTTP_PROXY: await serve((req, res) => res.end(`proxied ${req.url}`)) };
  expect(await text(await sendHttp(await serve((_, res) => res.end("direct")), { env }))).toBe("direct");
  expect(await text(await sendHttp("http://site.invalid/a", { env }))).toBe("proxied http://site.invalid/a");
});

test("a proxy that never opens its tunnel is timed out or cancelled, and let go", async () => {
  const closed = [];
  const server = createServer((socket) => closed.push(once(socket.resume(), "close"))).listen(0, "127.0.0.1");
  onTestFinished(() => server.close());
  await once(server, "listening");
  const env = { https_proxy: `127.0.0.1:${server.address().port}` };
  await expect(sendHttp("https://site.invalid", { env, firstByteMs: 50 })).rejects.toThrow("silent for 50 ms");

  const controller = new AbortController();
  const cancelled = sendHttp("https://site.invalid", { env, signal: controller.signal });
  await once(server, "connection");
  controller.abort(new Error("stop"));
  await expect(cancelled).rejects.toThrow("stop");
  await Promise.all(closed);
});

test.each([
  ["http", 407, "Check the user and password in its URL"],
  ["https", 401, "Check the user and password in its URL"],
  ["https", 403, "Check its rules, or NO_PROXY"],
])("a proxy's refusal of %s with %i is not taken for the server's", async (scheme, status, step) => {
  const refuse = (socket) => socket.once("data", () => socket.end(`HTTP/1.1 ${status} No\r\n\r\n`));
  const server = createServer(refuse).listen(0, "127.0.0.1");
  onTestFinished(() => server.close());
  await once(server, "listening");
  const env = { ALL_PROXY: `127.0.0.1:${server.address().port}` };
  await expect(sendHttp(`${scheme}://site.invalid`, { env })).rejects.toThrow(
    `The proxy answered ${status} for site.invalid. ${step}.`,
  );
});

test("a SOCKS proxy is refused by name", async () => {
  await expect(sendHttp("https://site.invalid", { env: { ALL_PROXY: "socks5://proxy.invalid" } })).rejects.toThrow(
    /ALL_PROXY/,
  );
});

test.each([
  ["*", false],
  ["other, .Site.invalid", false],
  ["*.site.invalid", false],
  ["api.site.invalid:443", false],
  ["api.site.invalid:80", true],
  ["ite.invalid", true],
])("NO_PROXY=%s leaves a proxy: %s", (NO_PROXY, isProxied) => {
  const proxy = proxyFor(new URL("https://api.site.invalid"), { HTTPS_PROXY: "proxy.invalid:1", NO_PROXY });
  expect(proxy).toBe(isProxied ? "http://proxy.invalid:1" : undefined);
});

test("an abort just after a whole reply is no error, and the reply can still be read", async () => {
  const origin = await serve((_, response) => response.end("whole"));
  const controller = new AbortController();
  const response = await sendHttp(origin, { env: {}, signal: controller.signal });
  await expect.poll(() => response.complete).toBe(true);
  controller.abort();
  expect((await response.toArray()).join("")).toBe("whole");
});
