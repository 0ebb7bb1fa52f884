import { dirname } from "node:path";
import type { Schema } from "../../../core/index.js";
import { type CatalogTool, faultsOf, type ListedTool } from "../../../features/workflows/index.js";
import type { Runtime } from "../../../runtime/runtime.js";
import type { Resource } from "../../../workflow/definitions.js";
import { requestKeys } from "../../../workflow/engine/request-keys.js";
import { formatFault } from "../../../workflow/format/field.js";
import { notFound, type RouteTable } from "../router.js";
import type { Runs } from "../runs.js";
import type { GraphView, WorkflowView } from "../views.js";

export async function workflowRoutes({ registry, host }: Runtime, runs: Runs): Promise<RouteTable> {
  const errors = faultsOf(host).filter(({ severity }) => severity !== "warning");
  const errorsIn = (folder: string): string[] =>
    errors
      .filter(({ file }) => folderOf(file) === folder)
      .map((fault) => host.secrets.redact(formatFault({ ...fault, file: host.paths.show(fault.file) })));
  const listed = registry.all().filter((tool): tool is ListedTool => "snapshot" in tool);
  const tools = await Promise.all(listed.map((tool) => tool.compile()));
  const workflows = tools.map((tool): WorkflowView => {
    const { description, file } = tool.definition;
    return {
      name: tool.name,
      description,
      parameters: formOf(tool),
      file: host.paths.show(file),
      errors: errorsIn(dirname(file)),
      ...shapeOf(tool.definition),
    };
  });
  const loaded = new Set(tools.map(({ definition }) => dirname(definition.file)));
  const broken = [...new Set(errors.map(({ file }) => folderOf(file)))]
    .filter((folder) => !loaded.has(folder))
    .map((folder): WorkflowView => {
      const file = host.paths.show(folder);
      // No tool's name has a dot.
      return {
        name: `${file.replace(/[^\w-]+/g, ".")}.`,
        kind: "broken",
        file,
        parameters: {},
        graphs: [],
        errors: errorsIn(folder),
      };
    });

  /** The page may run these tools and no other. */
  const known = (name: string): string =>
    workflows.some((each) => each.name === name) ? name : notFound(`There is no workflow ${name}.`);

  return {
    "/api/workflows": { GET: () => [...workflows, ...broken].map((each) => ({ ...each, run: runs.view(each.name) })) },
    "/api/workflows/*/run": {
      POST: ({ name, body }) => runs.start(known(name), body),
      DELETE: ({ name }) => runs.cancel(known(name)),
    },
    "/api/workflows/*/answer": {
      POST: ({ name, body }) => runs.answer(known(name), body.number, String(body.answer ?? "no")),
    },
  };
}

function folderOf(file: string): string {
  return dirname(file).replace(/\/resources$/, "");
}

/** A tool's `input` is there for models that guess a key's name. A person gets the keys themselves. */
function formOf({ parameters, definition }: CatalogTool): Schema {
  if ("inputs" in definition) return parameters;
  const keys = requestKeys("entry" in definition ? definition.entry : definition);
  const fields = Object.entries(parameters.properties ?? {}).filter(
    ([name]) => name !== "input" || keys.some((key) => key.name === name),
  );
  return {
    properties: Object.fromEntries(fields),
    required: keys.filter(({ required }) => required).map(({ name }) => name),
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
