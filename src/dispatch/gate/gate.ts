import { PermissionError } from "../../core/errors.js";
import type { Arguments } from "../../core/message.js";
import type { Rule } from "../../core/permission.js";
import type { Question } from "../../core/question.js";
import type { Access, Clearance, Tool } from "../../core/tool.js";
import type { Ruling } from "../../core/trace.js";
import type { Host } from "../../host/host.js";
import { means } from "../registry.js";
import { createGrants } from "./grants.js";
import { type Case, judge, type Verdict } from "./judge.js";
import { describeSubject, type Footprint, footprintOf, type Subject } from "./subjects.js";

export interface GateRequest {
  tool: Tool;
  args: Arguments;
  /** Undefined means that nobody is there. */
  ask(question: Omit<Question, "id">): Promise<string | undefined>;
  onRuling?(ruling: Ruling): void;
}

/** What the gate gives a call that may run. */
export interface Pass {
  canWrite: boolean;
  isUnconfined: boolean;
  /** Judges what the call turns out to touch, and had not declared. */
  authorize(access: Access): Promise<void>;
}

export type Gate = (request: GateRequest) => Promise<Pass>;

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
      ...footprint,
      mode: host.mode(),
      clearance,
      rules,
      sharedRules: host.sharedRules,
      isGranted: () => false,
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
      canWrite: (clearance === "write" || clearance === "exec") && !footprint.onlyReads,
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
