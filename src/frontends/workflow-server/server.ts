import { dirname, resolve } from "node:path";
import { type Emit, messageOf, PermissionError, UsageError } from "../../core/index.js";
import { createRunLog, type RunSummary } from "../../features/runs/index.js";
import { openRunner } from "../../features/workflows/index.js";
import { readRegular } from "../../host/files/regular.js";
import {
  type App,
  createApp,
  type HttpListener,
  type ListenOptions,
  listen,
  Refusal,
  requestId,
  splitTarget,
} from "../../host/net/server.js";
import type { Runtime } from "../../runtime/runtime.js";
import { variable } from "../../settings/settings.js";
import type { Agency, Catalog, Workflow } from "../../workflow/index.js";
import { createApiRoutes } from "./api.js";
import { answerProblem, problemOf } from "./envelope.js";
import { createMetrics } from "./metrics.js";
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
const MAX_PEM_BYTES = 1_000_000;
const DEFAULT_PORT = 16395;

export interface ServeOptions extends Pick<ListenOptions, "ownsProcess"> {
  /** Replaces the first `portNum`. */
  port?: number;
  emit: Emit;
  /** Tells the server's owner of a fault. */
  report(text: string): void;
  /** Gets a line for each run, some at a time. */
  log(lines: string): void;
}

/** Serves a workflow's `apiServer` and `webServer`. */
export async function startServer(
  runtime: Runtime,
  catalog: Catalog,
  definition: Workflow | Agency,
  { port, emit, ownsProcess, ...tell }: ServeOptions,
): Promise<WorkflowServer> {
  const { host } = runtime;
  const metrics = createMetrics(definition.name);
  const log = createRunLog(host.secrets, tell.log);
  function onEnd(run: RunSummary): void {
    metrics.countRun(run);
    log.add(run);
  }
  const runner = await openRunner(runtime, catalog, definition, { emit, onEnd });
  const { settings, config } = runner.workflow;
  const token = config.apiToken?.trim();
  if (!token && settings.apiServer?.routes?.some((route) => !route.public)) {
    throw new UsageError(
      "The server needs a token for its routes. Set HANDLOOM_API_AUTH_TOKEN, or mark each route `public: true`.",
    );
  }
  const report = (text: string): void => tell.report(host.secrets.redact(text));
  const site = { runtime, host, runner, token, report, metrics, onEnd, emit };
  const tls = readCertificate(site);
  const bindHost = variable(site.host.settings.env, "BIND_HOST");
  const listeners: HttpListener[] = [];
  const ports = await portsOf(site);
  const stopListening = (): Promise<unknown> =>
    Promise.all([
      ...listeners.map((listener) => listener.stop(GRACE_MS)),
      ...ports.flatMap(({ routes }) => routes.map(({ stop }) => stop?.())),
    ]);
  try {
    for (const [index, { hostIp, portNum = DEFAULT_PORT, routes }] of ports.entries()) {
      const address = { host: bindHost || hostIp || "127.0.0.1", port: index === 0 ? (port ?? portNum) : portNum };
      const upgrade = routes.find((each) => each.upgrade)?.upgrade;
      listeners.push(await listen(appOf(site, routes), { ...address, upgrade, tls, ownsProcess }));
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
      log.flush();
    },
  };
}

function readCertificate({ runner: { workflow } }: Site): ListenOptions["tls"] {
  const { certFile, keyFile } = workflow.settings;
  if (!certFile || !keyFile) return undefined;
  function read(name: string): Buffer {
    const file = readRegular(resolve(dirname(workflow.file), name), name, MAX_PEM_BYTES);
    if (!file)
      throw new UsageError(`${name} does not exist. Give certFile and keyFile as paths from the workflow's folder.`);
    return file.start;
  }
  return { cert: read(certFile), key: read(keyFile) };
}

/** `/health`, and then the first of the routes that takes a path. */
function appOf({ host, runner, report, metrics }: Site, all: Routes[]): App {
  const app = createApp((error, c) => {
    const problem = problemOf(error);
    if (error instanceof Refusal) metrics.countRefusal(error.status);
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
  const web = webServer && { ...webServer, routes: [(await import("./web.js")).createWebRoutes(site, webServer)] };
  const api = apiServer && { portNum: DEFAULT_PORT, ...apiServer, routes: [createApiRoutes(site, apiServer)] };
  const isShared = api && web && (web.portNum ?? api.portNum) === api.portNum;
  return isShared ? [{ ...api, routes: [...api.routes, ...web.routes] }] : [api, web].flatMap((port) => port ?? []);
}
