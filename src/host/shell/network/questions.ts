// Decides on a command's connection: by the policy, or by asking through the call that runs the command.

import { appendFileSync, existsSync } from "node:fs";
import { type Call, type HostOpening, messageOf } from "../../../core/index.js";
import type { Settings } from "../../../settings/settings.js";
import { approvalName, type HostPort, howToAllow, isListed } from "../../net/hosts.js";
import type { NetworkPolicy } from "../../net/policy.js";
import { jobsFolder, runFiles } from "../job-files.js";
import type { ConnectionVerdict } from "./messages.js";

const TOO_LATE =
  "The command stopped waiting for a connection before its host was allowed. Run it again if it needs that.";

/** A call's view of the connections that its command makes. */
export interface Watch {
  /** Whether a connection waits for a decision. */
  isPending(): boolean;
  /** Waits for the open decisions. */
  settled(): Promise<void>;
  /** Gives a sentence for each host that was refused. */
  end(): Promise<string[]>;
}

export interface Questions {
  watch(mark: string, call: Partial<Pick<Call, "reach">>, hosts?: string[]): Watch;
  /** `findMark` tells whose connection it is. It is slow, and so is asked only when that matters. */
  decide(target: HostPort, findMark: () => string | undefined): Promise<ConnectionVerdict>;
}

interface Watcher extends Partial<Pick<Call, "reach">> {
  hosts: string[];
  /** By host, so that a program which retries is asked about once. */
  verdicts: Map<string, Promise<ConnectionVerdict>>;
  pending: number;
}

export function createQuestions(settings: Settings, policy: () => Promise<NetworkPolicy>): Questions {
  const watchers = new Map<string, Watcher>();
  const noted = new Set<string>();

  async function judge(
    target: HostPort,
    { reach, hosts }: Pick<Watcher, "reach" | "hosts">,
  ): Promise<ConnectionVerdict> {
    const rules = await policy();
    if (isListed(hosts, target) && !rules.isRuled(target)) return { opening: "approved" };
    if (!reach)
      return standingOpening(rules, target).then((opening) =>
        opening ? { opening } : { reason: refusalUnasked(target) },
      );
    return reach(`https://${target.host}:${target.port}`, { by: "command" }).then(
      (opening = "approved") => ({ opening }),
      (error) => ({ reason: messageOf(error) }),
    );
  }

  return {
    watch(mark, { reach }, hosts = []) {
      const watcher: Watcher = { reach, hosts, verdicts: new Map(), pending: 0 };
      watchers.set(mark, watcher);
      const settled = async (): Promise<void> => void (await Promise.all(watcher.verdicts.values()));
      return {
        isPending: () => watcher.pending > 0,
        settled,
        async end() {
          if (watchers.get(mark) === watcher) watchers.delete(mark);
          const isLate = watcher.pending > 0;
          const reasons = (await Promise.all(watcher.verdicts.values())).flatMap(({ reason }) => reason ?? []);
          return isLate && reasons.length === 0 ? [TOO_LATE] : reasons;
        },
      };
    },

    async decide(target, findMark) {
      const rules = await policy();
      const opening = rules.isRuled(target) ? undefined : await rules.opening(target);
      if (opening) return { opening };

      const mark = findMark();
      // A client that has already left was most likely the newest command's.
      const watcher = mark ? watchers.get(mark) : [...watchers.values()].at(-1);
      const name = `${target.host}:${target.port}`;
      if (!watcher) {
        const verdict = await judge(target, { hosts: [] });
        if (verdict.reason && noted.size < noted.add(`${mark} ${name}`).size)
          noteInJobLog(settings, mark, verdict.reason);
        return verdict;
      }
      if (!watcher.verdicts.has(name)) {
        watcher.pending++;
        watcher.verdicts.set(
          name,
          judge(target, watcher).finally(() => watcher.pending--),
        );
      }
      return watcher.verdicts.get(name) as Promise<ConnectionVerdict>;
    },
  };
}

/** What is open with nobody to ask. */
export async function standingOpening(policy: NetworkPolicy, target: HostPort): Promise<HostOpening | undefined> {
  if (policy.isRuled(target)) return undefined;
  return (await policy.opening(target)) ?? ((await policy.isRegistry(target)) ? "listed" : undefined);
}

export function refusalUnasked(target: HostPort): string {
  return `permission denied: ${approvalName(target)} is not an allowed host, and a program in the background cannot ask. ${howToAllow(target)}`;
}

export function noteInJobLog(settings: Settings, mark: string | undefined, reason: string): void {
  const log = mark && runFiles(jobsFolder(settings), mark).stderr;
  if (log && existsSync(log)) appendFileSync(log, `[handloom: ${reason}]\n`);
}
