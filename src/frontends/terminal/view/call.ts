import { visibleWidth } from "@earendil-works/pi-tui";
import type { AgentEvent, Arguments, FileDiff, PlanItem } from "../../../core/index.js";
import { formatDuration, plural } from "../../../core/index.js";
import { accent, bold, clean, clip, dim, formatElapsed, green, hang, oneLine, red, yellow } from "../text.js";
import { diffRows, diffTitle, diffTotals } from "./diff.js";

const SILENCE_MS = 30_000;
const LIVE_LINES = 5;
const OUTPUT_LINES = 8;
const DIFF_LINES = 30;
const EDGE = dim("  │ ");
/** The arguments that best say what a call is about, in order. */
const TARGETS = ["command", "query", "url", "pattern", "file_path", "question", "action", "path"];
const RESOURCE_MARKS: Record<string, string> = { done: green("✓"), failed: red("✗") };

type ToolEnd = Extract<AgentEvent, { type: "tool_end" }>;

/** A call that is running. */
export interface ShownCall {
  name: string;
  target: string;
  task?: number;
  /** The wait for an approval does not count. */
  startedAt: number;
  heardAt: number;
  /** The end of its output so far. */
  output: string;
  /** A workflow's resources, each with its status. */
  resources: Map<string, string>;
}

export function targetOf(args: Arguments): string {
  const candidates = [...TARGETS.map((key) => args[key]), ...Object.values(args)];
  return oneLine(String(candidates.find((value) => typeof value === "string" || typeof value === "number") ?? ""));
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

export function finishedRows(call: ShownCall, end: ToolEnd, width: number): string[] {
  const { diffs = [], status, job_id } = end.details;
  const elapsed = Date.now() - call.startedAt;
  const [only] = diffs.length === 1 ? diffs : [];
  const facts = [
    only && diffTotals(only),
    status === "backgrounded" && yellow(`goes on as job ${job_id}`),
    elapsed >= 1000 && dim(formatDuration(elapsed)),
  ];
  const body = bodyOf(call, end, width);
  const lines = linesOf(end.text);
  if (!body) facts.unshift(dim(lines.length === 1 ? oneLine(end.text, 60) : plural(lines.length, "line")));
  const target = only ? oneLine(only.path) : call.target;
  return [header(end.ok ? green("●") : red("✗"), { name: call.name, target }, facts, width), ...(body ?? [])];
}

/** Undefined for a result that is only summed up. */
function bodyOf(call: ShownCall, { ok, text, details }: ToolEnd, width: number): string[] | undefined {
  const { diffs, plan } = details;
  if (plan) return plan.flatMap((item) => planRows(item, width));
  if (diffs) {
    const rowsOf = (diff: FileDiff): string[] => diffRows(diff, width - 4, DIFF_LINES);
    const rows = diffs.flatMap((diff) => (diffs.length > 1 ? [diffTitle(diff), ...rowsOf(diff)] : rowsOf(diff)));
    return rows.map((row) => `    ${row}`);
  }
  if (details.status === "backgrounded") return [];
  // The user's own `!command`.
  if (details.whole) return hang(EDGE, linesOf(text).join("\n"), width, EDGE);
  if (ok && call.resources.size > 0) return resourceRows(call);
  if (ok && !call.output && call.name !== "bash_exec" && call.name !== "ask") return undefined;
  return [...resourceRows(call), ...outputRows(text, width)];
}

/** The end of the output, where a summary or an error is. A short result is wrapped, since all of it matters. */
function outputRows(text: string, width: number): string[] {
  const lines = linesOf(text);
  const wrapped = lines.length <= 3 ? lines.flatMap((line) => hang(EDGE, dim(line), width, EDGE)) : [];
  if (wrapped.length > 0 && wrapped.length <= OUTPUT_LINES) return wrapped;
  const hidden = lines.length - OUTPUT_LINES;
  const shown = hidden > 1 ? [`… ${hidden} earlier lines`, ...lines.slice(hidden)] : lines;
  return shown.map((line) => clip(EDGE + dim(line), width));
}

/** The target gives way to the facts, which are short and matter more. */
function header(mark: string, call: { name: string; target: string }, facts: unknown[], width: number): string {
  const start = `${mark} ${bold(oneLine(call.name))}`;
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
  const cleaned = clean(text).trimEnd();
  return cleaned ? cleaned.split("\n") : [];
}
