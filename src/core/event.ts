import type { Arguments } from "./message.js";
import type { Question } from "./permission.js";
import { formatBytes } from "./text.js";

export interface Usage {
  /** Everything sent, cached or not. */
  input_tokens: number;
  output_tokens: number;
  /** The part of the input that came from the backend's cache. */
  cached_tokens: number;
  /** In dollars. Absent if the price of any part is not known. */
  cost_usd?: number;
}

export type StopReason =
  "done" | "cancelled" | "max_rounds" | "repeated_calls" | "length" | "budget" | "check_failed" | "refusal" | "error";

/** Structured facts about a call, for a screen. The model never sees them. */
export interface Details {
  diffs?: FileDiff[];
  plan?: PlanItem[];
  /** How a command, or a workflow's resource, stands; or an HTTP status. */
  status?: string | number;
  /** The job that a command became. */
  job_id?: number;
  /** The workflow's resource that a progress event is about, and its agent unless that is the one that was called. */
  resource?: string;
  agent?: string;
  error?: string;
  /** The files that changed while a command ran. */
  changed?: { path: string; status: FileStatus }[];
  /** Git's settings that the call changed, and that were put back. */
  put_back?: string[];
  /** Why the call, or a part of it, was not allowed. */
  denied?: string;
  /** What a tool of the user's returned, if that was data. */
  value?: unknown;
  memoized?: boolean;
  /** The user ran the call, and is shown all of its text. */
  whole?: boolean;
  /** A tool may tell its own callers more. */
  [more: string]: unknown;
}

/** What a screen shows of a change. */
export interface FileDiff {
  path: string;
  /** Unified hunks with two lines of context and no file header. */
  diff: string;
  added: number;
  removed: number;
}

export type FileStatus = "added" | "deleted" | "modified";

export interface PlanItem {
  text: string;
  state: "pending" | "in_progress" | "done";
  confidence?: number;
}

export interface Notice {
  type: "notice";
  level: "info" | "warning";
  text: string;
  /** A download or another long step, which a screen draws as a bar. */
  progress?: Progress;
  /** It tells of a wait, which a screen shows only until the next event. */
  passing?: boolean;
}

export interface Progress {
  done: number;
  total: number;
  /** What is counted, in the plural. The default is bytes. */
  unit?: string;
}

export interface TurnEnd {
  type: "turn_end";
  answer: string;
  stop_reason: StopReason;
  usage: Usage;
  /** Why the turn stopped, unless it is done. */
  error?: string;
  /** The answer as data, if a schema was given and the answer fits it. */
  value?: unknown;
  /** These three are set in a session's own turns. */
  session?: string;
  /** How many calls were denied, those of subagents too. */
  denied?: number;
  /** The paths that differ from before the turn, relative where they lie in the working folder. */
  changed?: string[];
}

export type AgentEvent = (
  | { type: "turn_start"; session: string; model: string }
  | { type: "text"; text: string }
  | { type: "reasoning"; text: string }
  | { type: "tool_start"; id: string; name: string; arguments: Arguments }
  | { type: "tool_progress"; id: string; text?: string; details?: Details }
  | { type: "tool_end"; id: string; name: string; ok: boolean; text: string; details: Details; duration: number }
  | ({ type: "ask" } & Question)
  /** A message that was typed during the turn has joined the history. */
  | { type: "steered"; text: string }
  | Notice
  | TurnEnd
) & {
  /** Set on a subagent's events. */
  task?: number;
};

export type Emit = (event: AgentEvent) => void;

export function describeProgress({ done, total, unit }: Progress): string {
  return unit ? `${done} of ${total} ${unit}` : `${formatBytes(done)} of ${formatBytes(total)}`;
}

export function info(text: string): Notice {
  return { type: "notice", level: "info", text };
}

export function warning(text: string): Notice {
  return { type: "notice", level: "warning", text };
}

export const NO_USAGE: Readonly<Usage> = { input_tokens: 0, output_tokens: 0, cached_tokens: 0 };

export function addUsage(sum: Usage, more: Usage): Usage {
  // What has spent nothing yet has cost nothing.
  const known = sum.cost_usd ?? (sum.input_tokens + sum.output_tokens === 0 ? 0 : undefined);
  const isPriced = known !== undefined && more.cost_usd !== undefined;
  return {
    input_tokens: sum.input_tokens + more.input_tokens,
    output_tokens: sum.output_tokens + more.output_tokens,
    cached_tokens: sum.cached_tokens + more.cached_tokens,
    ...(isPriced && { cost_usd: Number((known + (more.cost_usd ?? 0)).toFixed(9)) }),
  };
}

export function formatCost(dollars: number): string {
  return `$${dollars.toFixed(dollars > 0 && dollars < 0.1 ? 4 : 2)}`;
}
