// The code tools and the workflow kind share one set of servers for each workspace. Nothing loads before its first use.
import type { Call } from "../../core/tool.js";
import type { Host } from "../../host/host.js";
import type { Servers } from "../lsp/servers.js";
import type { Context } from "./types.js";

const opened = new WeakMap<Host, Promise<Servers>>();

export function serversOf(host: Host): Promise<Servers> {
  const servers = opened.get(host) ?? import("../lsp/servers.js").then(({ createServers }) => createServers(host));
  opened.set(host, servers);
  return servers;
}

export async function contextOf(host: Host, call: Call): Promise<Context> {
  return { host, call, servers: await serversOf(host) };
}

export async function closeServers(host: Host): Promise<void> {
  await (await opened.get(host))?.close();
}

export function isInUse(host: Host): boolean {
  return opened.has(host);
}
