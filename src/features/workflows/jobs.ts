// Workflows as durable runs.

import type { Asker, Emit, PipelineOptions, Tool } from "../../core/index.js";
import { PermissionError, ToolError } from "../../core/index.js";
import { textOf } from "../../expr/values.js";
import { withHeldUploads } from "../../host/net/server-body.js";
import type { WorkflowSessions } from "../../host/store/workflow-sessions.js";
import { tempFolderOf } from "../../settings/settings.js";
import type { WorkflowResult } from "../../workflow/engine/run.js";
import { Parked } from "../../workflow/index.js";
import type { FeatureContext } from "../feature.js";
import {
  jobFor,
  newRun,
  perform,
  type RunFacts,
  type RunJob,
  type RunOutcome,
  type RunWork,
  turnFactsFor,
} from "../runs/index.js";
import { chooseTool } from "./choose.js";
import type { CatalogTool, WorkflowTask } from "./task.js";
import { loadWorkflows } from "./tools.js";

/** A request is checked by the workflow's own validations, its result is not for a model, and no turn will be undone. */
export const NOT_FOR_A_REQUEST: PipelineOptions["skip"] = ["repair", "validate", "checkpoint", "redact", "cap"];

export interface WorkParts {
  emit?: Emit;
  /** Answers the gate's questions. Without it, they park the run. */
  ask?: Asker;
  /** The job's workflow, where this process has it loaded. */
  tool?: CatalogTool;
  /** Where its session is kept, if not in the store. */
  sessions?: WorkflowSessions;
}

/** A job's work is one call of its workflow's tool, through the pipeline. */
export function workflowWork(context: FeatureContext, job: RunJob<WorkflowTask>, parts: WorkParts): RunWork {
  const { host, dispatcher } = context;
  const { args, request, uploads = [], session: stored } = job.task;

  return async (journal, signal) => {
    const base = parts.tool ?? (await toolFor(job.task, context));
    const session = stored && { id: stored.id, values: new Map(Object.entries(stored.values)) };
    let [result, thrown]: [WorkflowResult?, unknown?] = [];
    const keep = (error: unknown): never => {
      thrown = error;
      throw error;
    };
    const run: Tool["run"] = async (given, call) => {
      result = await withHeldUploads(uploads, tempFolderOf(host.settings.env), journal.id, (files) =>
        base.start(given, call, { journal, session, request: request && { ...request, uploads: files } }),
      ).catch(keep);
      return { ok: result.success, text: textOf(result.data) };
    };
    const ask: Asker = parts.ask ?? (async (...question) => Promise.resolve(journal.ask(...question)).catch(keep));
    const [tool, facts] = [
      { ...base, run, annotations: { waits: true, unwatched: base.isUnwatched } },
      { ...turnFactsFor(job), signal, ask, emit: parts.emit },
    ];
    const title = base.name;

    const { text, details } = request
      ? await dispatcher.call(
          { id: journal.id, name: title, arguments: { ...request.query, ...request.body } },
          context.beginTurn({ ...facts, title, session: `runs of ${base.definition.file}` }),
          { tool, skip: NOT_FOR_A_REQUEST },
        )
      : await context.call(title, args, { ...facts, tool, skip: ["cap"] });
    if (stored && session && !(thrown instanceof Parked)) {
      const changes = Object.fromEntries([...session.values].filter(([key, value]) => stored.values[key] !== value));
      if (session.values.size > 0)
        await (parts.sessions ?? host.store.workflowSessions).update(stored.owner, stored.id, changes, stored.ttlMs);
    }
    refuseIfPutBack(details);
    if (result) return Object.assign({ shown: text }, result);
    throw (
      thrown ?? (details.denied ? new PermissionError(text.replace(/^permission denied: /, "")) : new ToolError(text))
    );
  };
}

export function refuseIfPutBack({ put_back }: { put_back?: string[] }): void {
  if (put_back)
    throw new PermissionError(`git would run a program outside the sandbox, so ${put_back.join(", ")} was put back.`);
}

/** Starts a durable run that this process does itself. */
export async function runDurably(
  context: FeatureContext,
  tool: CatalogTool,
  given: Pick<WorkflowTask, "args" | "request">,
  { origin, signal, ...parts }: Pick<RunFacts, "origin"> & Pick<WorkParts, "emit" | "ask"> & { signal?: AbortSignal },
): Promise<RunOutcome> {
  const { host } = context;
  const job = jobFor<WorkflowTask>(context, { name: tool.name, snapshot: tool.snapshot(), ...given }, true);
  const run = newRun(host, job, { workflow: tool.definition.name, origin }, given.args ?? given.request?.body);
  const lease = await (await host.store.runs()).queue.start(run);
  return perform(host, lease, workflowWork(context, job, { ...parts, tool }), { signal });
}

async function toolFor({ snapshot, name }: WorkflowTask, context: FeatureContext): Promise<CatalogTool> {
  const tool = chooseTool(await loadWorkflows(snapshot, context), undefined, context);
  return { ...tool, name: name ?? tool.name };
}
