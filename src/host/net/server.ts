// What every HTTP server of Handloom is made from: a Hono app, and a port to serve it on.

import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage, type Server, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import type { Duplex } from "node:stream";
import { getRequestListener, type HttpBindings } from "@hono/node-server";
import { type Context, Hono, type MiddlewareHandler } from "hono";
import { attempt, createRegister, HandloomError, messageOf } from "../../core/index.js";

const IDLE_CHECK_MS = 20;
/** Longer than a load balancer's usual minute, or it would send requests down connections that are closing. */
const TIMES = { keepAliveTimeout: 75_000 };

type Env = { Bindings: HttpBindings; Variables: { id: string } };
export type App = Hono<Env>;
export type HttpContext = Context<Env>;
export type Middleware = MiddlewareHandler<Env>;

export interface ListenOptions {
  host?: string;
  port: number;
  /** Takes over a connection that asks for another protocol, or gives false. */
  upgrade?(request: IncomingMessage, socket: Duplex, head: Buffer): boolean;
  /** PEM text. */
  tls?: { cert: Buffer; key: Buffer };
  /** False in a process that may be someone else's program. Hono's stand-ins for Request and Response are faster. */
  ownsProcess?: boolean;
}

export interface HttpListener {
  url: string;
  /** Takes no more connections, gives running requests `graceMs` to finish, and then hangs up on them. */
  stop(graceMs?: number): Promise<void>;
  /** Lets the process end while it listens. */
  unref(): void;
}

/** A request that the server turns down. The client is told why. */
export class Refusal extends Error {
  constructor(
    readonly status: number,
    readonly code: string,
    message: string,
  ) {
    super(message);
  }
}

export function splitTarget({ url = "/" }: IncomingMessage): { rawPath: string; search: string } {
  const at = url.includes("?") ? url.indexOf("?") : url.length;
  return { rawPath: url.slice(0, at), search: url.slice(at) };
}

export function decodePath(rawPath: string): string {
  // One that cannot be decoded is refused like any other path that means nothing.
  const path = rawPath.includes("%") ? attempt(() => decodeURIComponent(rawPath)) : rawPath;
  if (path?.startsWith("/") && !path.includes("\0")) return path;
  throw new Refusal(400, "BAD_REQUEST", "The path is not valid. Start it with / and escape it as UTF-8.");
}

/** Each server words its own failures. */
export function createApp(answerFailure: (error: unknown, c: HttpContext) => Response): App {
  const app: App = new Hono();
  return app.onError(answerFailure);
}

/** One middleware from several, the last of which answers. Hono's `every` builds the chain anew for each request. */
export function chain(...steps: Middleware[]): (c: HttpContext) => Promise<void> {
  async function from(index: number, c: HttpContext): Promise<void> {
    const response = await steps[index]?.(c, () => from(index + 1, c));
    if (response) c.res = response;
  }
  return (c) => from(0, c);
}

/** The client's `X-Request-Id`, if that is one printable word. */
export function requestId(c: HttpContext): string {
  const known = c.get("id");
  if (known) return known;
  const given = c.env.incoming.headers["x-request-id"];
  const id = typeof given === "string" && /^[!-~]{1,200}$/.test(given) ? given : randomUUID();
  c.set("id", id);
  return id;
}

export function methodNotAllowed(c: HttpContext, allowed: string[]): Response {
  return c.text("Method Not Allowed\n", 405, { allow: allowed.join(", ") });
}

async function createTlsServer(tls: NonNullable<ListenOptions["tls"]>): Promise<Server> {
  try {
    return (await import("node:https")).createServer({ ...TIMES, ...tls });
  } catch (error) {
    throw new HandloomError(`The certificate and its key cannot be used (${messageOf(error)}). Give a pair, as PEM.`);
  }
}

export async function listen(app: App, options: ListenOptions): Promise<HttpListener> {
  const { host = "127.0.0.1", port, upgrade, tls, ownsProcess = true } = options;
  const running = createRegister<{ response: ServerResponse; done: Promise<unknown> }>();
  const tunnels = new Set<Duplex>();
  const answer = getRequestListener(app.fetch, { hostname: "localhost", overrideGlobalObjects: ownsProcess });
  const server = tls ? await createTlsServer(tls) : createServer(TIMES);
  server.on("request", (request, response) => {
    response.setHeader("x-content-type-options", "nosniff");
    const done: Promise<void> = answer(request, response).then(
      () => remove(),
      () => {
        response.destroy();
        remove();
      },
    );
    const remove = running.add({ response, done });
  });
  if (upgrade) {
    server.on("upgrade", (request, socket, head) => {
      tunnels.add(socket.on("error", () => {}).on("close", () => tunnels.delete(socket)));
      if (!upgrade(request, socket, head)) socket.end("HTTP/1.1 400 Bad Request\r\n\r\n");
    });
  }
  await once(server.listen({ host, port }), "listening").catch((error) => {
    const why = error.code === "EADDRINUSE" ? "another program has it" : messageOf(error);
    throw new HandloomError(`Cannot listen on ${host}, port ${port} (${why}). Choose another with --port.`);
  });

  const bound = server.address() as AddressInfo;
  return {
    url: `${tls ? "https" : "http"}://${bound.family === "IPv6" ? `[${bound.address}]` : bound.address}:${bound.port}`,
    unref: () => void server.unref(),
    async stop(graceMs = 0) {
      const closed = once(server.close(), "close");
      for (const { response } of running.list()) if (!response.headersSent) response.setHeader("connection", "close");
      for (const socket of tunnels) socket.destroy();
      const idle = setInterval(() => server.closeIdleConnections(), IDLE_CHECK_MS);
      const deadline = setTimeout(() => server.closeAllConnections(), graceMs);
      await closed;
      clearInterval(idle);
      clearTimeout(deadline);
      await Promise.all(running.list().map(({ done }) => done));
    },
  };
}
