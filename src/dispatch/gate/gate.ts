import type { Access, Clearance, CommandGrant, Rule, Ruling, ToolOutput } from "../../core/index.js";
import { lazy, PermissionError } from "../../core/index.js";
import type { Host } from "../../host/host.js";
import { HOW_TO_GO_WITHOUT } from "../../host/shell/sandbox/confiner.js";
import { means, type Registry } from "../registry.js";
import type { Gate, GateRequest, Next, RunningCall } from "../stage.js";
import { addRuling } from "../trace.js";
import { type Approval, askForApproval } from "./approval.js";
import { createGrants, describeGranted } from "./grants.js";
import { type Case, judge } from "./judge.js";
import { similarTo } from "./similar.js";
import { describeSubject, type Footprint, footprintOf, type Subject } from "./subjects.js";

/** The stage: lets the call go on, asks the user first, or refuses it. */
export async function gate(running: RunningCall, next: Next): Promise<ToolOutput> {
  const { host, tool, args, turn, ask, notes } = running;
  const onRuling = (ruling: Ruling): void => addRuling(notes.rulings, ruling, host.secrets);
  running.permit = await running.gate({ tool, args, turn, ask, onRuling });
  const { authorize, reach, grant, paths } = running.permit;
  Object.assign(running.call, { authorize, reach, grant, paths });
  return next();
}

export function createGate(host: Host, registry?: Pick<Registry, "find">, grants = createGrants(host)): Gate {
  const { settings, paths } = host;
  const describe = (some: Subject[]): string => some.map((subject) => describeSubject(subject, paths)).join(", ");

  /** Gives whether the user approved it, now or earlier. */
  async function decide(
    request: GateRequest,
    footprint: Footprint,
    clearance: Clearance,
    rules: Rule[],
  ): Promise<boolean> {
    const { tool, args } = request;
    const call: Case = {
      mode: host.mode(),
      clearance,
      rules,
      sharedRules: host.sharedRules,
      isGranted: () => false,
      isForPlanning: tool.annotations?.forPlanning || tool.annotations?.inert,
      ...footprint,
    };
    // Grants are looked up only for a call that would ask.
    let verdict = judge(call, paths);
    const wouldAsk = verdict.verdict === "ask";
    if (wouldAsk) {
      verdict = judge({ ...call, ...(await grants.lookUp(tool.name)) }, paths);
      if (verdict.verdict === "allow") verdict.reason = "the user approved it earlier";
    }
    host.log("verdict", { tool: tool.name, subjects: footprint.subjects, ...verdict });
    if (verdict.verdict !== "ask") request.onRuling?.({ allowed: verdict.verdict === "allow", reason: verdict.reason });
    if (verdict.verdict === "deny") throw new PermissionError(`${verdict.reason}.`);
    if (verdict.verdict !== "ask") return wouldAsk;

    const { reason, grantable, isByMode } = verdict;
    const preview =
      (await tool.preview?.(args).catch(() => undefined)) ?? footprint.command ?? describe(footprint.subjects);
    const scope = grantable && (describe(grantable) || `every call of ${tool.label ?? tool.name}`);
    // A part that has no wider form stays as it is.
    const widened = (isByMode && grantable?.map((each) => similarTo(each, settings.workspace) ?? each)) || [];
    const wider = [...new Set(widened.map((each) => describeGranted(tool.name, each, host)))].join(", ");
    const similar = wider && wider !== scope ? wider : undefined;
    const lasting = await askForApproval(request, {
      reason,
      preview,
      lasting: scope ? { scope, similar, options: ["session", "always"] } : undefined,
    });
    if (lasting && grantable) await grants.add(tool.name, lasting.isWide ? widened : grantable, lasting.duration);
    return true;
  }

  /** Decides on a footprint, and gives what its command may have. */
  async function clear(
    request: GateRequest,
    footprint: Footprint,
    clearance: Clearance,
    rules: Rule[],
  ): Promise<CommandGrant> {
    const { outward, unconfined, noSandbox, settingsFile, onlyPulls, isOffline, command } = footprint;
    const isApproved = await decide(request, footprint, clearance, rules);
    if (noSandbox && !unconfined) {
      const lasting: Approval["lasting"] = { scope: "every command, with no sandbox", options: ["session"] };
      const reason = "the command may write, and there is no sandbox to hold it";
      const advice = `${noSandbox} ${HOW_TO_GO_WITHOUT}`;
      if (await askForApproval(request, { reason, preview: `${command}\n\n${advice}`, lasting, advice }))
        await host.shell.waiveSandbox();
    }
    return {
      isUnconfined: Boolean(unconfined || noSandbox),
      hasLogins: Boolean(outward),
      hosts: isApproved ? outward?.hosts : undefined,
      changesSettings: Boolean(settingsFile || onlyPulls),
      isOffline,
    };
  }

  return async (request) => {
    const { tool, args, turn } = request;
    const rules = settings.rules.filter((rule) => means(rule.tool, tool));
    if (tool.annotations?.preapproved) rules.push({ tool: tool.name, pattern: "*", verdict: "allow" });
    const clearance = tool.clearanceFor?.(args) ?? tool.clearance;
    const footprint = await footprintOf((await tool.access?.(args)) ?? {}, host);
    // What the user typed or ran has their logins already.
    const own = turn.isDirect ? { outward: undefined } : {};
    const typed = turn.isDirect ? { ...footprint, noSandbox: undefined, ...own } : footprint;
    const grant = await clear(request, typed, clearance, rules);
    if (turn.isDirect && footprint.noSandbox) grant.isUnconfined = true;

    const keyOf = ({ kind, text }: Subject): string => `${kind} ${text}`;
    const cleared = new Set(footprint.subjects.map(keyOf));
    // The rules on the tool as a whole have had their say.
    const narrower = rules.filter(({ pattern = "*" }) => pattern !== "*");

    async function authorize(access: Access): Promise<CommandGrant> {
      const more = { ...(await footprintOf(access, host)), ...own };
      const subjects = more.subjects.filter((subject) => !cleared.has(keyOf(subject)));
      const isNew =
        subjects.length > 0 ||
        [more.alarm, more.unconfined, more.outward, more.noSandbox, more.settingsFile].some(Boolean);
      if (!isNew) return { isOffline: more.isOffline, changesSettings: more.onlyPulls };
      const given = await clear(
        request,
        { ...more, subjects },
        access.command ? "exec" : access.writes ? "write" : "read",
        narrower,
      );
      for (const subject of subjects) cleared.add(keyOf(subject));
      return given;
    }

    const reach = lazy(async () =>
      (await import("./reach.js")).createReach({ host, registry, request, rules, authorize }),
    );
    return {
      canWrite: (clearance === "write" || clearance === "exec") && !footprint.onlyReads && !tool.annotations?.inert,
      isUnconfined: footprint.unconfined !== undefined && host.mode() !== "danger-full-access",
      grant,
      paths: footprint.subjects.flatMap(({ kind, text }) => (kind === "read" || kind === "write" ? text : [])),
      authorize,
      reach: async (url, purpose) => (await reach())(url, purpose),
    };
  };
}
