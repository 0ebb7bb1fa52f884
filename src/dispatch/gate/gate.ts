import { type Clearance, PermissionError, type Rule, type Ruling, type ToolOutput } from "../../core/index.js";
import type { Host } from "../../host/host.js";
import { means } from "../registry.js";
import type { Gate, GateRequest, Next, RunningCall } from "../stage.js";
import { addRuling } from "../trace.js";
import { type Case, judge, type Verdict } from "./judge.js";
import { describeSubject, type Footprint, footprintOf, type Subject } from "./subjects.js";

/** The stage: lets the call go on, asks the user first, or refuses it. */
export async function gate(running: RunningCall, next: Next): Promise<ToolOutput> {
  const { host, tool, args, ask, notes } = running;
  const onRuling = (ruling: Ruling): void => addRuling(notes.rulings, ruling, host.secrets);
  running.permit = await running.gate({ tool, args, ask, onRuling });
  running.call.authorize = running.permit.authorize;
  return next();
}

export function createGate(host: Host): Gate {
  const { settings, paths } = host;
  const grants = createGrants(host);

  async function decide(
    request: GateRequest,
    footprint: Footprint,
    clearance: Clearance,
    rules: Rule[],
  ): Promise<void> {
    const call: Case = {
      mode: host.mode(),
      clearance,
      rules,
      sharedRules: host.sharedRules,
      isGranted: () => false,
      ...footprint,
    };
    // Grants are looked up only for a call that would ask.
    let verdict = judge(call, paths);
    if (verdict.verdict === "ask") {
      verdict = judge({ ...call, isGranted: await grants.lookUp(request.tool.name) }, paths);
      if (verdict.verdict === "allow") verdict.reason = "the user approved it earlier";
    }
    host.log("verdict", { tool: request.tool.name, subjects: footprint.subjects, ...verdict });
    if (verdict.verdict === "ask") return askUser(request, verdict, footprint);
    request.onRuling?.({ allowed: verdict.verdict === "allow", reason: verdict.reason });
    if (verdict.verdict === "deny") throw new PermissionError(`${verdict.reason}.`);
  }

  async function askUser(
    { tool, args, ask, onRuling }: GateRequest,
    { reason, grantable }: Verdict & { verdict: "ask" },
    { subjects }: Footprint,
  ): Promise<void> {
    const name = tool.label ?? tool.name;
    const describe = (some: Subject[]): string => some.map((subject) => describeSubject(subject, paths)).join(", ");
    const scope = grantable && (describe(grantable) || `every call of ${name}`);
    const preview =
      (await tool.preview?.(args).catch(() => undefined)) ??
      (await tool.access?.(args))?.command?.text ??
      describe(subjects);
    const answer = await ask({
      question: `Allow ${name}? It asks because ${reason}.`,
      options: scope ? ["once", "session", "always", "no"] : ["once", "no"],
      permission: { tool: name, arguments: args, preview: preview || undefined, scope },
    });
    if (answer === undefined) {
      const unanswered = `${reason}, and nobody is there to approve it`;
      onRuling?.({ allowed: false, reason: unanswered });
      throw new PermissionError(`${unanswered}.`);
    }
    const word = answer.trim().toLowerCase();
    const allowed = ["once", "session", "always", "yes", "y", "allow"].includes(word);
    onRuling?.({ allowed, reason, answer });
    if (word === "session" || word === "always") return grantable && grants.add(tool.name, grantable, word);
    if (allowed) return;
    throw new PermissionError(["no", "n", ""].includes(word) ? "the user said no." : `the user said no: ${answer}`);
  }

  return async (request) => {
    const { tool, args } = request;
    const rules = settings.rules.filter((rule) => means(rule.tool, tool));
    const clearance = tool.clearanceFor?.(args) ?? tool.clearance;
    const footprint = await footprintOf((await tool.access?.(args)) ?? {}, host);
    await decide(request, footprint, clearance, rules);

    const keyOf = ({ kind, text }: Subject): string => `${kind} ${text}`;
    const cleared = new Set(footprint.subjects.map(keyOf));
    return {
      canWrite: (clearance === "write" || clearance === "exec") && !footprint.onlyReads && !tool.annotations?.inert,
      isUnconfined: footprint.unconfined !== undefined && host.mode() !== "danger-full-access",
      async authorize(access) {
        const more = await footprintOf(access, host);
        const subjects = more.subjects.filter((subject) => !cleared.has(keyOf(subject)));
        if (subjects.length === 0 && !more.alarm && !more.unconfined) return;
        // The rules on the tool as a whole have had their say.
        const narrower = rules.filter(({ pattern = "*" }) => pattern !== "*");
        await decide(
          request,
          { ...more, subjects },
          access.command ? "exec" : access.writes ? "write" : "read",
          narrower,
        );
        for (const subject of subjects) cleared.add(keyOf(subject));
      },
    };
  };
}

/** Approvals that outlast one call. Each covers exactly the command, path or domain that the user was shown. */
export interface Grants {
  lookUp(tool: string): Promise<(subject?: Subject) => boolean>;
  /** No subjects means the whole tool. */
  add(tool: string, subjects: Subject[], duration: "session" | "always"): Promise<void>;
}

function createGrants({ store, settings }: Host): Grants {
  const stored = store.records<string>("grant");
  const session = new Set<string>();
  // A path is granted to every tool alike, so that approving an edit also approves the next write.
  const keyOf = (tool: string, subject?: Subject): string =>
    JSON.stringify([subject?.kind === "write" ? "" : tool, subject?.kind, subject?.text]);

  return {
    async lookUp(tool) {
      const keys = new Set([...session, ...(await stored.values(settings.cwd))]);
      return (subject) => keys.has(keyOf(tool, subject));
    },
    async add(tool, subjects, duration) {
      for (const key of subjects.length > 0 ? subjects.map((subject) => keyOf(tool, subject)) : [keyOf(tool)]) {
        if (duration === "always") await stored.set(settings.cwd, key, key);
        else session.add(key);
      }
    },
  };
}
