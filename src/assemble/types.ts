import type { Dispatcher } from "../core/dispatcher.js";
import type { Emit } from "../core/event.js";
import type { Feature } from "../core/feature.js";
import type { PermissionMode, ToolSet } from "../core/permission.js";
import type { Asker } from "../core/question.js";
import type { Tool, ToolResult } from "../core/tool.js";
import type { Turn } from "../core/turn.js";
import type { Registry } from "../dispatch/registry.js";
import type { Host } from "../host/host.js";
import type { Options } from "../settings/overrides.js";
import type { Settings } from "../settings/settings.js";

export interface RuntimeOptions extends Options {
  /** Answers the gate's and the model's questions. Without it, whatever would ask is denied. */
  onAsk?: Asker;
  /** The caller's own tools. They take the same road as the built-in ones. */
  tools?: Tool[];
  /** A file or a folder whose workflows become tools. */
  workflows?: string;
}

export interface CallOptions {
  signal?: AbortSignal;
  emit?: Emit;
  ask?: Asker;
}

/** One workspace's tools behind their gate: what every face is built on. */
export interface Runtime {
  options: RuntimeOptions;
  host: Host;
  registry: Registry;
  dispatcher: Dispatcher;
  features: Feature[];
  mode: PermissionMode;
  toolSet: ToolSet;
  /** A turn whose events are redacted and shown to the features before `emit` gets them. */
  beginTurn(facts: Pick<Turn, "session" | "title" | "model"> & CallOptions): Turn;
  ready(emit: Emit): Promise<void>;
  /** One call with no model, as a turn of its own. */
  call(name: string, args: unknown, options?: CallOptions): Promise<ToolResult>;
  /** A runtime for a second workspace, whose mode follows this one's. The caller closes it. */
  openAnother(settings: Settings): Promise<Runtime>;
  close(): Promise<void>;
}

export type FeatureMaker = (runtime: Runtime) => Feature | Promise<Feature>;
