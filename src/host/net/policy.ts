// Which hosts need no question. One policy serves commands, the web tools and the browser.

import { coversDomain, type HostOpening, lazy } from "../../core/index.js";
import type { Settings } from "../../settings/settings.js";
import type { Records } from "../store/store.js";
import { approvalName, type HostPort, isListed } from "./hosts.js";

export type ApprovalScope = "session" | "always" | "everywhere";

export interface NetworkPolicy {
  /** Whether the settings open it. */
  lists(target: HostPort): boolean;
  /** Undefined for a host that is not open by itself. */
  opening(target: HostPort): Promise<HostOpening | undefined>;
  /** Whether one of the user's package managers fetches from it. The first question takes a second or two. */
  isRegistry(target: HostPort): Promise<boolean>;
  /** Whether a rule denies it or asks about it, which beats every opening. */
  isRuled(target: HostPort): boolean;
  approve(target: HostPort, scope: ApprovalScope): Promise<void>;
  /** What another process needs to judge as this one does now. */
  snapshot(): Promise<PolicySnapshot>;
}

export interface PolicySnapshot {
  approved: string[];
  ruled: string[];
}

export interface PolicyParts {
  settings: Settings;
  /** The patterns of the deny and ask rules on domains. */
  ruled(): string[];
  approvals: Pick<Records<string>, "values" | "set">;
  /** Whether a command of this workspace serves that port of this machine. */
  isOwnPort(port: number): Promise<boolean>;
}

/** The scope of the approvals that hold in every project. No folder has this name. */
const EVERYWHERE = "*";

export function createNetworkPolicy({ settings, ruled, approvals, isOwnPort }: PolicyParts): NetworkPolicy {
  const { network, tools, cwd } = settings;
  const listed = [...network.allow, ...tools.web.allow_hosts];
  const session = new Set<string>();
  const registries = lazy(async () => (await import("./registries.js")).createRegistries(settings));

  const lists = (target: HostPort): boolean => isListed(listed, target);

  async function approved(): Promise<string[]> {
    // A store that cannot open has approved nothing.
    const stored = await Promise.all([cwd, EVERYWHERE].map((scope) => approvals.values(scope).catch(() => [])));
    return [...session, ...stored.flat()];
  }

  return {
    lists,
    async opening(target) {
      if (lists(target)) return "listed";
      if (target.host === "localhost" && (await isOwnPort(target.port))) return "own";
      return isListed(await approved(), target) ? "approved" : undefined;
    },
    isRegistry: async (target) => (await registries()).has(target),
    isRuled: ({ host }) => ruled().some((pattern) => coversDomain(pattern.toLowerCase(), host)),
    async approve(target, scope) {
      const name = approvalName(target);
      session.add(name);
      if (scope !== "session") await approvals.set(scope === "always" ? cwd : EVERYWHERE, name, name);
    },
    snapshot: async () => ({ approved: await approved(), ruled: ruled() }),
  };
}
