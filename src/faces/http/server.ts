import { UsageError } from "../../core/errors.js";
import { variable } from "../../settings/settings.js";
import { createApiRoutes } from "./api.js";
import { type Listener, listen } from "./listener.js";
import type { Routes, Site, WebSettings } from "./site.js";
import { createTokenCheck } from "./token.js";

export interface Server {
  /** The API's first, then that of the web routes if they have a port of their own. */
  urls: string[];
  stop(): Promise<void>;
}

interface Door {
  hostIp?: string;
  portNum: number;
  routes: Routes[];
}

const DEFAULT_PORT = 16395;

/** Serves a workflow's `apiServer` and `webServer`. `port` replaces the first one's `portNum`. */
export async function startServer(parts: Omit<Site, "checkToken">, port?: number): Promise<Server> {
  const { settings, config } = parts.runner.workflow;
  const token = config.apiToken?.trim();
  if (!token && settings.apiServer?.routes?.some((route) => !route.public)) {
    throw new UsageError(
      "The server needs a token for its routes. Set HANDLOOM_API_AUTH_TOKEN, or mark each route `public: true`.",
    );
  }
  if (settings.certFile) parts.report("warning: certFile is ignored, so this is plain HTTP. Put a TLS proxy in front.");
  const site = { ...parts, checkToken: createTokenCheck(token) };
  const bindHost = variable(site.host.settings.env, "BIND_HOST");
  const listeners: Listener[] = [];
  const stopListening = (): Promise<unknown> => Promise.all(listeners.map((listener) => listener.stop()));
  try {
    for (const [index, { hostIp, portNum, routes }] of (await doorsOf(site)).entries()) {
      const address = { host: bindHost || hostIp || "127.0.0.1", port: index === 0 ? (port ?? portNum) : portNum };
      listeners.push(await listen(site, routes, address));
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

/** Web routes share the API's port unless they name another. */
async function doorsOf(site: Site): Promise<Door[]> {
  const { apiServer, webServer } = site.runner.workflow.settings;
  const doorOf = (
    { hostIp, portNum = DEFAULT_PORT }: Pick<WebSettings, "hostIp" | "portNum">,
    routes: Routes,
  ): Door => {
    return { hostIp, portNum, routes: [routes] };
  };
  const api = apiServer && doorOf(apiServer, createApiRoutes(site, apiServer));
  const web = webServer && doorOf(webServer, (await import("./web.js")).createWebRoutes(site, webServer));
  const isShared = api && web && (webServer.portNum ?? api.portNum) === api.portNum;
  return isShared ? [{ ...api, routes: [...api.routes, ...web.routes] }] : [api, web].flatMap((door) => door ?? []);
}
