import type { IncomingMessage } from "node:http";
import { dirname, resolve } from "node:path";
import { createProxyServer, proxyUpgrade } from "httpxy";
import { messageOf, UsageError } from "../../core/errors.js";
import { isFolder } from "../../workflow/format/loader.js";
import { type Exchange, Refusal, splitTarget } from "./exchange.js";
import { createLimits } from "./limits.js";
import type { Routes, Site, WebRoute, WebSettings } from "./site.js";
import { serveFile } from "./static-files.js";

interface Mount extends WebRoute {
  /** With no slash at its end, so the root is empty. */
  prefix: string;
  folder: string;
}

/** Each route takes all that is under its path, to a folder or to an app on loopback. */
export function createWebRoutes(site: Site, settings: WebSettings): Routes {
  const { host, checkToken, report } = site;
  const mounts = mountsOf(site, settings);
  const limits = createLimits(settings);
  const proxy = createProxyServer({ xfwd: true });
  const originOf = ({ appPort }: Mount): string => `http://127.0.0.1:${appPort}`;

  function find(request: IncomingMessage): { mount: Mount; rest: string; search: string } | undefined {
    const { rawPath, search } = splitTarget(request);
    const mount = mounts.find(({ prefix }) => `${rawPath}/`.startsWith(`${prefix}/`));
    return mount && { mount, rest: rawPath.slice(mount.prefix.length) || "/", search };
  }

  async function forward({ request, response }: Exchange, mount: Mount, url: string): Promise<void> {
    request.url = url;
    await proxy.web(request, response, { target: originOf(mount) }).catch((error) => {
      report(`The app of ${mount.path} does not answer: ${messageOf(error)}`);
      throw new Refusal(502, "DEPENDENCY_FAILED", "The app behind this path does not answer. Try again soon.");
    });
  }

  const answer: Routes["answer"] = (exchange) => {
    const found = find(exchange.request);
    if (!found) return undefined;
    const { mount, rest, search } = found;
    return limits.within(exchange, () => {
      checkToken(exchange.request, true);
      if (mount.serverType === "app") return forward(exchange, mount, rest + search);
      return serveFile(exchange, mount.folder, rest, host.paths);
    });
  };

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
