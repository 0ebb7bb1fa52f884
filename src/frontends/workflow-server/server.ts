import { messageOf, PermissionError, UsageError } from "../../core/index.js";
import {
  type App,
  createApp,
  type HttpListener,
  listen,
  Refusal,
  requestId,
  splitTarget,
} from "../../host/net/server.js";
import { variable } from "../../settings/settings.js";
import { createApiRoutes } from "./api.js";
import { answerProblem, problemOf } from "./envelope.js";
import type { Routes, Site } from "./site.js";

export interface WorkflowServer {
  /** The API's first, then that of the web routes if they have a port of their own. */
  urls: string[];
  stop(): Promise<void>;
}

interface Port {
  hostIp?: string;
  portNum?: number;
  routes: Routes[];
}

const GRACE_MS = 10_000;
const DEFAULT_PORT = 16395;

/** Serves a workflow's `apiServer` and `webServer`. `port` replaces the first one's `portNum`. */
export async function startServer(parts: Omit<Site, "token">, port?: number): Promise<WorkflowServer> {
  const { settings, config } = parts.runner.workflow;
  const token = config.apiToken?.trim();
  if (!token && settings.apiServer?.routes?.some((route) => !route.public)) {
    throw new UsageError(
      "The server needs a token for its routes. Set HANDLOOM_API_AUTH_TOKEN, or mark each route `public: true`.",
    );
  }
  if (settings.certFile) parts.report("warning: certFile is ignored, so this is plain HTTP. Put a TLS proxy in front.");
  const site = { ...parts, token };
  const bindHost = variable(site.host.settings.env, "BIND_HOST");
  const listeners: HttpListener[] = [];
  const stopListening = (): Promise<unknown> => Promise.all(listeners.map((listener) => listener.stop(GRACE_MS)));
  try {
    for (const [index, { hostIp, portNum = DEFAULT_PORT, routes }] of (await portsOf(site)).entries()) {
      const address = { host: bindHost || hostIp || "127.0.0.1", port: index === 0 ? (port ?? portNum) : portNum };
      const upgrade = routes.find((each) => each.upgrade)?.upgrade;
      listeners.push(await listen(appOf(site, routes), { ...address, upgrade }));
    }
  } catch (error) {
    await stopListening();
    throw error;
  }

  const stopApps = new AbortController();
  const apps = settings.webServer && (await import("./web.js")).runApps(site, settings.webServer, stopApps.signal);
  return {
    urls: listeners.map(({ url }) => url),
    async stop() {
      await stopListening();
      stopApps.abort();
      await apps;
    },
  };
}

/** `/health`, and then the first of the routes that takes a path. */
function appOf({ host, runner, report }: Site, all: Routes[]): App {
  const app = createApp((error, c) => {
    const problem = problemOf(error);
    // The owner gets what the client was not told.
    const isUntold = error instanceof PermissionError || (problem.status >= 500 && !(error instanceof Refusal));
    const { incoming } = c.env;
    if (isUntold && !incoming.socket.destroyed)
      report(`${c.req.method} ${splitTarget(incoming).rawPath} failed (request ${requestId(c)}): ${messageOf(error)}`);
    return answerProblem(c, problem, host.secrets);
  });
  const { name, version } = runner.workflow;
  app.get("/health", (c) => c.json({ status: "ok", workflow: { name, version } }));
  for (const { answer } of all) app.use(answer);
  return app.notFound((c) => c.text("404 page not found\n", 404));
}

/** Web routes share the API's port unless they name another. */
async function portsOf(site: Site): Promise<Port[]> {
  const { apiServer, webServer } = site.runner.workflow.settings;
  const api = apiServer && { portNum: DEFAULT_PORT, ...apiServer, routes: [createApiRoutes(site, apiServer)] };
  const web = webServer && { ...webServer, routes: [(await import("./web.js")).createWebRoutes(site, webServer)] };
  const isShared = api && web && (web.portNum ?? api.portNum) === api.portNum;
  return isShared ? [{ ...api, routes: [...api.routes, ...web.routes] }] : [api, web].flatMap((port) => port ?? []);
}
