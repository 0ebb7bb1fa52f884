import { once } from "node:events";
import { createServer, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import type { Duplex } from "node:stream";
import { HandloomError, messageOf, PermissionError } from "../../core/errors.js";
import { problemOf, sendProblem } from "./envelope.js";
import { beginExchange, type Exchange, Refusal, sendJson, sendNotFound } from "./exchange.js";
import type { Routes, Site } from "./site.js";

export interface Listener {
  url: string;
  /** Takes no more connections, lets running requests finish for a while, and then cancels them. */
  stop(): Promise<void>;
}

const GRACE_MS = 10_000;
const IDLE_CHECK_MS = 20;
/** Longer than a load balancer's usual minute, or it would send requests down connections that are closing. */
const KEEP_ALIVE_MS = 75_000;

/** Serves `/health` and the routes on one port. The first of `all` to take a path answers it. */
export async function listen(site: Site, all: Routes[], address: { host: string; port: number }): Promise<Listener> {
  const running = new Map<ServerResponse, Promise<unknown>>();
  const tunnels = new Set<Duplex>();

  const server = createServer({ keepAliveTimeout: KEEP_ALIVE_MS }, (request, response) => {
    const exchange = beginExchange(request, response);
    const done = answer(site, all, exchange)
      .catch((error) => fail(site, exchange, error))
      .catch(() => response.destroy())
      .then(() => running.delete(response));
    running.set(response, done);
  });
  if (all.some(({ upgrade }) => upgrade)) {
    server.on("upgrade", (request, socket, head) => {
      tunnels.add(socket.on("error", () => {}).on("close", () => tunnels.delete(socket)));
      if (!all.some(({ upgrade }) => upgrade?.(request, socket, head))) socket.end("HTTP/1.1 400 Bad Request\r\n\r\n");
    });
  }
  await once(server.listen(address), "listening").catch((error) => {
    throw new HandloomError(`Cannot serve: ${messageOf(error)}. Choose another --port, or HANDLOOM_BIND_HOST.`);
  });

  const bound = server.address() as AddressInfo;
  return {
    url: `http://${bound.family === "IPv6" ? `[${bound.address}]` : bound.address}:${bound.port}`,
    async stop() {
      const closed = once(server.close(), "close");
      for (const response of running.keys()) if (!response.headersSent) response.setHeader("connection", "close");
      for (const socket of tunnels) socket.destroy();
      const idle = setInterval(() => server.closeIdleConnections(), IDLE_CHECK_MS);
      const deadline = setTimeout(() => server.closeAllConnections(), GRACE_MS);
      await closed;
      clearInterval(idle);
      clearTimeout(deadline);
      await Promise.all(running.values());
    },
  };
}

async function answer({ runner }: Site, all: Routes[], exchange: Exchange): Promise<void> {
  exchange.response.setHeader("x-content-type-options", "nosniff");
  if (exchange.rawPath === "/health" && ["GET", "HEAD"].includes(exchange.method)) {
    const { name, version } = runner.workflow;
    return sendJson(exchange, 200, { status: "ok", workflow: { name, version } });
  }
  for (const routes of all) {
    const answered = routes.answer(exchange);
    if (answered) return await answered;
  }
  sendNotFound(exchange);
}

function fail({ host, report }: Site, exchange: Exchange, error: unknown): void {
  const { id, method, rawPath, request, response } = exchange;
  if (request.socket.destroyed || response.headersSent) return void response.destroy();
  const problem = problemOf(error);
  sendProblem(exchange, problem, host.secrets);
  // The owner gets what the client was not told.
  const isUntold = error instanceof PermissionError || (problem.status >= 500 && !(error instanceof Refusal));
  if (isUntold) report(`${method} ${rawPath} failed (request ${id}): ${messageOf(error)}`);
}
