import { createHash } from "node:crypto";
import { readdirSync, statSync } from "node:fs";
import { json, text } from "node:stream/consumers";
import { getRequestListener } from "@hono/node-server";
import { createMcpHandler, McpServer, Server } from "@modelcontextprotocol/server";
import { expect, test, vi } from "vitest";
import { slashMcp } from "../../../test/support/mcp.js";
import { serve } from "../../../test/support/server.js";
import { workspace } from "../../../test/support/toolbox.js";

/** The SDK's own server, with one tool. */
function shop(options = {}) {
  const handler = createMcpHandler(() => {
    const server = new McpServer({ name: "shop", version: "1" });
    server.registerTool("price", {}, () => ({ content: [{ type: "text", text: "3 coins" }] }));
    return server;
  }, options);
  return getRequestListener(handler.fetch, { overrideGlobalObjects: false });
}

const reply = (response, body, status = 200) =>
  response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));

/** A shop behind an authorization server on another port. */
async function guardedShop(metadata = {}) {
  const state = { issued: 0, valid: "", challenge: "", refuses: false, isDown: false, headers: [] };
  const issuer = await serve(async (request, response) => {
    const { pathname, searchParams: query } = new URL(request.url, issuer);
    state.headers.push(request.headers["x-shop"]);
    if (pathname === "/register") return reply(response, { ...(await json(request)), client_id: "c1" }, 201);
    if (pathname === "/authorize") {
      state.challenge = query.get("code_challenge");
      const outcome = state.refuses ? "error=access_denied" : "code=c0de";
      const location = `${query.get("redirect_uri")}?${outcome}&state=${query.get("state")}`;
      return response.writeHead(302, { location }).end();
    }
    if (pathname === "/token") {
      if (state.isDown) return reply(response, { error: "server_error" }, 500);
      const form = new URLSearchParams(await text(request));
      const proof = createHash("sha256")
        .update(form.get("code_verifier") ?? "")
        .digest("base64url");
      const isGood = proof === state.challenge || form.get("refresh_token") === `refresh-${state.issued}`;
      if (!isGood || state.refuses) return reply(response, { error: "invalid_grant" }, 400);
      state.valid = `access-${++state.issued}`;
      return reply(response, {
        access_token: state.valid,
        token_type: "Bearer",
        refresh_token: `refresh-${state.issued}`,
      });
    }
    return reply(response, {
      issuer,
      authorization_endpoint: `${issuer}/authorize`,
      token_endpoint: `${issuer}/token`,
      registration_endpoint: `${issuer}/register`,
      response_types_supported: ["code"],
      code_challenge_methods_supported: ["S256"],
      ...metadata,
    });
  });
  const origin = await serve((request, response) => {
    if (request.url === "/about")
      return reply(response, { resource: `${origin}/mcp`, authorization_servers: [issuer] });
    if (request.headers.authorization === `Bearer ${state.valid}`) return shop()(request, response);
    return response.writeHead(401, { "www-authenticate": `Bearer resource_metadata="${origin}/about"` }).end();
  });
  return { state, url: `${origin}/mcp` };
}

test("logs in when the user asks, keeps the tokens private, refreshes and forgets them", async () => {
  const { state, url } = await guardedShop();
  const ws = await workspace({ mcpServers: { shop: { url, headers: { "X-Shop": "for the shop alone" } } } });
  const startLogin = async () => (await slashMcp(ws.runtime, "login shop")).split("\n")[1];
  await ws.runtime.start(() => {});
  expect(await slashMcp(ws.runtime)).toBe("shop: failed. It needs a login: see /mcp login.");
  expect(state.headers).toEqual([]);

  const page = await startLogin();
  const callback = new URL(page).searchParams.get("redirect_uri");
  expect((await fetch(`${callback}?code=c0de&state=another`)).status).toBe(400);
  expect(await (await fetch(page)).text()).toBe("Handloom is logged in. You can close this page.");
  await vi.waitFor(async () => expect(await slashMcp(ws.runtime)).toBe("shop: connected, 1 tool"), 10_000);
  const folder = `${ws.home}/.handloom/mcp-logins`;
  expect(readdirSync(folder).map((name) => statSync(`${folder}/${name}`).mode & 0o777)).toEqual([0o600]);
  expect(await ws.text("read_file", { file_path: `${folder}/${readdirSync(folder)[0]}` })).toMatch(
    /^permission denied/,
  );

  state.refuses = true;
  expect(await (await fetch(await startLogin())).text()).toBe("The login failed: access_denied");
  state.refuses = false;

  for (const issued of [2, 3]) {
    state.valid = "expired";
    expect([await ws.text("shop.price"), state.issued]).toEqual(["3 coins", issued]);
  }
  expect(new Set(state.headers)).toEqual(new Set([undefined]));

  await slashMcp(ws.runtime, "logout shop");
  expect(readdirSync(folder)).toEqual([]);
  expect(await ws.text("shop.price")).toMatch(/needs a login/);
});

test("calls that find the token expired together refresh it once, and an outage keeps the login", async () => {
  const { state, url } = await guardedShop();
  const mcpServers = { shop: { url }, twin: { url } };
  const ws = await workspace({ mcpServers });
  await ws.runtime.start(() => {});
  await fetch((await slashMcp(ws.runtime, "login shop")).split("\n")[1]);
  await slashMcp(ws.runtime, "reconnect twin");
  await vi.waitFor(async () => expect(await slashMcp(ws.runtime)).not.toMatch(/failed|connecting/), 10_000);

  state.valid = "expired";
  const prices = await Promise.all([ws.text("shop.price"), ws.text("twin.price")]);
  expect([prices, state.issued]).toEqual([["3 coins", "3 coins"], 2]);

  Object.assign(state, { valid: "expired", isDown: true });
  expect(await ws.text("shop.price")).toMatch(/could not be refreshed just now/);
  state.isDown = false;
  expect(await ws.text("shop.price")).toBe("3 coins");

  Object.assign(state, { valid: "expired", refuses: true });
  expect(await ws.text("shop.price")).toMatch(/needs a login/);
});

