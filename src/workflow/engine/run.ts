import { randomUUID } from "node:crypto";
import { setMaxListeners } from "node:events";
import { type Call, PermissionError, ToolError } from "../../core/index.js";
import { isMap } from "../../expr/values.js";
import type { Resource, Run, Scope, Workflow } from "../definitions.js";
import { AUTHORED } from "../kinds/responses.js";
import { describeFailure, Parked, WorkflowError } from "./errors.js";
import { withParameters } from "./parameters.js";
import { withProgress } from "./progress.js";
import { step } from "./steps.js";

const MAX_DEPTH = 32;

export interface RunOptions
  extends Pick<Run, "services" | "workflow" | "agency" | "request" | "journal">,
    Pick<Scope, "frame" | "untimed"> {
  call: Call;
  /** Without one, session values last for this run. */
  session?: Run["session"];
  depth?: number;
}

export interface WorkflowResult {
  /** The target's output, or its `data` if it is a response. */
  data: unknown;
  success: boolean;
  statusCode?: number;
  headers?: Record<string, string>;
}

/** Runs the target and all that it requires. It rejects with a WorkflowError, a denial or the signal's reason. */
export async function runWorkflow(workflow: Workflow, options: RunOptions): Promise<WorkflowResult> {
  const target = workflow.plan.at(-1);
  if (!target) throw new ToolError(`${workflow.name} only serves web routes. Start it with \`handloom run\`.`);
  const scope = startScope(options, workflow);
  scope.run.request &&= withParameters(scope.run.request, workflow);
  await runPlan(workflow.plan, scope);
  const output = scope.run.outputs.get(target.id);
  if (output !== undefined && output !== null) return resultOf(output);
  const cause = output === undefined ? "Its validations skipped it" : "It gave nil";
  throw new WorkflowError(`The target resource ${target.id} produced no output. ${cause}.`, target.id);
}

/** It has every key that a step adds, since V8 copies an object much faster if the copy keeps its shape. */
export function startScope(options: RunOptions, workflow = options.workflow): Scope {
  const { services, agency, request, journal, call, depth = 0, frame, untimed } = options;
  const session = options.session ?? { id: randomUUID(), values: new Map() };
  const run = { services, workflow, agency, request, journal, session, memory: new Map(), outputs: new Map() };
  return { run, call, depth, frame, untimed, id: "", allowed: undefined, outputs: undefined, catches: undefined };
}

export function resultOf(output: unknown): WorkflowResult {
  if (!isMap(output) || !("success" in output && "data" in output)) return { data: output, success: true };
  const { _meta } = output;
  const { statusCode, headers }: Partial<WorkflowResult> = isMap(_meta) && AUTHORED.has(_meta) ? _meta : {};
  return { data: output.data, success: output.success !== false, statusCode, headers };
}

/** The depth of a component or an agent called from here. */
export function deeper({ depth }: Scope): number {
  if (depth < MAX_DEPTH) return depth + 1;
  throw new ToolError(
    `Components and agents call each other more than ${MAX_DEPTH} deep. Look for one that calls itself.`,
  );
}

/** Starts each resource once its requirements are done. The first failure stops the rest, and all have ended on return. */
async function runPlan(plan: Resource[], outer: Scope): Promise<void> {
  outer.call.signal.throwIfAborted();
  // One resource has nothing to stop, and a signal is a large part of what a served request costs.
  if (plan.length === 1 && plan[0]) {
    try {
      return await runResource(plan[0], outer);
    } finally {
      outer.call.signal.throwIfAborted();
    }
  }
  const stop = new AbortController();
  const { signal } = stop;
  const cancel = (): void => stop.abort(outer.call.signal.reason);
  outer.call.signal.addEventListener("abort", cancel);
  setMaxListeners(0, signal);
  const scope = { ...outer, call: { ...outer.call, signal } };

  /** Whether each resource came to its end. One that waits holds up only those that require it. */
  const ends = new Map<string, Promise<boolean>>();
  let parked: Parked | undefined;
  async function runWhenReady(resource: Resource): Promise<boolean> {
    for (const id of resource.requires) if ((await ends.get(id)) === false) return false;
    if (signal.aborted) return false;
    try {
      await runResource(resource, scope);
      return true;
    } catch (error) {
      if (error instanceof Parked) parked = error;
      else stop.abort(error);
      return false;
    }
  }
  for (const resource of plan) ends.set(resource.id, runWhenReady(resource));
  await Promise.all(ends.values());
  outer.call.signal.removeEventListener("abort", cancel);
  signal.throwIfAborted();
  if (parked) throw parked;
}

async function runResource({ id, run }: Resource, scope: Scope): Promise<void> {
  try {
    const output = await withProgress(id, scope, () => step(scope, id, run));
    if (output !== undefined) scope.run.outputs.set(id, output);
  } catch (error) {
    if (error instanceof WorkflowError || error instanceof PermissionError || error instanceof Parked) throw error;
    throw new WorkflowError(describeFailure(id, error), id);
  }
}
