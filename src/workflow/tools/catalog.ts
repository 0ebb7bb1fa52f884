import { foldName } from "../../core/schema.js";
import type { Tool } from "../../core/tool.js";
import type { Catalog } from "../definitions.js";
import type { Services } from "../services.js";
import { componentTool } from "./component.js";
import { toolNameOf } from "./tool.js";
import { workflowTool } from "./workflow.js";

/** One tool for each agency, workflow and component. A name that is taken gets a prefix, and a warning. */
export function catalogTools(
  catalog: Catalog,
  services: Services,
  takenNames: string[],
): { tools: Tool[]; warnings: string[] } {
  // Dispatch ignores case, `_` and `-`, so names that differ only in those clash too.
  const taken = new Set(takenNames.map(foldName));
  const tools: Tool[] = [];
  const warnings: string[] = [];

  function add(tool: Tool, kind: string, file: string): void {
    let { name } = tool;
    for (let tries = 1; taken.has(foldName(name)); tries++) {
      name = toolNameOf(`${kind}${tries > 1 ? tries : ""}_${tool.name}`);
    }
    if (name !== tool.name)
      warnings.push(`${file}: the name ${tool.name} is taken, so this ${kind} is the tool ${name}.`);
    taken.add(foldName(name));
    tools.push({ ...tool, name });
  }

  for (const agency of catalog.agencies) add(workflowTool(agency, services), "agency", agency.file);
  for (const workflow of catalog.workflows) {
    if (workflow.plan.length > 0) add(workflowTool(workflow, services), "workflow", workflow.file);
  }
  for (const held of catalog.components) add(componentTool(held, services), "component", held.component.file);
  return { tools, warnings };
}
