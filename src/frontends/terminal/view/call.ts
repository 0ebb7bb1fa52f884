import { visibleWidth } from "@earendil-works/pi-tui";
import type { AgentEvent, Details, FileDiff, PlanItem } from "../../../core/index.js";
import { formatDuration, plural } from "../../../core/index.js";
import { accent, bold, clean, clip, dim, formatElapsed, green, hang, oneLine, red, yellow } from "../text.js";
import { diffRows, diffTitle, diffTotals } from "./diff.js";
import { excerptOf } from "./excerpt.js";
import { forUser, spillOf, verbOf, withoutNextStep } from "./wording.js";

const SILENCE_MS = 30_000;
const LIVE_LINES = 5;
const OUTPUT_LINES = 8;
const DIFF_LINES = 30;
const NAMED_FILES = 6;
const EDGE = dim("  │ ");
const RESOURCE_MARKS: Record<string, string> = { done: green("✓"), failed: red("✗") };

export type ToolEnd = Extract<AgentEvent, { type: "tool_end" }>;

/** A call that is running. */
export interface ShownCall {
  name: string;
  target: string;
  /** All of it, where the target is only its start. */
  command?: string;
  task?: number;
  /** The wait for an approval does not count. */
  startedAt: number;
  heardAt: number;
  /** The end of its output so far. */
  output: string;
  /** A workflow's resources, each with its status. */
  resources: Map<string, string>;
}

export function runningRows(call: ShownCall, width: number): string[] {
  const now = Date.now();
  const facts = [
    now - call.startedAt >= 1000 && dim(formatElapsed(now - call.startedAt)),
    now - call.heardAt >= SILENCE_MS && yellow(`silent for ${formatElapsed(now - call.heardAt)}`),
  ];
  if (call.task !== undefined) return [header(`  ${dim(`task ${call.task}`)}`, call, facts, width)];
  const output = linesOf(call.output).map((line) => EDGE + dim(line));
  const body = call.resources.size > 0 ? resourceRows(call) : output;
  return [header(accent("○"), call, facts, width), ...body.slice(-LIVE_LINES)];
}

export function finishedRows(call: ShownCall, result: ToolEnd, width: number): string[] {
  const end = { ...result, text: forUser(result.ok || call.command ? result.text : withoutNextStep(result.text)) };
  const { diffs = [], status, job_id, changed = [] } = end.details;
  const elapsed = Date.now() - call.startedAt;
  const [only] = diffs.length === 1 ? diffs : [];
  const spill = spillOf(result.text);
  const isPlan = call.name === "propose_plan" && end.ok;
  const facts = [
    only && diffTotals(only),
    status === "backgrounded" && yellow(`goes on as job ${job_id}`),
    isPlan && dim(oneLine(String(status ?? ""))),
    dim(spill?.size ?? ""),
    elapsed >= 1000 && dim(formatDuration(elapsed)),
  ];
  const body = isPlan ? [] : bodyOf(call, end, width, spill !== undefined);
  const lines = linesOf(end.text);
  if (!body) facts.unshift(dim(lines.length === 1 ? oneLine(end.text, 60) : plural(lines.length, "line")));
  const target = only ? oneLine(only.path) : call.target;
  const top = header(end.ok ? green("●") : red("✗"), { name: call.name, target }, facts, width);
  return [top, ...(body ?? []), ...(diffs.length === 0 ? changedRows(changed, width) : [])];
}

/** Undefined for a result that is only summed up. */
function bodyOf(
  call: ShownCall,
  { ok, text, details }: ToolEnd,
  width: number,
  isPartial: boolean,
): string[] | undefined {
  const { diffs, plan } = details;
  if (plan) return plan.flatMap((item) => planRows(item, width));
  if (diffs) {
    const rowsOf = (diff: FileDiff): string[] => diffRows(diff, DIFF_LINES).map((row) => clip(row, width - 4));
    const rows = diffs.flatMap((diff) => (diffs.length > 1 ? [diffTitle(diff), ...rowsOf(diff)] : rowsOf(diff)));
    return rows.map((row) => `    ${row}`);
  }
  if (details.status === "backgrounded" || (["", "(no output)"].includes(text) && details.changed)) return [];
  // The user's own `!command`.
  if (details.whole) return hang(EDGE, linesOf(text).join("\n"), width, EDGE);
  if (ok && call.resources.size > 0) return resourceRows(call);
  if (ok && !call.output && call.name !== "bash_exec" && call.name !== "ask") return undefined;
  return [...resourceRows(call), ...outputRows(text, ok, width, isPartial)];
}

/** A short result is wrapped, since all of it matters. */
function outputRows(text: string, ok: boolean, width: number, isPartial: boolean): string[] {
  const lines = linesOf(text);
  const wrapped = lines.length <= 3 ? lines.flatMap((line) => hang(EDGE, dim(line), width, EDGE)) : [];
  if (wrapped.length > 0 && wrapped.length <= OUTPUT_LINES) return wrapped;
  return excerptOf(lines, ok, isPartial).map((row) => clip(EDGE + row, width));
}

function changedRows(files: NonNullable<Details["changed"]>, width: number): string[] {
  if (files.length === 0) return [];
  const first = files.toSorted((a, b) => (a.path < b.path ? -1 : 1)).slice(0, NAMED_FILES);
  const names = first.map(({ path, status }) => oneLine(path) + (status === "modified" ? "" : dim(` (${status})`)));
  const more = files.length > NAMED_FILES ? ` and ${files.length - NAMED_FILES} more` : "";
  return hang(yellow("  ± "), `${names.join(", ")}${more}${dim(" · Ctrl+O for the diff")}`, width);
}

/** The target gives way to the facts, which are short and matter more. */
function header(mark: string, call: { name: string; target: string }, facts: unknown[], width: number): string {
  const start = `${mark} ${bold(verbOf(call.name))}`;
  const end = facts.map((fact) => (fact ? dim(" · ") + fact : "")).join("");
  const room = Math.max(width - visibleWidth(start + end) - 1, width / 3);
  return clip(`${start}${call.target && ` ${clip(call.target, Math.floor(room))}`}${end}`, width);
}

function planRows({ text, state }: PlanItem, width: number): string[] {
  if (state === "done") return hang(green("  ✓ "), dim(oneLine(text)), width);
  return state === "pending"
    ? hang(dim("  ○ "), oneLine(text), width)
    : hang(accent("  ▸ "), bold(oneLine(text)), width);
}

function resourceRows({ resources }: ShownCall): string[] {
  return [...resources].map(([id, status]) => {
    const mark = status === "running" ? accent("▸") : RESOURCE_MARKS[status];
    return mark ? `  ${mark} ${oneLine(id)}` : dim(`  - ${oneLine(id)} (${oneLine(status)})`);
  });
}

function linesOf(text: string): string[] {
  const cleaned = clean(text).replace(/^\n+/, "").trimEnd();
  return cleaned ? cleaned.split("\n") : [];
}
