import { foldName } from "../../core/schema.js";
import type { Tool } from "../../core/tool.js";
import type { Agency, Catalog, Component, Workflow } from "../definitions.js";
import type { Services } from "../services.js";
import { componentTool } from "./component.js";
import { toolNameOf } from "./tool.js";
import { workflowTool } from "./workflow.js";

export interface CatalogTool extends Tool {
  definition: Agency | Workflow | Component;
}

/** One tool for each agency, workflow and component. A name that is taken gets a prefix, and a warning. */
export function catalogTools(
  catalog: Catalog,
  services: Services,
  takenNames: string[],
): { tools: CatalogTool[]; warnings: string[] } {
  // Dispatch ignores case, `_` and `-`, so names that differ only in those clash too.
  const taken = new Set(takenNames.map(foldName));
  const tools: CatalogTool[] = [];
  const warnings: string[] = [];

  function add(tool: Tool, kind: string, definition: CatalogTool["definition"]): void {
    let { name } = tool;
    for (let tries = 1; taken.has(foldName(name)); tries++) {
      name = toolNameOf(`${kind}${tries > 1 ? tries : ""}_${tool.name}`);
    }
    if (name !== tool.name)
      warnings.push(`${definition.file}: the name ${tool.name} is taken, so this ${kind} is the tool ${name}.`);
    taken.add(foldName(name));
    tools.push({ ...tool, name, definition });
  }

  for (const agency of catalog.agencies) add(workflowTool(agency, services), "agency", agency);
  for (const workflow of catalog.workflows) {
    if (workflow.plan.length > 0) add(workflowTool(workflow, services), "workflow", workflow);
  }
  for (const held of catalog.components) add(componentTool(held, services), "component", held.component);
  return { tools, warnings };
}
