import type { LookupAddress } from "node:dns";
import { lookup } from "node:dns/promises";
import { isIP, type LookupFunction } from "node:net";
import { ToolError } from "../../core/index.js";
import type { Settings } from "../../settings/settings.js";
import { type AddressClass, classOf } from "./address.js";
import type { HttpRequest } from "./http.js";

/** Names that mean something only inside a network. */
const INNER_NAME = /^[^.]+\.?$|\.(internal|local|localdomain|lan|corp|home\.arpa)\.?$/;

const LOOPBACK = [
  { address: "127.0.0.1", family: 4 },
  { address: "::1", family: 6 },
];

/** What a caller lets through besides public addresses, and what it tells of the rest. */
export interface Exceptions {
  opened: AddressClass[];
  advice(kind: AddressClass): string;
}

/** Whether the user has opened a URL's host, whatever its address. */
export function isOpened(url: URL, { allow_private_hosts, allow_hosts }: Settings["tools"]["web"]): boolean {
  const spellings = [url.hostname, bareHost(url), hostAndPort(url), url.origin];
  return allow_private_hosts || allow_hosts.some((host) => spellings.includes(host.toLowerCase().replace(/\/$/, "")));
}

/**
 * Refuses a URL unless every address of its host is public. The options that it gives tie a direct connection to the
 * addresses that were judged, so that a name cannot answer differently a moment later.
 */
export async function guard(url: URL, isProxied: boolean, exceptions?: Exceptions): Promise<HttpRequest["connect"]> {
  function refusal(kind: AddressClass, what: string): ToolError {
    const advice = exceptions?.advice(kind) ?? webAdvice(url);
    return new ToolError(`${url.hostname} is a ${kind} ${what}, so it was not contacted. ${advice}`);
  }
  const addresses = await resolve(bareHost(url)).catch((error) => {
    // Behind a proxy, it is common that only the proxy can resolve outside names.
    if (!isProxied) throw error;
    if (INNER_NAME.test(url.hostname)) throw refusal("private", "name");
    return [];
  });
  const kinds = addresses.map(({ address }) => classOf(address));
  const closed = kinds.find((kind) => kind !== "public" && !exceptions?.opened.includes(kind));
  if (closed) throw refusal(closed, "address");
  // No shared agent: a socket that it kept from an unguarded request would skip the lookup.
  return { agent: false, lookup: answerWith(addresses) };
}

async function resolve(host: string): Promise<LookupAddress[]> {
  const family = isIP(host);
  if (family) return [{ address: host, family }];
  return /(^|\.)localhost\.?$/.test(host) ? LOOPBACK : lookup(host, { all: true });
}

function answerWith(addresses: LookupAddress[]): LookupFunction {
  return (_host, { all }, done) => {
    setImmediate(done, null, all ? addresses : (addresses[0]?.address ?? ""), addresses[0]?.family);
  };
}

function webAdvice(url: URL): string {
  return (
    "The user can open it under [tools.web] in the settings, " +
    `with allow_hosts = ["${hostAndPort(url)}"] or allow_private_hosts = true.`
  );
}

export function bareHost({ hostname }: URL): string {
  return hostname.replace(/^\[|\]$/g, "");
}

export function hostAndPort({ hostname, port, protocol }: URL): string {
  return `${hostname}:${port || (protocol === "https:" ? 443 : 80)}`;
}
