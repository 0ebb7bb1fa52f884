import { type Arguments, coerce, foldName, type ObjectSchema, type ToolSpec } from "../../core/index.js";
import { hostsIn } from "../../host/net/hosts.js";
import { runComponent } from "../../workflow/engine/component.js";
import { createRequest } from "../../workflow/engine/request.js";
import { type RequestKey, requestKeys } from "../../workflow/engine/request-keys.js";
import { runWorkflow } from "../../workflow/engine/run.js";
import { loadCatalog } from "../../workflow/format/catalog.js";
import type {
  Agency,
  Catalog,
  Component,
  Resource,
  Snapshot,
  Workflow,
  WorkflowRequest,
} from "../../workflow/index.js";
import { createServices } from "../../workflow/services.js";
import type { FeatureContext } from "../feature.js";
import { callRecorded } from "./recorded.js";
import type { CatalogTool } from "./task.js";

/** Loads all that is under a path, with every feature's kinds. */
export async function loadWorkflows(from: string | Snapshot, { host, kinds }: FeatureContext): Promise<Catalog> {
  return loadCatalog(from, host, await kinds());
}

/** What the tools of workflows, agencies and components have in common. */
export const TOOL_TRAITS = {
  clearance: "exec",
  annotations: { openWorld: true },
  // A workflow can read the whole of its input.
  unlisted: "any",
  advertised: true,
  lean: true,
} as const;

/** One tool for each agency, workflow and component. */
export function catalogTools(catalog: Catalog, context: FeatureContext): CatalogTool[] {
  const wholes = [...catalog.agencies, ...catalog.workflows.filter(({ plan }) => plan.length > 0)];
  return [
    ...wholes.map((definition) => workflowTool(definition, catalog, context)),
    ...catalog.components.map((held) => componentTool(held, catalog, context)),
  ];
}

export function kindOf(definition: CatalogTool["definition"]): string {
  return "agents" in definition ? "agency" : "settings" in definition ? "workflow" : "component";
}

/** Gives each tool a name of its own. One that is taken gets a prefix, and a warning. */
export function nameChooser({
  registry,
  warn,
}: FeatureContext): (wanted: string, kind: string, file: string) => string {
  // Dispatch ignores case, `_` and `-`, so names that differ only in those clash too.
  const taken = new Set(registry.all().map(({ name }) => foldName(name)));
  return (wanted, kind, file) => {
    let name = wanted;
    for (let tries = 1; taken.has(foldName(name)); tries++)
      name = toolNameOf(`${kind}${tries > 1 ? tries : ""}_${wanted}`);
    if (name !== wanted) warn(`${file}: the name ${wanted} is taken, so this ${kind} is the tool ${name}.`);
    taken.add(foldName(name));
    return name;
  };
}

function sourcesOf(definition: CatalogTool["definition"]): unknown[] {
  if ("agents" in definition) return [...definition.agents.values()].map(sourcesOf);
  const inner = "components" in definition ? [...definition.components.values()].map(sourcesOf) : [];
  return [definition.manifest, ...[...definition.resources.values()].map(({ field }) => field.value), ...inner];
}

interface Route {
  path: string;
  methods?: string[];
}

/** A call is a request to the workflow, or to the agency's entry agent. */
export function workflowTool(definition: Workflow | Agency, catalog: Catalog, context: FeatureContext): CatalogTool {
  const [workflow, agency] = "entry" in definition ? [definition.entry, definition] : [definition, undefined];
  const { name, version } = definition;
  const description =
    definition.description || `${agency ? "Agency" : "Agent"}: ${name}${version ? ` v${version}` : ""}`;
  const keys = requestKeys(workflow);
  const routes = routesOf(workflow);

  const services = createServices(context.host);

  function requestOf(args: Arguments): WorkflowRequest {
    const { path = "", methods = [] } = routes.find((route) => route.path === args.route) ?? routes[0] ?? {};
    const allowed = methods.map((method) => method.toUpperCase());
    const method = allowed.includes("POST") ? "POST" : (allowed[0] ?? "POST");
    const body = withInputFed(args, keys);
    return createRequest({ method, path, body, query: body });
  }

  return toolOf({ name, description, parameters: parametersOf(keys, routes) }, catalog, context, {
    definition,
    holder: definition.file,
    start(args, call, { journal, session, reply, request = requestOf(args) }) {
      return runWorkflow(workflow, {
        services: reply ? { ...services, reply } : services,
        agency,
        request: request ?? undefined,
        session,
        journal,
        call,
      });
    },
  });
}

