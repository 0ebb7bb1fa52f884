import type { Emit, Usage } from "./event.js";
import type { Model } from "./model.js";
import type { Asker } from "./question.js";
import type { Tool } from "./tool.js";

/** One prompt and its rounds, or one call made with no model. The memo and undo both count in turns. */
export interface Turn {
  id: string;
  /** The conversation that owns the read ledger and the plan. Calls made with no model share one for each workspace. */
  session: string;
  /** The prompt, or the name of the tool that was called. */
  title: string;
  signal: AbortSignal;
  emit: Emit;
  /** Absent when nobody can answer. */
  ask?: Asker;
  /** Absent for a call made with no model. */
  model?: Model;
  /** Which tools a subagent may call. Absent for the main agent. */
  allows?(tool: Tool): boolean;
  /** Counts tokens that were spent on this turn's behalf, as by a subagent. */
  spend?(usage: Usage): void;
}
