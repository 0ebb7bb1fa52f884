import { randomUUID } from "node:crypto";
import { setMaxListeners } from "node:events";
import type { IncomingMessage } from "node:http";
import type { Socket } from "node:net";
import { parse } from "cookie";
import { millisecondsOf, UsageError } from "../../core/index.js";
import {
  chain,
  decodePath,
  type HttpContext,
  type Middleware,
  methodNotAllowed,
  requestId,
  splitTarget,
} from "../../host/net/server.js";
import { firstValues, readBody, withUploads } from "../../host/net/server-body.js";
import { allowOrigins, requireToken } from "../../host/net/server-guards.js";
import { createMemorySessions } from "../../host/store/workflow-sessions.js";
import { tempFolderOf } from "../../settings/settings.js";
import type { WorkflowSession } from "../../workflow/definitions.js";
import { matchesRoute } from "../../workflow/engine/request.js";
import { answerResult } from "./envelope.js";
import { createAddressFinder, createLimits } from "./limits.js";
import type { ApiSettings, Routes, Site } from "./site.js";

type Route = Required<NonNullable<ApiSettings["routes"]>[number]>;

const METHODS = ["GET", "POST", "PUT", "PATCH", "DELETE", "OPTIONS", "HEAD"];
const HEADERS = ["Content-Type", "Authorization", "X-Api-Key", "Accept", "X-Requested-With"];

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
  const { allowOrigins: origins = ["*"], allowMethods = METHODS, allowHeaders = HEADERS, exposeHeaders } = cors;
  const maxAge = Math.floor((millisecondsOf(cors.maxAge ?? "12h") ?? 0) / 1000);
  return allowOrigins(origins, {
    allowMethods,
    allowHeaders,
    exposeHeaders,
    maxAge,
    credentials: cors.allowCredentials,
  });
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

export type WithSession = <T>(c: HttpContext, work: (session: WorkflowSession) => Promise<T>) => Promise<T>;

const COOKIE = "kdeps_session_id";
const ID = /^[\w-]{1,128}$/;
const HOUR_SECONDS = 3600;

/** Loads the caller's session around a run. What the run set is kept even if it then fails, as a count of tries must be. */
function createSessions({ host, runner, report }: Site): WithSession {
  const { file, name, settings } = runner.workflow;
  // By file, since a browser sends one cookie to every port and two projects may share a name. But replicas' paths differ.
  const owner = host.store.sharedAt ? JSON.stringify([host.settings.store.project ?? "", name]) : file;
  const { type, ttl = "30m" } = settings.session ?? {};
  const ttlMs = millisecondsOf(ttl);
  if (!ttlMs) throw new UsageError(`${file}: session.ttl cannot be ${ttl}. Write one such as 30m, up to 596h.`);
  if (type === "memory" && host.store.sharedAt)
    report("warning: session.type is memory, so replicas do not share sessions. Remove it to use [store] url.");
  const store = type === "memory" ? createMemorySessions() : host.store.workflowSessions;
  const maxAge = Math.max(HOUR_SECONDS, Math.ceil(ttlMs / 1000));

  return async ({ env: { incoming: request, outgoing: response } }, work) => {
    const given = parse(request.headers.cookie ?? "")[COOKIE] ?? "";
    const id = ID.test(given) ? given : randomUUID();
    const stored = new Map(id === given ? Object.entries((await store.load(owner, id)) ?? {}) : []);
    const values = new Map(stored);
    response.setHeader("set-cookie", `${COOKIE}=${id}; Max-Age=${maxAge}; Path=/; HttpOnly; SameSite=Lax`);
    try {
      return await work({ id, values });
    } finally {
      const changes = [...values].filter(([key, value]) => stored.get(key) !== value);
      if (values.size > 0) await store.update(owner, id, Object.fromEntries(changes), ttlMs);
    }
  };
}
