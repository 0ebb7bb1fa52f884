import type { Agent, IncomingMessage } from "node:http";
import { HandloomError } from "../../core/index.js";
import type { Environment } from "../../settings/settings.js";

export function isLoopback(url: URL): boolean {
  return /^(localhost|.+\.localhost|127(\.\d+){3}|\[::1\]|0\.0\.0\.0)$/.test(url.hostname);
}

/** The one proxy policy: the usual variables in either letter case, with loopback always direct. */
export function proxyFor(url: URL, env: Environment): string | undefined {
  const read = (name: string): string | undefined => env[name] || env[name.toUpperCase()];
  const proxy = read(`${url.protocol.slice(0, -1)}_proxy`) || read("all_proxy");
  if (!proxy || isLoopback(url)) return undefined;
  const exempt = (read("no_proxy") ?? "").split(/[\s,]+/).some((entry) => entry && exempts(entry.toLowerCase(), url));
  if (exempt) return undefined;
  return proxy.includes("://") ? proxy : `http://${proxy}`;
}

function exempts(entry: string, url: URL): boolean {
  const [, host = entry, port] = /^(.+):(\d+)$/.exec(entry) ?? [];
  if (port && port !== (url.port || (url.protocol === "https:" ? "443" : "80"))) return false;
  return host === "*" || `.${url.hostname}`.endsWith(`.${host.replace(/^\*?\./, "")}`);
}

export async function proxyAgent(url: URL, proxy: string, signal?: AbortSignal): Promise<Agent> {
  if (!/^https?:\/\//i.test(proxy) || !URL.canParse(proxy)) {
    // The address is not repeated, since it may hold a password.
    throw new HandloomError("The proxy's address is not an http:// or https:// URL. Check HTTPS_PROXY and ALL_PROXY.");
  }
  const { HttpProxyAgent, HttpsProxyAgent } = await import("./proxy-agents.js");
  return url.protocol === "https:" ? new HttpsProxyAgent(proxy, { signal }) : new HttpProxyAgent(proxy, { signal });
}

/** A proxy that will not open a tunnel answers in the server's place, and its 401 is not about the server's key. */
export function proxyRefusal(url: URL, { statusCode = 0, socket }: IncomingMessage): HandloomError | undefined {
  const hasNoTunnel = url.protocol === "https:" && !("encrypted" in socket);
  if (statusCode !== 407 && !(hasNoTunnel && statusCode < 500)) return undefined;
  const step = [401, 407].includes(statusCode)
    ? "Check the user and password in its URL"
    : "Check its rules, or NO_PROXY";
  return new HandloomError(`The proxy answered ${statusCode} for ${url.host}. ${step}.`);
}
