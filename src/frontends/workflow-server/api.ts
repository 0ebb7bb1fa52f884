import { setMaxListeners } from "node:events";
import type { IncomingMessage } from "node:http";
import type { Socket } from "node:net";
import { millisecondsOf } from "../../core/index.js";
import { chain, decodePath, type Middleware, methodNotAllowed, requestId, splitTarget } from "../../host/net/server.js";
import { firstValues, readBody, withUploads } from "../../host/net/server-body.js";
import { allowOrigins, requireToken } from "../../host/net/server-guards.js";
import { tempFolderOf } from "../../settings/settings.js";
import { matchesRoute } from "../../workflow/engine/request.js";
import { answerResult } from "./envelope.js";
import { createAddressFinder, createLimits } from "./limits.js";
import { createSessions } from "./sessions.js";
import type { ApiSettings, Routes, Site } from "./site.js";

type Route = Required<NonNullable<ApiSettings["routes"]>[number]>;

const METHODS = ["GET", "POST", "PUT", "PATCH", "DELETE", "OPTIONS", "HEAD"];
const HEADERS = ["Content-Type", "Authorization", "X-Api-Key", "Accept", "X-Requested-With"];

const hangUps = new WeakMap<Socket, AbortSignal>();

/** Every route runs the workflow's target. */
export function createApiRoutes(site: Site, settings: ApiSettings): Routes {
  const { host, runner, token } = site;
  const routes = bestFirst(settings);
  const cors = corsOf(settings);
  const { admit, body } = createLimits(settings);
  const addressOf = createAddressFinder(settings.trustedProxies);
  const withSession = createSessions(site);
  const tempFolder = tempFolderOf(host.settings.env);

  const run: Middleware = async (c) => {
    const { incoming } = c.env;
    const { rawPath, search } = splitTarget(incoming);
    const signal = hangUpOf(incoming.socket);
    const [id, method, path, ip] = [requestId(c), c.req.method, decodePath(rawPath), addressOf(incoming)];
    const query = search ? firstValues(new URLSearchParams(search)) : {};
    const { fields, files } = await readBody(c);
    const result = await withUploads(files, tempFolder, (uploads) => {
      const request = { id, method, path, ip, headers: firstHeaders(incoming), query, body: fields, uploads };
      return withSession(c, (session) => runner.run(signal, { request, session }));
    });
    return answerResult(c, result, host.secrets);
  };
  const [open, closed] = [true, false].map((isOpen) => chain(cors, admit, requireToken(token, { isOpen }), body, run));

  return {
    async answer(c, next) {
      const { method } = c.req;
      const path = decodePath(splitTarget(c.env.incoming).rawPath);
      // The path alone picks the pattern, or another method could slip from a private route to a public one.
      const best = routes.find((route) => matchesRoute(route.path, path));
      if (!best) return next();
      // kdeps answers a preflight with 200.
      if (method === "OPTIONS") return cors(c, async () => {}).then(() => c.body(null, 200));
      const candidates = routes.filter((route) => route.path === best.path);
      const route = candidates.find(({ methods }) => methods.length === 0 || methods.includes(method));
      if (route) return (route.public ? open : closed)?.(c);
      await cors(c, async () => {});
      return methodNotAllowed(c, [...new Set(candidates.flatMap(({ methods }) => methods))]);
    },
  };
}

function corsOf({ cors = {} }: ApiSettings): Middleware {
  const { allowOrigins: origins = ["*"], allowMethods = METHODS, allowHeaders = HEADERS } = cors;
  const { exposeHeaders, allowCredentials: credentials } = cors;
  const maxAge = Math.floor((millisecondsOf(cors.maxAge ?? "12h") ?? 0) / 1000);
  return allowOrigins(origins, { allowMethods, allowHeaders, exposeHeaders, maxAge, credentials });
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
