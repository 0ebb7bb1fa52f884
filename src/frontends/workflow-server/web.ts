import type { IncomingMessage } from "node:http";
import { dirname, resolve } from "node:path";
import { RESPONSE_ALREADY_SENT } from "@hono/node-server/utils/response";
import { createProxyServer, proxyUpgrade } from "httpxy";
import { messageOf, UsageError } from "../../core/index.js";
import { chain, type Middleware, Refusal, splitTarget } from "../../host/net/server.js";
import { hasBody } from "../../host/net/server-body.js";
import { serveFile } from "../../host/net/server-files.js";
import { limitBody, requireToken } from "../../host/net/server-guards.js";
import { isFolder } from "../../workflow/format/disk.js";
import { createLimits } from "./limits.js";
import type { Routes, Site, WebRoute, WebSettings } from "./site.js";

interface Mount extends WebRoute {
  /** With no slash at its end, so the root is empty. */
  prefix: string;
  folder: string;
}

interface Found {
  mount: Mount;
  rest: string;
  search: string;
}

/** Each route takes all that is under its path, to a folder or to an app on loopback. */
export function createWebRoutes(site: Site, settings: WebSettings): Routes {
  const { host, token, report } = site;
  const mounts = mountsOf(site, settings);
  const limits = createLimits(settings);
  const body = limitBody(limits.maxBodyBytes);
  const proxy = createProxyServer({ xfwd: true });
  const originOf = ({ appPort }: Mount): string => `http://127.0.0.1:${appPort}`;

  function find(request: IncomingMessage): Found | undefined {
    const { rawPath, search } = splitTarget(request);
    const mount = mounts.find(({ prefix }) => `${rawPath}/`.startsWith(`${prefix}/`));
    return mount && { mount, rest: rawPath.slice(mount.prefix.length) || "/", search };
  }

  const serve: Middleware = async (c) => {
    const { incoming, outgoing } = c.env;
    const { mount, rest, search } = find(incoming) as Found;
    if (mount.serverType !== "app") return serveFile(c, mount.folder, rest, host.paths);
    incoming.url = rest + search;
    await proxy.web(incoming, outgoing, { target: originOf(mount) }).catch((error) => {
      report(`The app of ${mount.path} does not answer: ${messageOf(error)}`);
      throw new Refusal(502, "DEPENDENCY_FAILED", "The app behind this path does not answer. Try again soon.");
    });
    return RESPONSE_ALREADY_SENT;
  };
  // A request holds a slot only once its body has come, or a client that stalls would keep others out.
  const admit: Middleware = async (c, next) => {
    const { incoming } = c.env;
    limits.throttle(c);
    let free: (() => void) | undefined = limits.takeSlot();
    const hold = (): void => {
      free = limits.takeSlot({ evenIfFull: true });
    };
    if (hasBody(incoming)) {
      free();
      free = undefined;
      incoming.once("end", hold);
    }
    await next().finally(() => {
      incoming.off("end", hold);
      free?.();
    });
  };
  // A body of unknown length streams to the app, which has its own limit.
  const guarded = chain(
    admit,
    requireToken(token, { isOpen: true }),
    (c, next) => (c.req.header("content-length") ? body(c, next) : next()),
    serve,
  );
  const answer: Middleware = (c, next) => (find(c.env.incoming) ? guarded(c) : next());

  const upgrade: Routes["upgrade"] = (request, socket, head) => {
    const found = find(request);
    if (found?.mount.serverType !== "app") return false;
    request.url = found.rest + found.search;
    proxyUpgrade(originOf(found.mount), request, socket, head).catch(() => socket.destroy());
    return true;
  };

  return mounts.some(({ serverType }) => serverType === "app") ? { answer, upgrade } : { answer };
}

/** Starts the command of each app route. It settles when all have ended, which the signal brings about. */
export async function runApps(site: Site, settings: WebSettings, signal: AbortSignal): Promise<void> {
  const runs = mountsOf(site, settings).map(async ({ path, serverType, command, folder }) => {
    if (serverType !== "app" || !command) return;
    const show = (text: string): void => {
      for (const line of text.split("\n").filter(Boolean)) site.report(`app ${path}: ${line}`);
    };
    const end = await site.runner.runApp(signal, { command, cwd: folder, show }).then(
      (code) => `ended with exit code ${code}.`,
      (error) => `did not start: ${messageOf(error)}`,
    );
    if (!signal.aborted) site.report(`The app of ${path} ${end}`);
  });
  await Promise.all(runs);
}

/** The longest path first. */
function mountsOf({ runner, host }: Site, { routes = [] }: WebSettings): Mount[] {
  const { file } = runner.workflow;
  const mounts = routes.map((route) => {
    const { path, serverType, publicPath, appPort } = route;
    const folder = resolve(dirname(file), publicPath ?? ".");
    const refuse = (fault: string): UsageError =>
      new UsageError(`${host.paths.show(file)}: the route ${path} ${fault}`);
    if (serverType === "app" && !appPort) throw refuse("has no appPort. Give the port that its app listens on.");
    if (serverType !== "app" && !publicPath) throw refuse("has no publicPath. Name the folder to serve.");
    if (!isFolder(folder)) throw refuse(`names ${publicPath}, which is no folder. Make it, or correct publicPath.`);
    return { ...route, folder, prefix: `/${path}`.replace(/^\/+/, "/").replace(/\/+\*?$/, "") };
  });
  return mounts.sort((a, b) => b.prefix.length - a.prefix.length);
}
