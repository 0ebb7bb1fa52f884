import { setMaxListeners } from "node:events";
import type { IncomingMessage } from "node:http";
import type { Socket } from "node:net";
import { setImmediate } from "node:timers/promises";
import { millisecondsOf } from "../../core/index.js";
import {
  chain,
  decodePath,
  type HttpContext,
  type Middleware,
  methodNotAllowed,
  requestId,
  splitTarget,
} from "../../host/net/server.js";
import { fieldsOf, parseBody, withUploads } from "../../host/net/server-body.js";
import { allowOrigins, requireToken } from "../../host/net/server-guards.js";
import { receiveBody } from "../../host/net/server-receive.js";
import { tempFolderOf } from "../../settings/settings.js";
import { matchesRoute, routeRank } from "../../workflow/engine/request.js";
import { createDurableRoutes, RUNS_PATH } from "./durable.js";
import { answerResult } from "./envelope.js";
import { createAddressFinder, createLimits } from "./limits.js";
import { createSessions } from "./sessions.js";
import type { ApiRoute, ApiSettings, Routes, Site } from "./site.js";

const METHODS = ["GET", "POST", "PUT", "PATCH", "DELETE", "OPTIONS", "HEAD"];
const HEADERS = [
  "Content-Type",
  "Authorization",
  "X-Api-Key",
  "Accept",
  "X-Requested-With",
  "X-Request-Id",
  "Prefer",
  "Idempotency-Key",
];

const hangUps = new WeakMap<Socket, AbortSignal>();

/** Every route runs the workflow's target, but for the server's own. */
export function createApiRoutes(site: Site, settings: ApiSettings): Routes {
  const { host, runner, token, metrics } = site;
  const routes = bestFirst(settings);
  const cors = corsOf(settings);
  const limits = createLimits(settings);
  const addressOf = createAddressFinder(settings.trustedProxies);
  const sessions = createSessions(site);
  const tempFolder = tempFolderOf(host.settings.env);
  // The path alone picks the pattern, or another method could slip from a private route to a public one.
  const findRoutes = (path: string): ApiRoute[] => {
    const best = routes.find((route) => matchesRoute(route.path, path));
    return routes.filter((route) => route.path === best?.path);
  };
  const written = new Map(routes.map(({ path }) => [path, findRoutes(path)]));
  const routesAt = (path: string): ApiRoute[] => written.get(path) ?? findRoutes(path);
  const routeFor = (method: string, candidates: ApiRoute[]): ApiRoute | undefined =>
    candidates.find(({ methods }) => methods.length === 0 || methods.includes(method));
  const isPublic = (method: string, path: string): boolean => routeFor(method, routesAt(path))?.public === true;
  const durable = createDurableRoutes(site, { sessions, isPublic, concurrency: settings.maxConcurrent });

  // A request holds a slot only once its body has come, or a client that stalls would keep others out.
  async function run(c: HttpContext): Promise<Response> {
    const { incoming } = c.env;
    const body = await receiveBody(c.env, limits.maxBodyBytes, tempFolder);
    let free: (() => void) | undefined;
    try {
      // With a limit, requests that went on together would fill it.
      if (!settings.maxConcurrent) await together();
      free = limits.takeSlot();
      const { rawPath, search } = splitTarget(incoming);
      const [id, method, path, ip] = [requestId(c), c.req.method, decodePath(rawPath), addressOf(incoming)];
      const query = search ? fieldsOf(new URLSearchParams(search)) : {};
      const { fields, files } = await parseBody(body.read(), incoming);
      const request = { id, method, path, ip, headers: firstHeaders(incoming), query, body: fields, uploads: [] };
      if (runner.tool.mayWait || /\brespond-async\b/i.test(request.headers.prefer ?? ""))
        return await durable.accept(c, request, files);
      const signal = hangUpOf(incoming.socket);
      // A client's own id need not be unique.
      const runId = id === request.headers["x-request-id"] ? undefined : id;
      const result = await withUploads(files, tempFolder, (uploads) =>
        sessions.around(c, (session) => runner.run(signal, { request: { ...request, uploads }, session }, runId)),
      );
      return answerResult(c, result, host.secrets);
    } finally {
      free?.();
      body.close();
    }
  }
  const throttle: Middleware = (c, next) => {
    limits.throttle(c);
    return next();
  };
  function guarded(isOpen: boolean, last: (c: HttpContext) => Promise<Response>): ReturnType<typeof chain> {
    const checkToken = requireToken(token, { isOpen });
    return chain(cors, (c) => {
      limits.throttle(c);
      return checkToken(c, () => last(c) as Promise<never>);
    });
  }
  const [open, closed] = [guarded(true, run), guarded(false, run)];
  const own = new Map([
    ["/openapi.json", guarded(!token, async (c) => c.json((await import("./openapi.js")).describeApi(site, routes)))],
    ["/metrics", guarded(!token, async (c) => c.text(metrics.render(limits.running(), await durable.countOpen())))],
  ]);
  for (const { path } of routes) own.delete(path);
  const ofRuns = chain(cors, throttle, durable.answer);

  return {
    stop: durable.stop,
    answer(c, next) {
      const { method } = c.req;
      const path = decodePath(splitTarget(c.env.incoming).rawPath);
      const ours = path.startsWith(RUNS_PATH) ? ofRuns : method === "GET" && own.get(path);
      const candidates = routesAt(path);
      if (!ours && candidates.length === 0) return next();
      c.env.outgoing.setHeader("x-request-id", requestId(c));
      // kdeps answers a preflight with 200.
      if (method === "OPTIONS") return cors(c, async () => {}).then(() => c.body(null, 200));
      if (ours) return ours(c);
      const route = routeFor(method, candidates);
      if (route) return (route.public ? open : closed)(c);
      return cors(c, async () => {}).then(() =>
        methodNotAllowed(c, [...new Set(candidates.flatMap(({ methods }) => methods))]),
      );
    },
  };
}

