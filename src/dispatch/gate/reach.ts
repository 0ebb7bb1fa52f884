// The gate's part of the network policy: whether a call may reach a host, and the question if that is not settled.

import {
  type Call,
  coversDomain,
  createQueue,
  type HostOpening,
  lazy,
  PermissionError,
  type Purpose,
  type Rule,
} from "../../core/index.js";
import {
  approvalName,
  type HostPort,
  hostPortOf,
  howToAllow,
  isInner,
  isListed,
  isNeverOpened,
} from "../../host/net/hosts.js";
import type { NetworkPolicy } from "../../host/net/policy.js";
import { askForApproval } from "./approval.js";
import { hasSource, isDocumentation, type Looker } from "./sources.js";

const FOR_WEB_TOOLS = "[tools.web] allow_private_hosts opens all such hosts to the web tools.";

export interface Reacher extends Looker {
  /** Those that name the tool. */
  rules: Rule[];
  authorize: Call["authorize"];
}

export function createReach(reacher: Reacher): Call["reach"] {
  const { host, request, rules, authorize } = reacher;
  const { tool, turn } = request;
  const approved: string[] = [];
  const written = lazy(() => tool.hosts?.() ?? []);
  // Of two connections at once, the second may be settled by the first's answer.
  const inTurn = createQueue();

  /** Whether a tool's request to a public host needs no question. */
  async function isFree(url: URL, { isRead, via, isChosen }: Purpose & { by: "tool" }): Promise<boolean> {
    const allows = ({ verdict, pattern = "*" }: Rule): boolean =>
      verdict === "allow" && coversDomain(pattern.toLowerCase(), url.hostname);
    if (rules.some(allows)) return true;
    if (!isRead) return false;
    return (
      isChosen ||
      isDocumentation(url) ||
      (await hasSource(url, reacher)) ||
      (via !== undefined && (await hasSource(new URL(via), reacher)))
    );
  }

  async function ask(url: URL, target: HostPort, { by }: Purpose, policy: NetworkPolicy): Promise<HostOpening> {
    if (isListed(approved, target) || (await policy.opening(target))) return "approved";
    const name = approvalName(target);
    const where =
      target.host === "localhost"
        ? "a loopback address, and no command's server"
        : isInner(target)
          ? "a private address"
          : "not an allowed host";
    const lasting = await askForApproval(request, {
      reason: `${name} is ${where}`,
      preview: by === "tool" ? url.href : (await tool.access?.(request.args))?.command?.text,
      lasting: { scope: `reaching ${name}`, options: ["session", "always", "everywhere"] },
      advice: howToAllow(target) + (by === "tool" && isInner(target) ? ` ${FOR_WEB_TOOLS}` : ""),
    }).catch((error) => {
      // The command's own output may not say which host it was.
      throw error instanceof PermissionError && !error.reason.includes(name)
        ? new PermissionError(`about ${name}, ${error.reason}`)
        : error;
    });
    approved.push(name);
    if (lasting) await policy.approve(target, lasting.duration);
    return "approved";
  }

  return async (address, purpose) => {
    const url = new URL(address);
    const target = hostPortOf(url);
    const policy = await host.network();
    const isTool = purpose.by === "tool";
    await authorize({ url: address });

    const isModels = turn.model !== undefined || turn.isForModel;
    const isPolicyFor = !isTool || (isModels && !turn.isDirect && host.mode() !== "danger-full-access");
    if (!isPolicyFor && !isInner(target)) return policy.lists(target) ? "listed" : undefined;
    const opening = await policy.opening(target);
    if (opening || !isPolicyFor) return opening;
    // No answer opens these. The guard refuses them, and says why.
    if (isNeverOpened(target)) return undefined;
    if (isListed([...approved, ...written()], target)) return "approved";
    // A rule that asks has just been answered.
    if (!isInner(target) && policy.isRuled(target)) return undefined;
    if (isTool && !isInner(target) && (await isFree(url, purpose))) return undefined;
    if ((!isTool || purpose.isRead) && (await policy.isRegistry(target)))
      return isTool && !isInner(target) ? undefined : "listed";
    return inTurn(() => ask(url, target, purpose, policy));
  };
}