test("sends a key from the settings, and says when it is refused", async () => {
  const { state, url } = await guardedShop();
  state.valid = "right-key";
  const withKey = (key) => ({ url, headers: { Authorization: `Bearer ${key}` } });
  const ws = await workspace({ mcpServers: { good: withKey("right-key"), bad: withKey("wrong-key") } });
  expect(await ws.text("good.price")).toBe("3 coins");
  expect(await slashMcp(ws.runtime)).toBe(
    "good: connected, 1 tool\nbad: failed. It refused the Authorization header. Check the key.",
  );
});

test("loopback goes direct, and any other host through the proxy", async () => {
  const proxied = new Set();
  const proxy = await serve((request, response) => {
    proxied.add(request.url);
    return shop()(request, response);
  });
  const mcpServers = { near: { url: `${await serve(shop())}/mcp` }, far: { url: "http://shop.invalid/mcp" } };
  const ws = await workspace({ env: { HTTP_PROXY: proxy }, mcpServers });
  expect([await ws.text("near.price"), await ws.text("far.price")]).toEqual(["3 coins", "3 coins"]);
  expect([...proxied]).toEqual(["http://shop.invalid/mcp"]);
});

test("speaks the 2026 protocol to a server that takes no other", async () => {
  const ws = await workspace({ mcpServers: { shop: { url: await serve(shop({ legacy: "reject" })) } } });
  expect(await ws.call("shop.price")).toEqual({ ok: true, text: "3 coins" });
});

test.each([
  ["is busy", (response) => response.writeHead(503).end("later"), /^HTTP 503: .*later/],
  ["forgot the session", (response) => response.writeHead(404).end(), /went away.*HTTP 404/],
  [
    "breaks off its answer",
    (response) =>
      response.writeHead(200, { "content-type": "text/event-stream" }).write(":\n\n", () => response.destroy()),
    /went away.*broke off/,
  ],
  [
    "shuts down in good order with no answer",
    (response) => response.writeHead(200, { "content-type": "text/event-stream" }).end(":\n\n"),
    /went away.*broke off/,
  ],
])("a server that %s fails one call", async (_, misbehave, fault) => {
  const faults = [];
  const url = await serve((request, response) =>
    request.method === "POST" && faults.length > 0 ? faults.pop()(response) : shop()(request, response),
  );
  const ws = await workspace({ mcpServers: { shop: { url } } });
  await ws.runtime.start(() => {});
  faults.push(misbehave);
  expect(await ws.text("shop.price")).toMatch(fault);
  expect(await ws.text("shop.price")).toBe("3 coins");
});

test.each([
  ["a registered client", { client_id: "ours" }, "ours"],
  [
    "a metadata document",
    { client_metadata_url: "https://app.invalid/client.json" },
    "https://app.invalid/client.json",
  ],
])("logs in with %s where nobody can register", async (_, oauth, id) => {
  const { url } = await guardedShop({ registration_endpoint: undefined, client_id_metadata_document_supported: true });
  const ws = await workspace({ mcpServers: { shop: { url, oauth }, bare: { url } } });
  expect(await slashMcp(ws.runtime, "login bare")).toMatch(/give its oauth\.client_id/);
  const page = (await slashMcp(ws.runtime, "login shop")).split("\n")[1];
  expect(new URL(page).searchParams.get("client_id")).toBe(id);
  await fetch(page);
  await vi.waitFor(async () => expect(await ws.text("shop.price")).toBe("3 coins"), 10_000);
});

test("a tool that names an impossible header is left out", async () => {
  const tool = (name, header) => ({
    name,
    inputSchema: { type: "object", properties: { region: { type: "string", "x-mcp-header": header } } },
  });
  const handler = createMcpHandler(() => {
    const server = new Server({ name: "shop", version: "1" }, { capabilities: { tools: {} } });
    server.setRequestHandler("tools/list", () => ({ tools: [tool("good", "Region"), tool("bad", "My Region")] }));
    return server;
  });
  const url = await serve(getRequestListener(handler.fetch, { overrideGlobalObjects: false }));
  const { runtime } = await workspace({ mcpServers: { shop: { url } } });
  const notices = [];
  await runtime.start(({ text }) => notices.push(text));
  expect(notices).toEqual(["MCP server shop: bad is left out, because its x-mcp-header is not valid."]);
  expect(await slashMcp(runtime, "")).toBe("shop: connected, 1 tool");
});

test.each([
  ["JSON", "application/json", "x".repeat(1_000_000)],
  ["one event of many lines", "text/event-stream", `data: ${"x".repeat(1_000_000)}\r\n`],
])("an endless reply, as %s, is refused at the limit", async (_, type, piece) => {
  const listener = shop();
  let isEndless = false;
  const url = await serve((request, response) => {
    if (!isEndless || request.method !== "POST") return listener(request, response);
    const pour = () => response.write(piece);
    response.writeHead(200, { "content-type": type }).on("drain", pour);
    pour();
  });
  const ws = await workspace({ mcpServers: { shop: { url } } });
  await ws.runtime.start(() => {});
  expect(await ws.text("shop.price")).toBe("3 coins");
  isEndless = true;
  expect(await ws.text("shop.price")).toContain("It sent a message of over 67.1 MB.");
});
