// What `handloom run` starts from: the one thing that a path names, and a call of it as a tool.
import { dirname, resolve } from "node:path";
import { HandloomError, UsageError } from "../core/errors.js";
import type { Arguments } from "../core/message.js";
import type { Tool, ToolResult } from "../core/tool.js";
import type { Host } from "../host/host.js";
import type { Agency, Catalog, Component, Workflow } from "../workflow/definitions.js";
import { isFolder } from "../workflow/format/loader.js";
import { catalogTools } from "../workflow/tools/catalog.js";
import type { CallOptions, Runtime } from "./types.js";
import { createWorkflowServices } from "./workflow-services.js";

export type Runnable = Agency | Workflow | Component;

export function chooseRunnable(catalog: Catalog, path: string, { settings, paths }: Host): Runnable {
  const wholes = [...catalog.agencies, ...catalog.workflows];
  const candidates: Runnable[] = wholes.length > 0 ? wholes : catalog.components.map(({ component }) => component);
  const [first, second] = candidates;
  if (second) {
    const files = candidates.map(({ file }) => paths.show(file)).join(", ");
    throw new UsageError(`${path} holds more than one thing to run. Name one of ${files}.`);
  }
  const root = resolve(settings.cwd, path);
  // What loaded from deeper down must not stand in for a workflow that is broken.
  const isNamed = first && (isFolder(root) ? dirname(first.file) === root : wholes.length > 0);
  if (!isNamed && catalog.faults.some(({ severity }) => severity === "fatal"))
    throw new HandloomError(`${path} cannot run. Correct the errors above.`);
  if (first) return first;
  throw new UsageError(`There is nothing to run in ${path}. Name a folder with a workflow.yaml or an agency.yaml.`);
}

/** One call by the road that a model's takes, but with a result that is not cut to a page. */
export async function callOnce(
  runtime: Runtime,
  catalog: Catalog,
  runnable: Runnable,
  { args, ...listeners }: CallOptions & { args: Arguments },
): Promise<ToolResult> {
  const taken = runtime.features.flatMap(({ tools = [] }) => tools.map(({ name }) => name));
  // An agency's or a workflow's tool comes before those of its components.
  const [tool] = catalogTools(catalog, createWorkflowServices(runtime), taken).tools;
  if (!tool || ("settings" in runnable && runnable.plan.length === 0))
    throw new UsageError(`${runnable.name} only serves web routes. Run it without --input.`);

  let uncut: string | undefined;
  const run: Tool["run"] = async (given, call) => {
    const output = await tool.run(given, call);
    const text = typeof output === "string" ? output : output.text;
    if (Buffer.byteLength(text) > call.pageBytes) uncut = text;
    return output;
  };
  runtime.features.push({ tools: [{ ...tool, run }] });
  const result = await runtime.call(tool.name, args, listeners);
  return result.ok && uncut ? { ...result, text: runtime.host.secrets.redact(uncut) } : result;
}
