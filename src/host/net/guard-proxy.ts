// Playwright's own interception misses redirects, workers and WebSockets. A proxy sees every request.
import { once } from "node:events";
import { createServer, type IncomingMessage, request as requestHttp, type ServerResponse } from "node:http";
import { request as requestHttps } from "node:https";
import { type AddressInfo, connect, type LookupFunction, type Socket } from "node:net";
import type { Duplex } from "node:stream";
import { buffer } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import { atMost, codeOf, formatBytes, messageOf, ToolError } from "../../core/index.js";
import type { Environment } from "../../settings/settings.js";
import { bareHost, hostAndPort } from "./guard.js";
import { type HttpRequest, sendHttp } from "./http.js";
import { proxyFor } from "./proxy.js";

/** Chromium's calls to its maker are sent to this name, and dropped in silence. */
export const NOWHERE = "nowhere.invalid";
/** No flag stops these: its check after a bad certificate, its asking whether a password has leaked, its dictionary. */
const UNWANTED = [
  NOWHERE,
  "connectivitycheck.gstatic.com",
  "passwordsleakcheck-pa.googleapis.com",
  "redirector.gvt1.com",
];
const HOP_BY_HOP = /^(proxy-.*|connection|keep-alive|transfer-encoding|upgrade)$/;
/** A body that goes by plain HTTP is held in memory. */
const MAX_BODY_BYTES = 200_000_000;

/** Rejects with a ToolError that says why not. What it gives ties the connection to the addresses that it judged. */
export type Admit = (url: URL) => Promise<HttpRequest["connect"]>;

export interface GuardingProxy {
  url: string;
  close(): void;
}

/** A request that may not or cannot go is hung up on, so that no page takes an answer of ours for the site's. */
export async function startProxy(
  policy: { admit: Admit },
  env: Environment,
  report: (text: string) => void,
): Promise<GuardingProxy> {
  const sockets = new Set<Duplex>();

  async function pass(target: string, client: Duplex | ServerResponse, relay: Relay): Promise<void> {
    const url = URL.canParse(target) ? new URL(target) : undefined;
    if (!url || UNWANTED.includes(url.hostname)) return void client.destroy();
    const left = new AbortController();
    client.on("error", () => {}).on("close", () => left.abort());
    try {
      await relay(url, { connect: await policy.admit(url), env, signal: left.signal });
    } catch (error) {
      if (error instanceof ToolError) report(`Blocked: ${error.message}`);
      else if (!left.signal.aborted) report(`${url.host} could not be reached (${codeOf(error) ?? messageOf(error)}).`);
      client.destroy();
    }
  }

  const server = createServer({ maxHeaderSize: 256 * 1024 })
    .on("request", (request, response) => pass(request.url ?? "", response, forward(request, response)))
    .on("connect", (request, client) => pass(`https://${request.url}`, client, tunnel(client)))
    .on("connection", (socket) => sockets.add(socket.on("close", () => sockets.delete(socket))));
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    close() {
      server.close();
      for (const socket of sockets) socket.destroy();
    },
  };
}

type Relay = (
  url: URL,
  way: { connect: HttpRequest["connect"]; env: Environment; signal: AbortSignal },
) => Promise<void>;

/** Plain HTTP. */
function forward(request: IncomingMessage, response: ServerResponse): Relay {
  return async (url, way) => {
    const tooMuch = (): Error => new ToolError(`An upload by plain HTTP may have ${formatBytes(MAX_BODY_BYTES)}.`);
    const body = await buffer(atMost(request, MAX_BODY_BYTES, tooMuch));
    const headers = { ...(endToEnd(request) as Record<string, string>), host: url.host };
    const answer = await sendHttp(url, { ...way, method: request.method, headers, body });
    response.writeHead(answer.statusCode ?? 502, endToEnd(answer)).flushHeaders();
    // Either side may hang up, and the browser knows what to make of that.
    await pipeline(answer, response).catch(() => {});
  };
}

/** HTTPS and WebSockets. */
function tunnel(client: Duplex): Relay {
  return async (url, { connect, env, signal }) => {
    const server = await openTunnel(url, { proxy: proxyFor(url, env), lookup: connect?.lookup, signal });
    client.write("HTTP/1.1 200 Connection Established\r\n\r\n");
    await Promise.allSettled([pipeline(client, server), pipeline(server, client)]);
  };
}

function endToEnd({ headers }: IncomingMessage): IncomingMessage["headers"] {
  return Object.fromEntries(Object.entries(headers).filter(([name]) => !HOP_BY_HOP.test(name)));
}

/** A raw connection to a URL's host, direct or through a proxy. It judges no address: `lookup` comes from the guard. */
export async function openTunnel(
  url: URL,
  { proxy, lookup, signal }: { proxy?: string; lookup?: LookupFunction; signal: AbortSignal },
): Promise<Socket> {
  if (!proxy) {
    const socket = connect({ host: bareHost(url), port: Number(url.port || 443), lookup, signal, noDelay: true });
    await once(socket, "connect");
    return socket;
  }
  const { origin, protocol, username, password } = new URL(proxy);
  const login = Buffer.from(decodeURIComponent(`${username}:${password}`)).toString("base64");
  const path = hostAndPort(url);
  const headers = { host: path, ...(username && { "proxy-authorization": `Basic ${login}` }) };
  const request = protocol === "https:" ? requestHttps : requestHttp;
  const servername = bareHost(new URL(origin));
  const outgoing = request(origin, { method: "CONNECT", path, headers, servername, signal, agent: false }).end();
  const [{ statusCode }, socket] = await once(outgoing, "connect");
  if (statusCode === 200) return socket;
  socket.destroy();
  throw new Error(`the proxy answered ${statusCode}`);
}
