import type { Environment } from "../../settings/settings.js";
import type { Scope } from "../definitions.js";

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