/** With no server, the route is whichever the target lets through. */
function routesOf({ settings, plan }: Workflow): Route[] {
  if (settings.apiServer?.routes?.length) return settings.apiServer.routes;
  const { routes = [], methods } = plan.at(-1)?.validations ?? {};
  return [{ path: routes[0] ?? "", methods }];
}

/** The key that `input` stands in for. */
function fedKey([only, ...others]: RequestKey[]): RequestKey | undefined {
  return only?.name !== "input" && others.length === 0 ? only : undefined;
}

function withInputFed(args: Arguments, keys: RequestKey[]): Arguments {
  const key = fedKey(keys);
  if (!key || args.input === undefined || Object.hasOwn(args, key.name)) return args;
  return { ...args, [key.name]: coerce(key.schema, args.input) };
}

function parametersOf(keys: RequestKey[], routes: Route[]): ObjectSchema {
  const fed = fedKey(keys);
  const paths = [...new Set(routes.map(({ path }) => path))];
  const properties = new Map<string, object>([["input", { type: "string" }]]);
  for (const { name, schema } of keys) {
    // Providers refuse an array that does not say what it holds.
    if (schema.type === "array") properties.set(name, { ...schema, items: {} });
    else properties.set(name, { ...properties.get(name), ...schema });
  }
  if (paths.length > 1) properties.set("route", { type: "string", enum: paths, description: "Default: the first" });
  const required = keys.filter((key) => key.required && key !== fed).map(({ name }) => name);
  return { type: "object", properties: Object.fromEntries(properties), required };
}

function componentTool(
  { component, workflow }: Catalog["components"][number],
  catalog: Catalog,
  context: FeatureContext,
): CatalogTool {
  const services = createServices(context.host);
  return toolOf(componentSpec(component), catalog, context, {
    definition: component,
    holder: (workflow ?? component).file,
    start: (args, call, { journal }) => runComponent(component, args, { services, workflow, journal, call }),
  });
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

/** Providers take at most 64 letters, digits, `_` and `-`, and some want no digit or `-` first. */
export function toolNameOf(name: string): string {
  return name
    .replace(/[^\w-]+/g, "_")
    .replace(/^(?![a-z_])/i, "_")
    .slice(0, 64);
}

function toolOf(
  spec: ToolSpec,
  catalog: Catalog,
  context: FeatureContext,
  own: Pick<CatalogTool, "definition" | "start" | "holder">,
): CatalogTool {
  const kinds = kindsIn(own.definition);
  const tool: CatalogTool = {
    ...spec,
    ...own,
    name: toolNameOf(spec.name),
    ...TOOL_TRAITS,
    snapshot: () => catalog.snapshot(own.holder, own.definition.file),
    mayWait: kinds.some(({ key }) => key === "approval"),
    // A component's setup runs commands.
    isUnwatched: kindOf(own.definition) !== "component" && kinds.every(({ isUnwatched }) => isUnwatched),
    hosts: () => hostsIn(JSON.stringify(sourcesOf(own.definition))),
    run: (args, call) => callRecorded(tool, args, call, context),
  };
  return tool;
}

/** A workflow also has the user's components, which count only if it calls them. */
function kindsIn(definition: CatalogTool["definition"]): Resource["kinds"] {
  if ("agents" in definition) return [...definition.agents.values()].flatMap(kindsIn);
  const all = "components" in definition ? [...definition.components.values()] : [];
  const lent = new Set(all.flatMap(({ resources }) => resources));
  const own = [...definition.resources.values()].filter((resource) => !lent.has(resource));
  const used = new Set([...definition.plan, ...own]);
  for (const { references } of used) {
    const called = all.filter(({ name }) => references.some(({ field }) => field.value === name));
    for (const resource of called.flatMap(({ resources }) => resources)) used.add(resource);
  }
  return [...used].flatMap(({ kinds }) => kinds);
}
