import type { Call } from "../../core/tool.js";
import type { Environment } from "../../settings/settings.js";
import type { Agency, Component, Workflow } from "../definitions.js";
import type { ValidationsSpec } from "../format/schemas.js";
import type { Services } from "../services.js";
import type { Request } from "./request.js";

/** Loaded before a run and saved after it by whoever starts the run, since an expression cannot wait. */
export interface Session {
  id: string;
  values: Map<string, unknown>;
}

/** The state of one run, shared by its resources. */
export interface Run {
  services: Services;
  /** Absent for a component that belongs to no workflow. */
  workflow?: Workflow;
  agency?: Agency;
  request?: Request;
  session: Session;
  memory: Map<string, unknown>;
  outputs: Map<string, unknown>;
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
  error?: { message: string; type: string };
}

export function outputOf({ outputs, run }: Scope, id: string): unknown {
  return outputs?.get(id) ?? run.outputs.get(id);
}

/** The variables that a workflow and a component add to the environment. */
export function addedEnv(scope: Scope): Environment {
  const { venv, run } = scope;
  return { ...declaredEnv(scope), ...(venv && { VIRTUAL_ENV: venv, PATH: `${venv}/bin:${run.services.env.PATH}` }) };
}

function declaredEnv({ run, component }: Scope): Environment {
  const { env } = run.services;
  const defaults = Object.entries({ ...run.workflow?.settings.agentSettings?.env, ...component?.definition.env });
  const added = defaults.filter(([name]) => env[name] === undefined);
  if (!component) return Object.fromEntries(added);
  const prefix = `${component.definition.name.toUpperCase().replace(/[^A-Z\d]/g, "_")}_`;
  const scoped = Object.entries(env).filter(([name, value]) => value && name.startsWith(prefix));
  return Object.fromEntries([...added, ...scoped.map(([name, value]) => [name.slice(prefix.length), value])]);
}
