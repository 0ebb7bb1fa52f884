// The shape of a feature. The built-in ones and a user's extensions have the same.

import type {
  Asker,
  CommonParts,
  Dispatcher,
  Emit,
  Notice,
  PermissionMode,
  PipelineOptions,
  Reader,
  Tool,
  ToolResult,
  ToolSet,
  Turn,
} from "../core/index.js";
import type { Registry } from "../dispatch/registry.js";
import type { Host } from "../host/host.js";
import type { LibraryOptions } from "../settings/overrides.js";
import type { Settings } from "../settings/settings.js";
import type { Kind } from "../workflow/kinds/kind.js";

export type Feature = (context: FeatureContext) => FeatureParts | Promise<FeatureParts>;

export interface FeatureParts extends CommonParts {
  /** What it would add if a setting were on, for `tool_search` to point to. */
  absent?: Pick<Tool, "name" | "description" | "needs">[];
  /** Its `remind` is asked before a subagent's requests too. */
  remindsSubagents?: boolean;
  /** Its kinds of workflow resource. Asked for only when a workflow is loaded. */
  kinds?(): Promise<Kind[]>;
  /** Runs once every feature has been made, for what depends on the others. The runtime opens only after it. */
  load?(): Promise<void>;
}

export interface RuntimeOptions extends LibraryOptions {
  /** The caller's own features. */
  extensions?: Feature[];
}

export interface CallOptions extends PipelineOptions, Pick<Turn, "isDirect" | "isForModel"> {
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
  readonly features: readonly FeatureParts[];
  /** The user can change it between calls. */
  readonly toolSet: ToolSet;
  /** The mode in which work goes on once a plan is approved: the last one that was not `plan`. */
  readonly workMode: PermissionMode;
  setMode(mode: PermissionMode): void;
  /** Tells the user of a fault that arose outside a turn. It travels as a notice with the next events. */
  warn(text: string): void;
  /**
   * Tells the user of something that has happened by itself: at once where a frontend listens, else as `warn` does.
   * The function that it gives takes back a notice that is still waiting.
   */
  notify(notice: Notice): () => void;
  /** A turn whose events are redacted and shown to the features before `emit` gets them. */
  beginTurn(
    facts: Pick<Turn, "session" | "title" | "model" | "isDirect" | "isForModel"> &
      Pick<CallOptions, "signal" | "emit" | "ask">,
  ): Turn;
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
