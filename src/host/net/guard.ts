import type { LookupAddress } from "node:dns";
import { lookup } from "node:dns/promises";
import { isIP, type LookupFunction } from "node:net";
import { type HostOpening, ToolError } from "../../core/index.js";
import { type AddressClass, classOf } from "./address.js";
import { bareHost, type HostPort, hostPortOf, howToAllow, INNER_NAME } from "./hosts.js";
import type { HttpRequest } from "./http.js";

const LOOPBACK = [
  { address: "127.0.0.1", family: 4 },
  { address: "::1", family: 6 },
];

/** Says whether an address that is not public may be used, given its kind. */
export type MayUse = (kind: AddressClass) => boolean | Promise<boolean>;

/** What a host's opening lets its name lead to. Only the settings open a cloud's metadata, or this machine by another name. */
export function openedBy(opening: HostOpening | undefined, { host }: HostPort): MayUse {
  if (!opening || opening === "listed") return () => opening === "listed";
  return (kind) => kind === "private" || kind === "reserved" || (kind === "loopback" && host === "localhost");
}

/**
 * Refuses a URL unless every address of its host is public or may be used. The options that it gives tie a direct
 * connection to the addresses that were judged, so that a name cannot answer differently a moment later.
 */
export async function guard(
  url: URL,
  isProxied: boolean,
  mayUse: MayUse,
  advice = (_kind: AddressClass): string => howToAllow(hostPortOf(url)),
): Promise<HttpRequest["connect"]> {
  const refusal = (kind: AddressClass, what: string): ToolError =>
    new ToolError(`${url.hostname} is a ${kind} ${what}, so it was not contacted. ${advice(kind)}`);

  const addresses = await resolve(bareHost(url)).catch(async (error) => {
    // Behind a proxy, it is common that only the proxy can resolve outside names.
    if (!isProxied) throw error;
    if (INNER_NAME.test(url.hostname) && !(await mayUse("private"))) throw refusal("private", "name");
    return [];
  });
  for (const kind of new Set(addresses.map(({ address }) => classOf(address)))) {
    if (kind !== "public" && !(await mayUse(kind))) throw refusal(kind, "address");
  }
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

export function guardOpened(url: URL, isProxied: boolean, opening?: HostOpening): Promise<HttpRequest["connect"]> {
  return guard(url, isProxied, openedBy(opening, hostPortOf(url)));
}
