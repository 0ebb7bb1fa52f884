// A URL and a form hold only text. A route names parts of the path, and the rules say what type a value has.

import { fromJson } from "../../core/index.js";
import { isNumeric } from "../../expr/values.js";
import type { Workflow, WorkflowRequest } from "../definitions.js";
import { matchesRoute, routeRank } from "./request.js";
import { rulesOf } from "./rules.js";
import { accepts } from "./validations.js";

const FORM = /^(application\/x-www-form-urlencoded|multipart\/form-data)/i;

/** The request as a run reads it. A route's `:name` beats a key of the query. */
export function withParameters(request: WorkflowRequest, workflow: Workflow): WorkflowRequest {
  // A tool's call has the route's own pattern as its path, and its arguments have their types.
  if (workflow.settings.apiServer?.routes?.some(({ path }) => path === request.path && path.includes("/:")))
    return request;
  const named = pathParameters(request.path, workflow);
  const query = typed(named ? { ...request.query, ...named } : request.query, request, workflow);
  const body = FORM.test(request.headers["content-type"] ?? "") ? typed(request.body, request, workflow) : request.body;
  return query === request.query && body === request.body ? request : { ...request, query, body };
}

/** Of the route that the server chose: an exact path wins, then the longest pattern. */
function pathParameters(path: string, { settings }: Workflow): Record<string, unknown> | undefined {
  const routes = settings.apiServer?.routes ?? [];
  if (!routes.some((route) => route.path.includes("/:"))) return undefined;
  const fitting = routes.map((route) => route.path).filter((pattern) => matchesRoute(pattern, path));
  const [best = ""] = fitting.sort((a, b) => routeRank(b) - routeRank(a));
  const given = path.split("/").filter(Boolean);
  const segments = best.split("/").filter(Boolean);
  return Object.fromEntries(segments.flatMap((part, at) => (part.startsWith(":") ? [[part.slice(1), given[at]]] : [])));
}

function typed(values: Record<string, unknown>, request: WorkflowRequest, { plan }: Workflow): Record<string, unknown> {
  if (Object.keys(values).length === 0) return values;
  let result = values;
  const rules = plan.flatMap(({ validations }) =>
    validations && accepts(validations, request) ? rulesOf(validations) : [],
  );
  for (const [name, { type, isUntyped }] of rules) {
    const text = values[name];
    if (isUntyped || typeof text !== "string" || type === "string") continue;
    const value = fromJson(text);
    const fits =
      type === "boolean" ? typeof value === "boolean" : /^(integer|number)$/.test(type ?? "") && isNumeric(value);
    if (fits) result = { ...result, [name]: value };
  }
  return result;
}
