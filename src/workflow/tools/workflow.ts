import type { Arguments } from "../../core/message.js";
import { coerce } from "../../core/schema.js";
import type { ObjectSchema, Tool } from "../../core/tool.js";
import type { Agency, Workflow } from "../definitions.js";
import { createRequest } from "../engine/request.js";
import { type RequestKey, requestKeys } from "../engine/request-keys.js";
import { runWorkflow } from "../engine/run.js";
import type { Services } from "../services.js";
import { toolOf } from "./tool.js";

interface Route {
  path: string;
  methods?: string[];
}

/** A call is a request to the workflow, or to the agency's entry agent. */
export function workflowTool(definition: Workflow | Agency, services: Services): Tool {
  const [workflow, agency] = "entry" in definition ? [definition.entry, definition] : [definition, undefined];
  const { name, version } = definition;
  const description =
    definition.description || `${agency ? "Agency" : "Agent"}: ${name}${version ? ` v${version}` : ""}`;
  const keys = requestKeys(workflow);
  const routes = routesOf(workflow);

  return toolOf({ name, description, parameters: parametersOf(keys, routes) }, (args, call) => {
    const { path = "", methods = [] } = routes.find((route) => route.path === args.route) ?? routes[0] ?? {};
    const allowed = methods.map((method) => method.toUpperCase());
    const method = allowed.includes("POST") ? "POST" : (allowed[0] ?? "POST");
    const body = withInputFed(args, keys);
    const request = createRequest({ method, path, body, query: body });
    return runWorkflow(workflow, { services, agency, request, call });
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
