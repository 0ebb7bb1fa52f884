import type { Clearance, PermissionMode, Rule, SubjectKind } from "../../core/index.js";
import type { Paths } from "../../host/files/paths.js";
import { describeSubject, type Footprint, matches, type Subject } from "./subjects.js";

export interface Case extends Footprint {
  mode: PermissionMode;
  clearance: Clearance;
  /** The rules that name this tool. */
  rules: Rule[];
  /** What is closed to its usual tool is closed to every tool. */
  sharedRules(kind: SubjectKind): Rule[];
  /** Whether the user has approved a subject before or, given none, the whole tool. */
  isGranted(subject?: Subject): boolean;
  /** Whether they have approved all that is like it. That settles only what the mode alone would ask. */
  isSimilarGranted?(subject: Subject): boolean;
  /** The tool may run in plan mode, whatever its clearance. */
  isForPlanning?: boolean;
}

export type Verdict =
  | { verdict: "allow" | "deny"; reason: string }
  /** `grantable` lists what an answer may approve for longer; empty means the whole tool, absent means once only. */
  | { verdict: "ask"; reason: string; grantable?: Subject[]; isByMode?: boolean };

/** The first of these to speak decides. */
export function judge(call: Case, paths: Paths): Verdict {
  return (
    readOnlyDenial(call) ??
    planDenial(call) ??
    denyRule(call, paths) ??
    alarm(call, paths) ??
    askRule(call, paths) ??
    outward(call, paths) ??
    byMode(call, paths)
  );
}

function readOnlyDenial({ mode, clearance }: Case): Verdict | undefined {
  if (mode !== "read-only" || clearance === "none" || clearance === "read") return undefined;
  return { verdict: "deny", reason: "the mode is read-only, so nothing may be written or run" };
}

/** Only a read-only sandbox can make sure that a command changes nothing. */
function planDenial(call: Case): Verdict | undefined {
  const { mode, clearance, command, unconfined, outward } = call;
  if (mode !== "plan") return undefined;
  const deny = (why: string): Verdict => ({ verdict: "deny", reason: `the mode is plan, ${why}` });
  if (unconfined) return deny("so nothing may run outside the sandbox");
  if (outward) return deny(`so nothing may be changed, on another machine either (${outward.what})`);
  if (clearance === "none" || clearance === "read" || call.onlyReads || call.isForPlanning) return undefined;
  if (!command || call.settingsFile) return deny("so nothing may be changed before the user approves a plan");
  return call.isSandboxed ? undefined : deny("and with no sandbox only commands that are known to read may run");
}

function denyRule(call: Case, paths: Paths): Verdict | undefined {
  if (coversTool(call, "deny")) return { verdict: "deny", reason: "a rule denies this tool" };
  const denied = call.subjects.find((subject) => isCaught(subject, "deny", call, paths));
  return denied && { verdict: "deny", reason: `a rule denies ${describeSubject(denied, paths)}` };
}

/** What asks in every mode, whatever the rules allow. */
function alarm(call: Case, paths: Paths): Verdict | undefined {
  const leavesSandbox = call.unconfined && call.mode !== "danger-full-access";
  const reasons = [
    call.alarm ?? protectedPath(call, paths) ?? hiddenProgram(call),
    call.settingsFile && `git would change ${call.settingsFile}, which is protected (the project's settings)`,
    leavesSandbox && `it would run outside the sandbox (${call.unconfined})`,
  ].filter(Boolean);
  return reasons.length > 0 ? { verdict: "ask", reason: reasons.join(", and ") } : undefined;
}

function protectedPath({ subjects }: Case, paths: Paths): string | undefined {
  for (const { kind, text } of subjects) {
    const what = (kind === "read" || kind === "write") && paths.protection(text, kind);
    if (what) return `${paths.show(text)} is protected (${what})`;
  }
  return undefined;
}

function hiddenProgram({ subjects, sharedRules }: Case): string | undefined {
  const opaque = sharedRules("command").length > 0 && subjects.find(({ isOpaque }) => isOpaque);
  return opaque ? `the rules cannot tell which program \`${opaque.text}\` runs` : undefined;
}

