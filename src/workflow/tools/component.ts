import type { Tool, ToolSpec } from "../../core/tool.js";
import type { Catalog, Component } from "../definitions.js";
import { runComponent } from "../engine/component.js";
import type { Services } from "../services.js";
import { toolOf } from "./tool.js";

export function componentTool({ component, workflow }: Catalog["components"][number], services: Services): Tool {
  return toolOf(componentSpec(component), (args, call) => runComponent(component, args, { services, workflow, call }));
}

export function componentSpec({ name, description, inputs }: Component): ToolSpec {
  const properties = inputs.map(({ name, type = "string", description, default: fallback }) => [
    name,
    { type, ...(description && { description }), ...(fallback !== undefined && { default: fallback }) },
  ]);
  const required = inputs.filter((input) => input.required && input.default === undefined).map((input) => input.name);
  const parameters = { type: "object", properties: Object.fromEntries(properties), required } as const;
  return { name, description: description || `Component: ${name}`, parameters };
}
