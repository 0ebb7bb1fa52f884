import { compileCommand } from "../code/command.js";
import type { Action } from "../definitions.js";
import { compileText } from "../engine/fields.js";
import type { Field } from "../format/field.js";
import { execute } from "./exec.js";

/** The component that every workflow has: `exec`, with its output compressed by rtk. `inputs` is the call's `with`. */
export function compileBashExec(inputs: Field): Action {
  if (inputs.at("command").value === null) inputs.report("error", "bash_exec needs the input command. Give it one.");
  const command = compileCommand(inputs.at("command"));
  const folder = compileText(inputs.at("cwd"));

  return async (scope) =>
    execute({ ...(await command(scope)), cwd: folder(scope) || undefined, compress: true }, scope);
}