function askRule(call: Case, paths: Paths): Verdict | undefined {
  const caught = call.subjects.filter((subject) => isCaught(subject, "ask", call, paths) && !call.isGranted(subject));
  if (caught[0])
    return { verdict: "ask", reason: `a rule asks before ${describeSubject(caught[0], paths)}`, grantable: caught };
  return coversTool(call, "ask") ? askAbout(call, call.subjects, "a rule asks before this tool runs") : undefined;
}

/** An allow rule on the command gives it the user's logins. Its host is then for the network policy to judge. */
function outward(call: Case, paths: Paths): Verdict | undefined {
  if (!call.outward || call.mode === "danger-full-access") return undefined;
  const { what, hosts, commands } = call.outward;
  const reason = `it acts as you on ${hosts.join(", ") || "another machine"} (${what})`;
  if (!commands) return { verdict: "ask", reason };
  const subjects = commands.map((text): Subject => ({ kind: "command", text }));
  if (subjects.every((subject) => isAllowed(subject, call, paths))) return undefined;
  return askAbout(call, [...subjects, ...hosts.map((text): Subject => ({ kind: "domain", text }))], reason);
}

function isAllowed(subject: Subject, { rules }: Case, paths: Paths): boolean {
  return rules.some(
    ({ verdict, pattern = "*" }) => verdict === "allow" && pattern !== "*" && matches(pattern, subject, paths),
  );
}

/** Allow rules, then the mode: each subject needs the consent of one of them. */
function byMode(call: Case, paths: Paths): Verdict {
  const { mode, clearance, subjects } = call;
  const allow = (reason = `the mode is ${mode}`): Verdict => ({ verdict: "allow", reason });
  if (clearance === "none") return allow("it needs no permission");
  if (clearance === "read" || call.onlyReads) return allow("it only reads");
  if (mode === "danger-full-access") return allow();
  if (coversTool(call, "allow")) return allow("a rule allows this tool");

  const needy = subjects.filter(({ kind, isIncidental }) => kind !== "read" && !isIncidental);
  const open = needy.filter((subject) => !isAllowed(subject, call, paths));
  if (needy[0] && open.length === 0) return allow(`a rule allows ${describeSubject(needy[0], paths)}`);
  if (mode === "ask") return askByMode(call, open) ?? allow();

  // A command's writes are the sandbox's business.
  const outside = open.filter(({ kind, text }) => kind === "write" && clearance === "write" && !paths.isWritable(text));
  return (outside[0] && askAbout(call, outside, `${outside[0].text} is outside the workspace`)) ?? allow();
}

function askByMode(call: Case, subjects: Subject[]): Verdict | undefined {
  const isPlain = !call.outward && !call.unconfined;
  const isGranted: Case["isGranted"] = (subject) =>
    call.isGranted(subject) || (isPlain && !!subject && !!call.isSimilarGranted?.(subject));
  const verdict = askAbout({ ...call, isGranted }, subjects, "the mode is ask");
  return verdict?.verdict === "ask" ? { ...verdict, isByMode: isPlain } : verdict;
}

function askAbout({ isGranted }: Case, subjects: Subject[], reason: string): Verdict | undefined {
  const ungranted = subjects.filter((subject) => !isGranted(subject));
  const isSettled = subjects.length > 0 ? ungranted.length === 0 : isGranted();
  return isSettled ? undefined : { verdict: "ask", reason, grantable: ungranted };
}

function coversTool({ rules }: Case, wanted: Rule["verdict"]): boolean {
  return rules.some(({ verdict, pattern = "*" }) => verdict === wanted && pattern === "*");
}

function isCaught(subject: Subject, wanted: Rule["verdict"], { rules, sharedRules }: Case, paths: Paths): boolean {
  const { kind, text, forms = [] } = subject;
  const isPath = kind === "read" || kind === "write";
  // A shell rule's pattern is about commands: `rm` must not catch a file of that name.
  const own = isPath && subject.isIncidental ? [] : rules;
  return [...own, ...sharedRules(kind)].some(({ verdict, pattern }) => {
    return (
      verdict === wanted && pattern && [text, ...forms].some((form) => matches(pattern, { kind, text: form }, paths))
    );
  });
}
