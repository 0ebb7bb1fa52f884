// The one proxy, for the browser and for commands: plain HTTP, CONNECT and SOCKS5 on one port.

import { once } from "node:events";
import { createServer, type IncomingMessage, request as requestHttp, type ServerResponse } from "node:http";
import { request as requestHttps } from "node:https";
import { type AddressInfo, connect, createServer as createListener, type LookupFunction, type Socket } from "node:net";
import { buffer } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import { atMost, codeOf, formatBytes, messageOf, ToolError } from "../../core/index.js";
import type { Environment } from "../../settings/settings.js";
import { bareHost, hostAndPort } from "./hosts.js";
import { type HttpRequest, sendHttp } from "./http.js";
import { proxyFor } from "./proxy.js";
import { readBytes, readSocksRequest, SOCKS_VERSION, socksReply } from "./socks.js";

const HOP_BY_HOP = /^(proxy-.*|connection|keep-alive|transfer-encoding|upgrade)$/;
/** A body that goes by plain HTTP is held in memory. */
const MAX_BODY_BYTES = 200_000_000;

/**
 * Rejects with a ToolError that says why not. What it gives ties the connection to the addresses that it judged.
 * `client` is the connection that asks.
 */
export type Admit = (url: URL, client: Socket) => Promise<HttpRequest["connect"]>;

export interface ProxyRules {
  admit: Admit;
  /** For the user's own proxy. */
  env: Environment;
  report?(text: string): void;
  /** A request that may not or cannot go gets no answer, so that no page takes one of ours for the site's. */
  hangsUp?: boolean;
}

export interface ProxyServer {
  /** Serves a connection that speaks a proxy's protocol. */
  accept(client: Socket): void;
  /** Joins a connection to this URL's host, if that is admitted. */
  forward(client: Socket, url: string): Promise<void>;
}

export function createProxy({ admit, env, report, hangsUp }: ProxyRules): ProxyServer {
  async function pass(target: string, client: Socket, relay: Relay, refuse: Refuse): Promise<void> {
    const url = URL.canParse(target) ? new URL(target) : undefined;
    if (!url) return void client.destroy();
    const left = new AbortController();
    const leave = (): void => left.abort();
    client.on("close", leave);
    try {
      await relay(url, { connect: await admit(url, client), env, signal: left.signal });
    } catch (error) {
      const isBlocked = error instanceof ToolError;
      const text = isBlocked
        ? `Blocked: ${error.message}`
        : `${url.host} could not be reached (${codeOf(error) ?? messageOf(error)}).`;
      if (!left.signal.aborted && messageOf(error)) report?.(text);
      if (hangsUp) client.destroy();
      else refuse(isBlocked ? 403 : 502, text);
    } finally {
      client.off("close", leave);
    }
  }

  const http = createServer({ maxHeaderSize: 256 * 1024, requestTimeout: 0 })
    .on("request", (request, response) => {
      const refuse: Refuse = (status, text) =>
        response.headersSent ? response.destroy() : response.writeHead(status).end(`${text}\n`);
      return pass(request.url ?? "", request.socket, relayRequest(request, response), refuse);
    })
    .on("connect", (request, _, head) => {
      const client = request.socket;
      const refuse: Refuse = (status, text) => client.end(`HTTP/1.1 ${status} ${text.replace(/[^ -~]/g, " ")}\r\n\r\n`);
      return pass(
        `https://${request.url}`,
        client,
        tunnel(client, "HTTP/1.1 200 Connection Established\r\n\r\n", head),
        refuse,
      );
    });

  async function route(client: Socket): Promise<void> {
    const first = await readBytes(client, 1);
    client.unshift(first);
    if (first[0] !== SOCKS_VERSION) return void http.emit("connection", client);
    const target = await readSocksRequest(client);
    const refuse: Refuse = (status) => client.end(socksReply(status === 403 ? "not allowed" : "unreachable"));
    await pass(`https://${target}`, client, tunnel(client, socksReply("granted")), refuse);
  }

  return {
    accept: (client) => void route(client.on("error", () => {})).catch(() => client.destroy()),
    forward: (client, url) =>
      pass(
        url,
        client.on("error", () => {}),
        tunnel(client, ""),
        () => client.resetAndDestroy(),
      ),
  };
}

/** Serves a proxy on a free port of loopback. */
export async function startProxy(rules: ProxyRules): Promise<{ url: string; close(): void }> {
  const { accept } = createProxy(rules);
  const sockets = new Set<Socket>();
  const server = createListener({ allowHalfOpen: true }, (socket) => {
    sockets.add(socket.on("close", () => sockets.delete(socket)));
    accept(socket);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    close() {
      server.close();
      for (const socket of sockets) socket.destroy();
    },
  };
}

type Refuse = (status: number, text: string) => unknown;

type Relay = (
  url: URL,
  way: { connect: HttpRequest["connect"]; env: Environment; signal: AbortSignal },
) => Promise<void>;

/** Plain HTTP. */
function relayRequest(request: IncomingMessage, response: ServerResponse): Relay {
  return async (url, way) => {
    const tooMuch = (): Error => new ToolError(`An upload by plain HTTP may have ${formatBytes(MAX_BODY_BYTES)}.`);
    if (Number(request.headers["content-length"]) > MAX_BODY_BYTES) throw tooMuch();
    const body = await buffer(atMost(request, MAX_BODY_BYTES, tooMuch));
    const headers = { ...(endToEnd(request) as Record<string, string>), host: url.host };
    const answer = await sendHttp(url, { ...way, method: request.method, headers, body });
    response.writeHead(answer.statusCode ?? 502, endToEnd(answer)).flushHeaders();
    // Either side may hang up, and the client knows what to make of that.
    await pipeline(answer, response).catch(() => {});
  };
}

/** HTTPS, WebSockets and whatever else is not plain HTTP. */
function tunnel(client: Socket, greeting: string | Buffer, head?: Buffer): Relay {
  return async (url, { connect, env, signal }) => {
    const server = await openTunnel(url, { proxy: proxyFor(url, env), lookup: connect?.lookup, signal });
    client.write(greeting);
    if (head) server.write(head);
    await splice(client, server);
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

/** Passes bytes both ways. Either side may finish sending and still listen. */
export async function splice(one: Socket, other: Socket): Promise<void> {
  for (const socket of [one, other]) socket.setNoDelay().allowHalfOpen = true;
  await Promise.allSettled([pipeline(one, other), pipeline(other, one)]);
}
