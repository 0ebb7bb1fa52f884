import { domainToASCII } from "node:url";
import { type Call, coversDomain, matchesWildcard, ToolError } from "../../core/index.js";
import type { Host } from "../../host/host.js";
import type { AddressClass } from "../../host/net/address.js";
import { guard, openedBy } from "../../host/net/guard.js";
import type { Admit } from "../../host/net/guard-proxy.js";
import { hostAndPort, hostPortOf, howToAllow, isInner } from "../../host/net/hosts.js";
import { isLoopback, proxyFor } from "../../host/net/proxy.js";
import type { Settings } from "../../settings/settings.js";

/** All that `allow_private_hosts` can open. */
const OPENABLE: AddressClass[] = ["loopback", "private"];

/** Where a browser may go. */
export interface BrowserPolicy {
  admit(url: URL): ReturnType<Admit>;
  /** Asks about the URL's host if need be. A rule that asks then no longer stops requests to its domain. */
  approve(url: URL, call: Call): Promise<void>;
}

/** `openUrls` gives the addresses of the browser's pages. */
export function createPolicy(
  { settings, sharedRules, network }: Pick<Host, "settings" | "sharedRules" | "network">,
  openUrls: () => string[] = () => [],
): BrowserPolicy {
  const { url_allowlist } = settings.browser;
  const lists = {
    "[browser.url_allowlist]": url_allowlist.domains,
    "this agent's browser_url_allowlist": settings.agent.browser_url_allowlist,
  };
  const ownRules = settings.rules.filter(({ tool }) =>
    tool.split(",").some((name) => matchesWildcard(name.trim().toLowerCase(), "browser_navigate")),
  );
  const approved = new Set<string>();
  const approvedOnce = new Set<string>();
  let isAgents = false;

  /** A page that the model serves could send anything anywhere, so it is held to what a command may reach. */
  const isOwnPageOpen = (): boolean =>
    isAgents && openUrls().some((url) => URL.canParse(url) && isLoopback(new URL(url)));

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
    async approve(url, { turn, reach }) {
      const isNamed = isOpenedForBrowser(url, settings) || url_allowlist.domains.length > 0;
      if (!isNamed && (await reach(url.href, { by: "tool", isRead: true }))) approvedOnce.add(hostAndPort(url));
      approved.add(domainOf(url));
      isAgents = (turn.model !== undefined || turn.isForModel === true) && !turn.isDirect;
    },
    async admit(url) {
      // An empty message is not reported.
      if (UNWANTED.includes(url.hostname)) throw new ToolError("");
      const reason = objection(domainOf(url));
      if (reason) throw new ToolError(reason);
      const target = hostPortOf(url);
      const opening = isOpenedForBrowser(url, settings)
        ? "listed"
        : ((await (await network()).opening(target)) ?? (approvedOnce.has(hostAndPort(url)) ? "approved" : undefined));
      if (!opening && !isInner(target) && !approved.has(domainOf(url)) && isOwnPageOpen())
        throw new ToolError(`A page on this machine may not reach ${target.host} unasked. ${howToAllow(target)}`);
      const mayUse = openedBy(opening, target);
      return guard(
        url,
        Boolean(proxyFor(url, settings.env)),
        (kind) => OPENABLE.includes(kind) && mayUse(kind),
        (kind) => (OPENABLE.includes(kind) ? howToAllow(target) : "No setting opens it."),
      );
    },
  };
}

/** Whether `[browser]` names this URL's host, which then needs no question. */
function isOpenedForBrowser(url: URL, { browser }: Settings): boolean {
  const privateHosts = browser.allow_private_hosts.map((entry) =>
    withoutSchemeAndPath(entry).replace(/^[^:[]+/, toAscii),
  );
  return privateHosts.includes(hostAndPort(url));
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

/** Chromium's calls to its maker are sent to this name, and dropped in silence. */
export const NOWHERE = "nowhere.invalid";

/** No flag stops these: its check after a bad certificate, its asking whether a password has leaked, its dictionary. */
const UNWANTED = [
  NOWHERE,
  "connectivitycheck.gstatic.com",
  "passwordsleakcheck-pa.googleapis.com",
  "redirector.gvt1.com",
];
