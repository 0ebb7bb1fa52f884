// How the network policy names a host, and matches it against a list.

import { isIP } from "node:net";
import { domainToASCII } from "node:url";
import { coversDomain } from "../../core/index.js";
import { classOf } from "./address.js";

/** Names that mean something only inside a network. */
export const INNER_NAME = /^[^.]+\.?$|\.(internal|local|localdomain|lan|corp|home\.arpa)\.?$/;

/** Where a connection goes. Every spelling of this machine's loopback is `localhost`. */
export interface HostPort {
  host: string;
  port: number;
}

export function bareHost({ hostname }: URL): string {
  return hostname.replace(/^\[|\]$/g, "");
}

export function hostAndPort({ hostname, port, protocol }: URL): string {
  return `${hostname}:${port || (protocol === "https:" ? 443 : 80)}`;
}

export function hostPortOf(url: URL): HostPort {
  return { host: plainHost(url.hostname), port: Number(hostAndPort(url).split(":").at(-1)) };
}

function plainHost(name: string): string {
  const host = name.toLowerCase().replace(/\.+$/, "");
  const address = host.replace(/^\[|\]$/g, "");
  const isLoopback = isIP(address) ? classOf(address) === "loopback" : /(^|\.)localhost$/.test(host);
  return isLoopback ? "localhost" : domainToASCII(host) || host;
}

/** Whether its name alone shows that it is on this machine or its network. */
export function isInner({ host }: HostPort): boolean {
  const address = host.replace(/^\[|\]$/g, "");
  return isIP(address) ? classOf(address) !== "public" : INNER_NAME.test(host);
}

/** What a question is about, and an approval covers: one port of an inner host, and all of a public one. */
export function approvalName(target: HostPort): string {
  return isInner(target) ? `${target.host}:${target.port}` : target.host;
}

/** An entry is `host`, `*.host` or `host:port`. People paste whole URLs too. */
export function isListed(entries: readonly string[], { host, port }: HostPort): boolean {
  return entries.some((entry) => {
    const address = entry
      .trim()
      .replace(/^[\w+]+:\/\/([^/]*@)?/, "")
      .replace(/\/.*/, "");
    const [, name = address, only] = /^(\[.*\]|[^:]*):(\d+)$/.exec(address) ?? [];
    const pattern = plainHost(isIP(name) === 6 ? `[${name}]` : name);
    // A wildcard is about the web, and never opens this machine.
    const isNamed = host === "localhost" ? pattern === host : coversDomain(pattern, host);
    return name !== "" && isNamed && (!only || Number(only) === port);
  });
}

export function howToAllow(target: HostPort): string {
  return `The user can allow it with --allow-host ${approvalName(target)}, or under [network] allow in the settings.`;
}

/** An address such as a cloud's metadata, which only the settings can open. */
export function isNeverOpened({ host }: HostPort): boolean {
  const address = host.replace(/^\[|\]$/g, "");
  return isIP(address) !== 0 && !["public", "private", "reserved"].includes(classOf(address));
}

/** The hosts of the URLs that a text holds, as a list names them. A host that is partly a template is left out. */
export function hostsIn(text: string): string[] {
  const origins = text.match(/\b(https?|ssh):\/\/([^\s/@{]+@)?[\w.-]+(:\d+)?(?=[\s/?#"'`)\\]|$)/g) ?? [];
  return origins.filter((origin) => URL.canParse(origin)).map((origin) => approvalName(hostPortOf(new URL(origin))));
}
