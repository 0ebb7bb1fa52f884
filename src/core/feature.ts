// What a feature adds, as far as an extension can add it too. features/feature.ts has the rest.

import type { AgentEvent, TurnEnd } from "./event.js";
import type { Call, Tool, ToolOutput, Turn } from "./tool.js";

/** `prompt` is set before a turn's first request; `isFresh` while the history holds no earlier reminder. */
export interface Moment {
  prompt?: string;
  isFresh: boolean;
}

/** What a feature can do in a turn. */
export interface TurnHandlers {
  /** Text for the model, asked for before each request and appended to the history. */
  remind?(turn: Turn, moment: Moment): Promise<string | undefined> | string | undefined;
  /** Runs after each reply of the model, with its text. */
  afterReply?(text: string, turn: Turn): Promise<void>;
  /** Runs when the model has given its answer. A text goes back to the model, and the turn goes on. */
  beforeStop?(answer: string, turn: Turn): Promise<string | undefined> | string | undefined;
  /** Runs before `turn_end` is emitted, and after a call made with no model. */
  afterTurn?(turn: Turn, end: TurnEnd): Promise<void>;
}

/** A `/name` that the user types. It gives text to show, or a prompt to send in its place. */
export interface UserCommand {
  name: string;
  description: string;
  /** What may follow the name, such as `[file]`. */
  hint?: string;
  run(input: string): Promise<{ text: string } | { prompt: string }>;
}

/** The agent that a system prompt is for. */
export interface Reader {
  isSubagent: boolean;
  has(tool: string): boolean;
}

/** Everything that one feature adds. Making it must be cheap: slow work belongs in `start`, or behind an `import()`. */
export interface CommonParts extends TurnHandlers {
  /** Read afresh for each call and request, so a getter can follow a list that changes. */
  tools?: Tool[];
  commands?: UserCommand[];
  /** A section of the system prompt, asked for once in a session. */
  instructions?: string | ((reader: Reader) => Promise<string | undefined> | string | undefined);
  /** Runs once, before the first turn or the first listing of tools. It settles when its tools are there. */
  start?(): Promise<void> | void;
  /** Sees every event, already redacted. */
  onEvent?(event: AgentEvent, turn: Turn): void;
  /** Text to add to a call's output, such as the diagnostics after an edit. It never makes the call fail. */
  annotate?(output: ToolOutput, call: Call): Promise<string | undefined>;
  close?(): Promise<void> | void;
}
