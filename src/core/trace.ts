import type { FileDiff, FileStatus, TurnEnd, Usage } from "./event.js";

// What is saved beside a message for the dashboard. It is never loaded into a history, so no model sees it.
// Sessions store these as they are: a field may be added, but never changed.

/** One decision of the gate. A call gets another when it turns out to touch more than it declared. */
export interface Ruling {
  allowed: boolean;
  reason: string;
  /** What the user said, if asked. */
  answer?: string;
}

/** Beside the prompt that starts a turn. */
export interface TurnTrace {
  model: string;
  /** With no `end`, the turn runs for as long as this process does. */
  pid: number;
  /** What undo calls the turn. */
  turn?: string;
  /** The paths that the turn changed, once it has ended. */
  paths?: string[];
  end?: Pick<TurnEnd, "stop_reason" | "error" | "usage"> & { at: number };
}

/** Beside a reply of the model. */
export interface ReplyTrace {
  usage: Usage;
  duration: number;
}

/** Beside the result of a call. */
export interface CallTrace {
  /** The tool's own name, where the model used another. */
  tool?: string;
  rulings: Ruling[];
  duration: number;
  diffs?: FileDiff[];
  /** The files that changed while a command ran, and what became of each of the first. */
  changed?: { count: number; first: string[]; statuses?: FileStatus[] };
  /** The calls that a script made. Their changes are counted in its own. */
  calls?: { tool: string; arguments: string; ok: boolean }[];
}

export type Trace = TurnTrace | ReplyTrace | CallTrace;
