import type { Node } from "../expr/tree.js";
import type { Scope } from "./engine/scope.js";
import type { Config } from "./format/config.js";
import type { Fault, Field } from "./format/field.js";
import type { ComponentSpec, Metadata, ValidationsSpec, WorkflowSettings } from "./format/schemas.js";

/** Compiled work. It may return a promise. */
export type Action = (scope: Scope) => unknown;

/** What compiling a resource found in it. */
export interface Findings {
  expressions: Node[];
  /** Names that can be checked only once everything is loaded. */
  references: { to: "component" | "agent"; field: Field }[];
}

export interface Resource extends Findings {
  id: string;
  requires: string[];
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

export interface Component extends Definition, Pick<ComponentSpec, "setup" | "teardown"> {
  inputs: NonNullable<NonNullable<ComponentSpec["interface"]>["inputs"]>;
  resources: Resource[];
  /** What a call runs, in order. */
  plan: Resource[];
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
}
