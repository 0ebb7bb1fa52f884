import { setMaxListeners } from "node:events";
import type { IncomingMessage } from "node:http";
import type { Socket } from "node:net";
import { tempFolderOf } from "../../settings/home.js";
import { matchesRoute } from "../../workflow/engine/request.js";
import { firstValues, readBody, withUploads } from "./body.js";
import { createCors } from "./cors.js";
import { sendResult } from "./envelope.js";
import { decodePath, type Exchange, sendNotAllowed } from "./exchange.js";
import { createLimits } from "./limits.js";
import { createSessions } from "./sessions.js";
import type { ApiSettings, Routes, Site } from "./site.js";

type Route = Required<NonNullable<ApiSettings["routes"]>[number]>;

/** Every route runs the workflow's target. */
export function createApiRoutes(site: Site, settings: ApiSettings): Routes {
  const { host, runner, checkToken } = site;
  const routes = bestFirst(settings);
  const allowOrigin = createCors(settings.cors);
  const limits = createLimits(settings);
  const withSession = createSessions(site);
  const tempFolder = tempFolderOf(host.settings.env);

  async function run(exchange: Exchange, path: string): Promise<void> {
    const { id, method, request: incoming, search } = exchange;
    const signal = hangUpOf(incoming.socket);
    const ip = limits.addressOf(incoming);
    const query = search ? firstValues(new URLSearchParams(search)) : {};
    const headers = firstHeaders(incoming);
    const { fields, files } = await readBody(incoming, limits.maxBodyBytes);
    const result = await withUploads(files, tempFolder, (uploads) => {
      const request = { id, method, path, ip, headers, query, body: fields, uploads };
      return withSession(exchange, (session) => runner.run(signal, { request, session }));
    });
    sendResult(exchange, result, host.secrets);
  }

  async function admit(exchange: Exchange, path: string, candidates: Route[]): Promise<void> {
    const { method, request, response } = exchange;
    allowOrigin(exchange);
    if (method === "OPTIONS") return void response.end();
    const route = candidates.find(({ methods }) => methods.length === 0 || methods.includes(method));
    if (!route) return sendNotAllowed(exchange, [...new Set(candidates.flatMap(({ methods }) => methods))]);
    await limits.within(exchange, () => {
      checkToken(request, route.public);
      return run(exchange, path);
    });
  }

  return {
    answer(exchange) {
      const path = decodePath(exchange.rawPath);
      // The path alone picks the pattern, or another method could slip from a private route to a public one.
      const best = routes.find((route) => matchesRoute(route.path, path));
      if (!best) return undefined;
      const candidates = routes.filter((route) => route.path === best.path);
      return admit(exchange, path, candidates);
    },
  };
}

/** Exact paths, then the longest patterns. */
function bestFirst({ routes = [] }: ApiSettings): Route[] {
  const rank = (path: string): number => (/\*|\/:/.test(path) ? path.length : Number.MAX_SAFE_INTEGER);
  return routes
    .map(({ methods = [], ...route }) => ({ public: false, ...route, methods: methods.map((m) => m.toUpperCase()) }))
    .sort((a, b) => rank(b.path) - rank(a.path));
}

/** Node's own `headers` joins the values of a repeated name. */
function firstHeaders({ rawHeaders }: IncomingMessage): Record<string, string> {
  const headers: Record<string, string> = {};
  for (let at = rawHeaders.length - 2; at >= 0; at -= 2)
    headers[String(rawHeaders[at]).toLowerCase()] = String(rawHeaders[at + 1]);
  return headers;
}

const hangUps = new WeakMap<Socket, AbortSignal>();

/** Aborts when the connection ends, since nobody then waits for its runs. */
function hangUpOf(socket: Socket): AbortSignal {
  const known = hangUps.get(socket);
  if (known) return known;
  const controller = new AbortController();
  socket.once("close", () => controller.abort());
  setMaxListeners(0, controller.signal);
  hangUps.set(socket, controller.signal);
  return controller.signal;
}
