import type { CatalogTool } from "../../../features/workflows/index.js";
import type { Runtime } from "../../../runtime/runtime.js";
import type { Resource } from "../../../workflow/definitions.js";
import { notFound, type RouteTable } from "../router.js";
import type { Runs } from "../runs.js";
import type { GraphView, WorkflowView } from "../views.js";

export function workflowRoutes({ registry, host }: Runtime, runs: Runs): RouteTable {
  const workflows = registry
    .all()
    .filter((tool): tool is CatalogTool => "definition" in tool)
    .map(({ name, parameters, definition }): WorkflowView => {
      const { description, file } = definition;
      return { name, description, parameters, file: host.paths.show(file), ...shapeOf(definition) };
    });

  /** The page may run these tools and no other. */
  const known = (name: string): string =>
    workflows.some((each) => each.name === name) ? name : notFound(`There is no workflow ${name}.`);

  return {
    "/api/workflows": { GET: () => workflows.map((each) => ({ ...each, run: runs.view(each.name) })) },
    "/api/workflows/*/run": {
      POST: ({ name, body }) => runs.start(known(name), body),
      DELETE: ({ name }) => runs.cancel(known(name)),
    },
    "/api/workflows/*/answer": {
      POST: ({ name, body }) => runs.answer(known(name), body.number, String(body.answer ?? "no")),
    },
  };
}

function shapeOf(definition: CatalogTool["definition"]): Pick<WorkflowView, "kind" | "graphs"> {
  if ("entry" in definition) {
    const inner = [...definition.agents.values()].filter((agent) => agent !== definition.entry);
    const graphs = inner.map(({ name, plan }) => ({ agent: name, ...graphOf(plan) }));
    return { kind: "agency", graphs: [graphOf(definition.entry.plan), ...graphs] };
  }
  if ("settings" in definition) return { kind: "workflow", graphs: [graphOf(definition.plan)] };
  // A component's resources run one after another, whatever they require.
  const chain = definition.plan.map((resource, index, plan) => {
    const before = plan[index - 1];
    return { ...resource, requires: before ? [before.id] : [] };
  });
  return { kind: "component", graphs: [graphOf(chain)] };
}

function graphOf(plan: Resource[]): GraphView {
  return {
    resources: plan.map((resource) => ({ id: resource.id, action: actionOf(resource), requires: resource.requires })),
  };
}

/** A response may stand beside another action, which then says more. */
function actionOf({ actions: keys }: Resource): string {
  return keys.find((key) => key !== "apiResponse") ?? keys[0] ?? "expressions";
}
