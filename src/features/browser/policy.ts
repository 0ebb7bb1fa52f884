import { domainToASCII } from "node:url";
import { coversDomain, matchesWildcard, ToolError } from "../../core/index.js";
import type { Host } from "../../host/host.js";
import type { AddressClass } from "../../host/net/address.js";
import { guard, hostAndPort } from "../../host/net/guard.js";
import type { Admit } from "../../host/net/guard-proxy.js";
import { proxyFor } from "../../host/net/proxy.js";

/** All that `allow_private_hosts` can open. */
const OPENABLE: AddressClass[] = ["loopback", "private"];

/** Where a browser may go. */
export interface BrowserPolicy {
  admit: Admit;
  /** The gate has passed this URL, so a rule that asks no longer stops requests to its domain. */
  approve(url: URL): void;
}

export function createPolicy({ settings, sharedRules }: Pick<Host, "settings" | "sharedRules">): BrowserPolicy {
  const { url_allowlist, allow_private_hosts } = settings.browser;
  const lists = {
    "[browser.url_allowlist]": url_allowlist.domains,
    "this agent's browser_url_allowlist": settings.agent.browser_url_allowlist,
  };
  const privateHosts = allow_private_hosts.map((entry) => withoutSchemeAndPath(entry).replace(/^[^:[]+/, toAscii));
  const ownRules = settings.rules.filter(({ tool }) =>
    tool.split(",").some((name) => matchesWildcard(name.trim().toLowerCase(), "browser_navigate")),
  );
  const approved = new Set<string>();

  function objection(domain: string): string | undefined {
    const rules = [...ownRules, ...sharedRules("domain")].filter(({ pattern }) => pattern && covers(pattern, domain));
    if (rules.some(({ verdict }) => verdict === "deny")) return `A rule denies reaching ${domain}.`;
    for (const [name, list] of Object.entries(lists)) {
      if (list.length > 0 && !list.some((entry) => covers(withoutSchemeAndPath(entry).replace(/:\d+$/, ""), domain)))
        return `${domain} is not on ${name}, which only the user can change.`;
    }
    const mustAsk = rules.some(({ verdict }) => verdict === "ask") && !approved.has(domain);
    return mustAsk ? `A rule asks before reaching ${domain}. Navigate to it, so that the user is asked.` : undefined;
  }

  return {
    approve: (url) => void approved.add(domainOf(url)),
    async admit(url) {
      const reason = objection(domainOf(url));
      if (reason) throw new ToolError(reason);
      return guard(url, Boolean(proxyFor(url, settings.env)), {
        opened: privateHosts.includes(hostAndPort(url)) ? OPENABLE : [],
        advice: (kind) =>
          OPENABLE.includes(kind)
            ? `The user can open it with [browser] allow_private_hosts = ["${hostAndPort(url)}"].`
            : "No setting opens it.",
      });
    },
  };
}

function covers(pattern: string, domain: string): boolean {
  return coversDomain(toAscii(pattern), domain);
}

function toAscii(name: string): string {
  return domainToASCII(name) || name.toLowerCase();
}

function domainOf({ hostname }: URL): string {
  return hostname.replace(/\.+$/, "");
}

/** People paste whole addresses into the lists. */
function withoutSchemeAndPath(entry: string): string {
  const address = entry.trim().toLowerCase();
  return address.replace(/^\w+:\/\//, "").replace(/\/.*/, "");
}
