import type { CallRequest, CallTrace, Details, FileDiff, FileStatus, Ruling, ToolOutput } from "../core/index.js";
import { headOf, PermissionError, summarise } from "../core/index.js";
import type { Secrets } from "../host/secrets/secrets.js";

const MAX_RULINGS = 8;
const MAX_CHARACTERS = 300;
const MAX_DIFFS = 20;
const MAX_DIFF_BYTES = 8192;

/** What is noted on a call's way, whether or not it ends well. */
export interface TraceNotes {
  rulings: Ruling[];
  changed: { path: string; status: FileStatus }[];
  /** The calls that it made itself. */
  inner: { request: CallRequest; ok: boolean; trace?: CallTrace }[];
}

/** Keeps each different ruling once. Past the limit the newest takes the last place, so a final denial is never lost. */
export function addRuling(rulings: Ruling[], { allowed, reason, answer }: Ruling, { redact }: Secrets): void {
  // Redacted first, since a secret cut in two would no longer be recognised.
  const brief = (text: string): string => summarise(redact(text), MAX_CHARACTERS);
  const ruling = { allowed, reason: brief(reason), answer: answer && brief(answer) };
  if (rulings.some((each) => each.reason === ruling.reason && each.answer === ruling.answer)) return;
  rulings[Math.min(rulings.length, MAX_RULINGS - 1)] = ruling;
}

/** Why a call was not allowed, if it was not. A hook or a subagent's limit refuses it without the gate, and is noted here. */
export function denialOf({ cause }: ToolOutput, { rulings }: TraceNotes, secrets: Secrets): string | undefined {
  const refused = rulings.findLast(({ allowed }) => !allowed);
  if (!(cause instanceof PermissionError)) return refused?.reason;
  if (!refused) addRuling(rulings, { allowed: false, reason: cause.reason }, secrets);
  return cause.reason;
}

export function traceOf(
  request: CallRequest,
  { name, duration, details }: { name: string; duration: number; details: Details },
  notes: TraceNotes,
  { redact }: Secrets,
): CallTrace {
  const inner = notes.inner.flatMap(({ trace }) => trace ?? []);
  const changed = [
    ...notes.changed,
    ...inner.flatMap(
      ({ changed }) =>
        changed?.first.map((path, index) => ({ path, status: changed.statuses?.[index] ?? "modified" })) ?? [],
    ),
  ];
  const count = inner.reduce((sum, { changed }) => sum + (changed?.count ?? 0), notes.changed.length);
  const calls = notes.inner.map(({ request, ok, trace }) => ({
    tool: trace?.tool ?? request.name,
    arguments: summarise(redact(JSON.stringify(request.arguments) ?? ""), MAX_CHARACTERS),
    ok,
  }));
  // A library user's tool may mean something else by `diffs`.
  const diffs = Array.isArray(details.diffs)
    ? details.diffs.filter((each) => typeof each?.path === "string" && typeof each.diff === "string")
    : inner.flatMap(({ diffs = [] }) => diffs);
  const first = changed.toSorted((a, b) => (a.path < b.path ? -1 : 1)).slice(0, MAX_DIFFS);
  const named = { first: first.map(({ path }) => path), statuses: first.map(({ status }) => status) };
  return {
    tool: name === request.name ? undefined : name,
    rulings: notes.rulings,
    duration,
    diffs: diffs.length > 0 ? diffs.slice(0, MAX_DIFFS).map(bounded) : undefined,
    calls: calls.length > 0 ? calls : undefined,
    changed: changed.length > 0 ? { count, ...named } : undefined,
  };
}

function bounded({ path, diff, added, removed }: FileDiff): FileDiff {
  const head = headOf(diff, MAX_DIFF_BYTES);
  return { path, diff: head === diff ? diff : `${head}\n… the rest was not kept`, added, removed };
}
