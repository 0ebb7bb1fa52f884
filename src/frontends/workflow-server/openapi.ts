// The API as an OpenAPI 3.1 document, from the routes and from what the workflow reads and validates.

import { objectOf } from "../../core/index.js";
import { matchesRoute } from "../../workflow/engine/request.js";
import { requestKeys } from "../../workflow/engine/request-keys.js";
import type { Resource, Workflow } from "../../workflow/index.js";
import { RUNS_PATH } from "./durable.js";
import type { ApiRoute, Site } from "./site.js";

const TEXT = { type: "string" } as const;
const WITH_BODY = ["POST", "PUT", "PATCH"];
const TOKEN = [{ bearer: [] }, { apiKey: [] }];
const META = objectOf([], { requestID: TEXT, timestamp: TEXT });
const ERROR = objectOf(["code", "message"], {
  code: TEXT,
  message: TEXT,
  resourceId: TEXT,
  details: { type: "object" },
});
const RUN = objectOf(["id", "status", "url"], {
  id: TEXT,
  status: { enum: ["running", "waiting", "done", "failed", "cancelled", "interrupted"] },
  url: TEXT,
  questions: { type: "array", items: objectOf(["key", "text"], { key: TEXT, text: TEXT, preview: TEXT }) },
  output: {},
  error: ERROR,
});
const SCHEMAS = {
  Result: objectOf(["success", "data"], { success: { type: "boolean" }, data: {}, meta: META }),
  Run: objectOf(["success", "data"], { success: { type: "boolean" }, data: RUN, meta: META }),
  Problem: objectOf(["success", "error"], { success: { const: false }, error: ERROR, data: {}, meta: META }),
};

const json = (schema: object): object => ({ "application/json": { schema } });
const answer = (description: string, name: keyof typeof SCHEMAS): object => ({
  description,
  content: json({ $ref: `#/components/schemas/${name}` }),
});
const inPath = (name: string): object => ({ name, in: "path", required: true, schema: TEXT });
const PROBLEM = { default: answer("The request was refused, or the run failed.", "Problem") };

export function describeApi({ runner: { workflow, tool } }: Site, routes: ApiRoute[]): object {
  const paths: Record<string, Record<string, object>> = {};
  for (const route of routes) {
    const names: string[] = [];
    const path = route.path.replace(/(?<=\/)(?::([^/]+)|\*)(?=\/|$)/g, (_, name = `part${names.length + 1}`) => {
      names.push(name);
      return `{${name}}`;
    });
    paths[path] ??= {};
    for (const method of route.methods.length > 0 ? route.methods : ["GET", "POST"])
      paths[path][method.toLowerCase()] ??= operationOf(workflow, route, method, names, tool.mayWait);
  }

  const ofRun = (summary: string, more?: object): object => ({
    summary,
    parameters: [inPath("id")],
    security: TOKEN,
    responses: { 200: answer("How the run stands.", "Run"), ...PROBLEM },
    ...more,
  });
  const note = { requestBody: { content: json(objectOf([], { note: TEXT, question: TEXT })) } };
  paths[`${RUNS_PATH}{id}`] = { get: ofRun("Look at a durable run") };
  paths[`${RUNS_PATH}{id}/approve`] = { post: ofRun("Say yes to a run that waits", note) };
  paths[`${RUNS_PATH}{id}/reject`] = { post: ofRun("Say no to a run that waits", note) };
  paths[`${RUNS_PATH}{id}/cancel`] = { post: ofRun("End a run") };

  const { name: title, version = "0", description } = tool.definition;
  const securitySchemes = {
    bearer: { type: "http", scheme: "bearer" },
    apiKey: { type: "apiKey", in: "header", name: "X-Api-Key" },
  };
  return {
    openapi: "3.1.0",
    info: { title, version, description },
    paths,
    components: { schemas: SCHEMAS, securitySchemes },
  };
}

function operationOf(workflow: Workflow, route: ApiRoute, method: string, names: string[], mayWait: boolean): object {
  const keys = requestKeys(asSeenBy(workflow, route.path, method)).filter(({ name }) => !names.includes(name));
  const required = keys.filter((key) => key.required).map(({ name }) => name);
  const hasBody = WITH_BODY.includes(method);
  const properties = Object.fromEntries(keys.map(({ name, schema }) => [name, schema]));
  const prefer = { name: "Prefer", in: "header", schema: { enum: ["respond-async"] } };
  return {
    security: route.public ? [] : TOKEN,
    parameters: [...names.map(inPath), ...(hasBody ? [] : keys.map((key) => ({ ...key, in: "query" }))), prefer],
    requestBody: hasBody
      ? { required: required.length > 0, content: json({ type: "object", properties, required }) }
      : undefined,
    responses: {
      200: mayWait ? undefined : answer("The run's result.", "Result"),
      202: answer("The run goes on after the request.", "Run"),
      ...PROBLEM,
    },
  };
}

/** The workflow as if it had only this route. */
function asSeenBy(workflow: Workflow, path: string, method: string): Workflow {
  const runs = ({ validations: { routes = [], methods = [] } = {} }: Resource): boolean =>
    (routes.length === 0 || routes.some((each) => matchesRoute(each, path) || matchesRoute(path, each))) &&
    (methods.length === 0 || methods.some((each) => each.toUpperCase() === method));
  return { ...workflow, settings: {}, plan: workflow.plan.filter(runs) };
}
