import { objectOf, ToolError } from "../../core/index.js";
import { textOf } from "../../expr/values.js";
import { compileCommand, execute } from "../code/command.js";
import type { Action } from "../definitions.js";
import { callComponent } from "../engine/component.js";
import { ActionError } from "../engine/errors.js";
import { compileData, compileText, compileValue } from "../engine/fields.js";
import { createRequest } from "../engine/request.js";
import { deeper, resultOf, runWorkflow } from "../engine/run.js";
import type { Field } from "../format/field.js";
import { named } from "../format/graph.js";
import { about, TEXT } from "../format/schemas.js";
import { defineKind } from "./kind.js";

export const agent = defineKind({
  key: "agent",
  description: "Calls another agent of the same agency.",
  output: "The agent's result. One with `success: false` fails the resource.",
  schema: objectOf(["name"], {
    name: about(TEXT, "The agent's `metadata.name`."),
    params: about({ type: "object" }, "The body of its request."),
  }),
  compile({ name }, field) {
    field.findings.references.push({ to: "agent", field: field.at("name") });
    const params = compileValue(field.at("params"));

    return async (scope) => {
      const { run, call, frame, untimed } = scope;
      if (!run.agency)
        throw new ToolError(`The agent ${name} can be called only inside an agency. Run the agency instead.`);
      const workflow = named("agent", name, run.agency.agents);
      const request = createRequest({ body: { ...(params(scope) as object) } });
      const { data, success } = await runWorkflow(workflow, {
        ...run,
        request,
        call,
        frame,
        untimed,
        depth: deeper(scope),
      });
      if (!success) throw new ToolError(`The agent ${name} reported a failure: ${textOf(data)}`);
      return data;
    };
  },
});

export const component = defineKind({
  key: "component",
  description: "Calls a component.",
  output: "That of its last resource. `success: false` fails the resource, unless the workflow reads `success`.",
  schema: objectOf(["name"], {
    name: about(TEXT, "A component of the workflow, or the built-in `bash_exec`."),
    version: about(TEXT, "The call fails if the component has another."),
    with: about({ type: "object" }, "Its inputs."),
  }),
  compile({ name, version }, field) {
    const builtIn = name === "bash_exec" ? compileBashExec(field.at("with")) : undefined;
    if (!builtIn) field.findings.references.push({ to: "component", field: field.at("name") });
    const inputs = compileData(field.at("with"));

    return async (scope) => {
      const components = scope.run.workflow?.components;
      if (builtIn && !components?.has(name)) return builtIn(scope);
      const definition = named("component", name, components);
      if (version && version !== definition.version) {
        throw new ToolError(`Component ${name} has version ${definition.version}, not ${version}. Change one of them.`);
      }
      const output = await callComponent(definition, { ...(inputs(scope) as object) }, scope);
      const { data, success } = resultOf(output);
      if (success) return output;
      const message = `The component ${name} reported a failure: ${textOf(data)}`;
      throw new ActionError(message, { output: output as object, signs: ["success"] });
    };
  },
});

/** The component that every workflow has: `exec`, with its output compressed by rtk. `inputs` is the call's `with`. */
function compileBashExec(inputs: Field): Action {
  if (!inputs.has("command")) inputs.report("error", "bash_exec needs the input command. Give it one.");
  const command = compileCommand(inputs.at("command"));
  const folder = compileText(inputs.at("cwd"));

  return async (scope) =>
    execute({ ...(await command(scope)), cwd: folder(scope) || undefined, compress: true }, scope);
}
