import type { Call } from "../core/index.js";
import type { Upload } from "../host/net/server-body.js";
import type { Settings } from "../settings/settings.js";
import type { Fault, Field, Findings } from "./format/field.js";
import type { ComponentSpec, Metadata, ValidationsSpec, WorkflowSettings } from "./format/schemas.js";
import type { Journal, StoreName } from "./journal.js";
import type { Services } from "./services.js";

/** Compiled work. It may return a promise. */
export type Action = (scope: Scope) => unknown;

export interface Resource extends Findings {
  id: string;
  requires: string[];
  /** The keys of its action and its response, as far as it has them. */
  actions: string[];
  validations?: ValidationsSpec;
  field: Field;
  /** The whole resource, with its validations and `onError`. Undefined means that it was skipped. */
  run(scope: Scope): Promise<unknown>;
  /** Only its work, as a component or a chat's tool runs it. */
  body: Action;
}

interface Definition extends Metadata {
  /** The manifest's path, and what it holds. */
  file: string;
  manifest: unknown;
}

/** For each resource, the keys of its output that expressions read, and whether one does more than pass the value on. */
export type OutputReads = Map<string, Map<string, "read" | "compared">>;

export interface Component extends Definition, Pick<ComponentSpec, "setup" | "teardown"> {
  inputs: NonNullable<NonNullable<ComponentSpec["interface"]>["inputs"]>;
  resources: Resource[];
  /** What a call runs, in order. */
  plan: Resource[];
  outputReads: OutputReads;
  /** Its `.env` file. */
  env: Record<string, string | undefined>;
}

export interface Workflow extends Definition {
  settings: WorkflowSettings;
  config: Config;
  resources: Map<string, Resource>;
  components: Map<string, Component>;
  /** The target and all that it requires, each after its own requirements. Empty if it only serves web routes. */
  plan: Resource[];
  outputReads: OutputReads;
}

export interface Agency extends Definition {
  agents: Map<string, Workflow>;
  entry: Workflow;
}

/** Everything that loaded under a path, and everything that is wrong there. */
export interface Catalog {
  workflows: Workflow[];
  agencies: Agency[];
  /** Identical ones appear once, with the first workflow that holds them. */
  components: { component: Component; workflow?: Workflow }[];
  faults: Fault[];
  /** What it takes to load the manifest `file` again, in order to run `chosen`: that one, or one of its components. */
  snapshot(file: string, chosen: string): Snapshot;
  /** The manifest to run, if this was loaded from a snapshot. */
  chosen?: string;
}

/** The texts that a definition was loaded from. It is stored, so a field may be added, and never changed. */
export interface Snapshot {
  file: string;
  chosen: string;
  /** The user's components and the working folder, which lie elsewhere on another machine. */
  roots: string[];
  files: Record<string, string>;
  /** Where each archive was unpacked. */
  archives: Record<string, string>;
}

/** Loaded before a run and saved after it by whoever starts the run, since an expression cannot wait. */
export interface WorkflowSession {
  id: string;
  values: Map<string, unknown>;
}

/** The state of one run, shared by its resources. */
export interface Run {
  services: Services;
  /** Absent for a component that belongs to no workflow. */
  workflow?: Workflow;
  agency?: Agency;
  request?: WorkflowRequest;
  session: WorkflowSession;
  memory: Map<string, unknown>;
  outputs: Map<string, unknown>;
  journal?: Journal;
}

/** A step that is on its way. */
export interface Frame {
  /** Such as `send[3]`. */
  key: string;
  outer?: Frame;
  written?: Map<string, [StoreName, string]>;
  handled?: string;
}

/** What one piece of work sees. It is copied, never changed, so work that runs at the same time is not disturbed. */
export interface Scope {
  run: Run;
  /** Its signal also aborts at the action's timeout, and when another resource fails. */
  call: Call;
  /** The resource in hand. */
  id: string;
  /** How many calls of components and agents lead here. */
  depth: number;
  /** The request keys that the resource may read. */
  allowed?: Pick<ValidationsSpec, "params" | "headers">;
  /** Outputs that the rest of the run does not see: the action's own, and those inside a component. */
  outputs?: Map<string, unknown>;
  item?: { index: number; all: unknown[]; values: Map<string, unknown> };
  loop?: { index: number; results: unknown[]; values: Map<string, unknown> };
  component?: { definition: Component; inputs: Record<string, unknown> };
  /** The folder of the Python environment whose programs come first on PATH. */
  venv?: string;
  error?: { message: string; type: string; statusCode?: unknown };
  frame?: Frame;
  /** The expression in hand gives a resource's items. */
  isListingItems?: boolean;
  /** What an item has set, while others run beside it. */
  own?: Map<string, unknown>;
  /** Whether the resource's `onError` would take this failure. */
  catches?(error: unknown): boolean;
  /** Waits with the action's clock stopped. */
  untimed?<T>(work: () => Promise<T>): Promise<T>;
}

export interface WorkflowRequest {
  id: string;
  method: string;
  path: string;
  ip: string;
  /** With names in lower case. */
  headers: Record<string, string>;
  query: Record<string, unknown>;
  body: Record<string, unknown>;
  uploads: Upload[];
  /** The input of a workflow whose source is `file`. */
  file?: { path: string; content: string };
}

/** What one workflow gets from kdeps' config.yaml, its variables, and our own `[connections]`, which win. */
export interface Config {
  /** The file with the workflow's `agents` section laid over it, as `config.*` reads it. */
  values: Record<string, unknown>;
  sql: Map<string, Settings["connections"]["sql"][string]>;
  http: Map<string, Settings["connections"]["http"][string]>;
  smtp: Map<string, Settings["connections"]["smtp"][string]>;
  imap: Config["smtp"];
  search: Map<string, { apiKey: string }>;
  llm: { backend?: string; baseUrl?: string; models: string[]; apiKey?: string };
  apiToken?: string;
}
