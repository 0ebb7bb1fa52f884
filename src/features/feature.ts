// The shape of a feature. The built-in ones and a user's extensions have the same.

import type { TurnHandlers } from "../agent/agent.js";
import type {
  AgentEvent,
  Asker,
  Call,
  Dispatcher,
  Emit,
  PipelineOptions,
  Tool,
  ToolOutput,
  ToolResult,
  ToolSet,
  Turn,
} from "../core/index.js";
import type { Registry } from "../dispatch/registry.js";
import type { Host } from "../host/host.js";
import type { Options } from "../settings/overrides.js";
import type { Settings } from "../settings/settings.js";
import type { Kind } from "../workflow/kinds/kind.js";

export type Feature = (context: FeatureContext) => FeatureParts | Promise<FeatureParts>;

/** Everything that one feature adds. Making it must be cheap: slow work belongs in `start`, or behind an `import()`. */
export interface FeatureParts extends TurnHandlers {
  /** Read afresh for each call and request, so a getter can follow a list that changes. */
  tools?: Tool[];
  commands?: UserCommand[];
  /** Its kinds of workflow resource. Asked for only when a workflow is loaded. */
  kinds?(): Promise<Kind[]>;
  /** A section of the system prompt, asked for once in a session. */
  instructions?: string | ((reader: Reader) => Promise<string | undefined> | string | undefined);
  /** Runs once every feature has been made, for what depends on the others. The runtime opens only after it. */
  load?(): Promise<void>;
  /** Runs once, before the first turn or the first listing of tools. It settles when its tools are there. */
  start?(): Promise<void> | void;
  /** Sees every event, already redacted. */
  onEvent?(event: AgentEvent, turn: Turn): void;
  /** Text to add to a call's output, such as the diagnostics after an edit. It never makes the call fail. */
  annotate?(output: ToolOutput, call: Call): Promise<string | undefined>;
  close?(): Promise<void> | void;
}

/** A `/name` that the user types. It gives text to show, or a prompt to send in its place. */
export interface UserCommand {
  name: string;
  description: string;
  run(input: string): Promise<{ text: string } | { prompt: string }>;
}

/** The agent that a system prompt is for. */
export interface Reader {
  isSubagent: boolean;
  has(tool: string): boolean;
}

export interface RuntimeOptions extends Options {
  /** Answers the gate's and the model's questions. Without it, whatever would ask is denied. */
  onAsk?: Asker;
  /** The caller's own tools. They pass the same pipeline as the built-in ones. */
  tools?: Tool[];
  /** The caller's own features. */
  extensions?: Feature[];
  /** A file or a folder whose workflows become tools. */
  workflows?: string;
}

export interface CallOptions extends PipelineOptions {
  signal?: AbortSignal;
  emit?: Emit;
  ask?: Asker;
}

/** The runtime, as far as a feature may use it. */
export interface FeatureContext {
  /** The working folder. */
  readonly cwd: string;
  readonly options: RuntimeOptions;
  readonly host: Host;
  /** While a feature is being made, it holds the tools of the features before it. */
  readonly registry: Registry;
  readonly dispatcher: Dispatcher;
  /** The user can change it between calls. */
  readonly toolSet: ToolSet;
  /** Tells the user of a fault that arose outside a turn. It travels as a notice with the next events. */
  warn(text: string): void;
  /** A turn whose events are redacted and shown to the features before `emit` gets them. */
  beginTurn(facts: Pick<Turn, "session" | "title" | "model"> & Pick<CallOptions, "signal" | "emit" | "ask">): Turn;
  /** One call with no model, as a turn of its own. */
  call(name: string, args?: unknown, options?: CallOptions): Promise<ToolResult>;
  /** Every feature's section of the system prompt. */
  instructions(reader: Reader): Promise<string[]>;
  /** Every feature's kinds of workflow resource. */
  kinds(): Promise<Kind[]>;
  /** A runtime for other settings, such as a second workspace. Its mode follows this one's, and the caller closes it. */
  fork(settings: Settings): Promise<FeatureContext & Lifecycle>;
}

export interface Lifecycle {
  /** Starts the features, waits a bounded time for their tools, and gives `emit` the warnings so far. */
  start(emit?: Emit): Promise<void>;
  close(): Promise<void>;
}