let gathering: Promise<void> | undefined;

/**
 * Settles once all the sockets that are ready have been read. Their requests then pass each step side by side, with no
 * system call in between to empty the processor's caches.
 */
function together(): Promise<void> {
  gathering ??= setImmediate().then(() => {
    gathering = undefined;
  });
  return gathering;
}

function corsOf({ cors = {} }: ApiSettings): Middleware {
  const { allowOrigins: origins = ["*"], allowMethods = METHODS, allowHeaders = HEADERS } = cors;
  const { exposeHeaders, allowCredentials: credentials } = cors;
  const maxAge = Math.floor((millisecondsOf(cors.maxAge ?? "12h") ?? 0) / 1000);
  return allowOrigins(origins, { allowMethods, allowHeaders, exposeHeaders, maxAge, credentials });
}

/** Exact paths, then the longest patterns. */
function bestFirst({ routes = [] }: ApiSettings): ApiRoute[] {
  return routes
    .map(({ methods = [], ...route }) => ({ public: false, ...route, methods: methods.map((m) => m.toUpperCase()) }))
    .sort((a, b) => routeRank(b.path) - routeRank(a.path));
}

/** Node's own `headers` joins the values of a repeated name. */
function firstHeaders({ rawHeaders }: IncomingMessage): Record<string, string> {
  const headers: Record<string, string> = {};
  for (let at = rawHeaders.length - 2; at >= 0; at -= 2)
    headers[String(rawHeaders[at]).toLowerCase()] = String(rawHeaders[at + 1]);
  return headers;
}

/** Aborts when the connection ends, since nobody then waits for its runs. */
function hangUpOf(socket: Socket): AbortSignal {
  const known = hangUps.get(socket);
  if (known) return known;
  const controller = new AbortController();
  if (socket.destroyed) controller.abort();
  socket.once("close", () => controller.abort());
  setMaxListeners(0, controller.signal);
  hangUps.set(socket, controller.signal);
  return controller.signal;
}
