import { ToolError } from "../../core/errors.js";
import { callComponent } from "../engine/component.js";
import { compileData } from "../engine/fields.js";
import { unknown } from "../format/graph.js";
import { TEXT } from "../format/schemas.js";
import { compileBashExec } from "./bash-exec.js";
import { defineKind } from "./kind.js";

export const component = defineKind({
  key: "component",
  schema: {
    type: "object",
    description: "Calls a component.",
    properties: { name: TEXT, version: TEXT, with: { type: "object" } },
    required: ["name"],
  },
  compile({ name, version }, field) {
    const builtIn = name === "bash_exec" ? compileBashExec(field.at("with")) : undefined;
    if (!builtIn) field.findings.references.push({ to: "component", field: field.at("name") });
    const inputs = compileData(field.at("with"));

    return (scope) => {
      const components = scope.run.workflow?.components;
      const definition = components?.get(name);
      if (!definition && builtIn) return builtIn(scope);
      if (!definition) throw new ToolError(unknown("component", name, components ?? new Map()));
      if (version && version !== definition.version) {
        throw new ToolError(`Component ${name} has version ${definition.version}, not ${version}. Change one of them.`);
      }
      return callComponent(definition, { ...(inputs(scope) as object) }, scope);
    };
  },
});
