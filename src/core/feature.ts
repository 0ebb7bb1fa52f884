import type { AgentEvent, Emit, TurnEnd } from "./event.js";
import type { Call, Tool, ToolOutput } from "./tool.js";
import type { Turn } from "./turn.js";

/** A `/name` that the user types. It gives text to show, or a prompt to send in its place. */
export interface UserCommand {
  name: string;
  description: string;
  run(input: string): Promise<{ text: string } | { prompt: string }>;
}

/** Everything that one part of the product adds to an agent. The loop knows features only through this. */
export interface Feature {
  /** Read afresh for each call and request, so a getter can follow a list that changes. */
  tools?: Tool[];
  /** Waits a bounded time for tools that are still on their way. Faces with no user at a prompt call it first. */
  ready?(emit: Emit): Promise<void>;
  commands?: UserCommand[];
  /** A section of the system prompt, asked for once in a session. */
  instructions?(): Promise<string | undefined>;
  /**
   * Text for the model, asked for before each request and appended to the history. `prompt` is set before a turn's
   * first request; `isFresh` while the history holds no earlier reminder, as at the start and after compaction.
   */
  remind?(turn: Turn, moment: { prompt?: string; isFresh: boolean }): Promise<string | undefined>;
  /** Sees every event, already redacted. */
  observe?(event: AgentEvent, turn: Turn): void;
  /** Text to add to a call's output, such as the diagnostics after an edit. It never makes the call fail. */
  annotate?(output: ToolOutput, call: Call): Promise<string | undefined>;
  /** Runs after each reply of the model, with its text. */
  afterReply?(text: string, turn: Turn): Promise<void>;
  /** Runs before `turn_end` is emitted, and after a call made with no model. */
  afterTurn?(turn: Turn, end: TurnEnd): Promise<void>;
  close?(): Promise<void>;
}
