// A call of a workflow's tool, by a model or by a program: it leaves a record, and is durable if it may have to wait.

import { randomUUID } from "node:crypto";
import { type Arguments, type Call, messageOf, type ToolOutput } from "../../core/index.js";
import { textOf } from "../../expr/values.js";
import type { WorkflowResult } from "../../workflow/engine/run.js";
import type { Journal } from "../../workflow/journal.js";
import type { FeatureContext } from "../feature.js";
import { describeWait, jobFor, newRun, perform, type Recording, type RunSummary, recorderOf } from "../runs/index.js";
import type { CatalogTool, WorkflowTask } from "./task.js";

export async function callRecorded(
  tool: CatalogTool,
  args: Arguments,
  call: Call,
  context: FeatureContext,
): Promise<ToolOutput> {
  const { host } = context;
  const facts = { workflow: tool.definition.name, origin: "tool" } as const;
  const start = (journal: Journal, signal = call.signal): Promise<WorkflowResult> =>
    tool.start(args, signal === call.signal ? call : { ...call, signal }, { journal });

  if (!tool.mayWait) {
    const recording = recorderOf(host, context.warn).begin(randomUUID(), facts, args);
    const log = ({ id, status, error }: RunSummary): void => host.log("run", { id, ...facts, status, error });
    return outputOf(await record(recording, () => start(recording.journal), call.signal, log), call);
  }

  const task: WorkflowTask = { name: tool.name, snapshot: tool.snapshot(), args };
  const job = jobFor(context, task, call.turn.isDirect === true);
  const lease = await (await host.store.runs()).queue.start(newRun(host, job, facts, args));
  const { run, result } = await perform(host, lease, start, { signal: call.signal });
  host.log("run", { id: run.id, ...facts, status: run.status, error: run.error });
  if (result) return outputOf(result, call);
  const text =
    run.status === "waiting" ? `${describeWait(run)} Only the user can.` : (run.error ?? `The run is ${run.status}.`);
  return { ok: false, text, details: { run: run.id, status: run.status } };
}

/** A program gets the result as data too. */
function outputOf({ data, success }: WorkflowResult, { turn }: Call): ToolOutput {
  return { ok: success, text: textOf(data), isData: true, details: turn.model ? {} : { value: plainData(data) } };
}

/** Only what JSON has. An integer that a double would round becomes its digits. */
export function plainData(data: unknown): unknown {
  return JSON.parse(JSON.stringify(data ?? null));
}

/** Does a run that lives in memory, and ends its record whichever way it goes. */
export async function record(
  recording: Recording,
  work: () => Promise<WorkflowResult>,
  signal: AbortSignal,
  log: (run: RunSummary) => void,
): Promise<WorkflowResult> {
  try {
    const result = await work();
    const { data: output, success } = result;
    log(success ? recording.end("done", { output }) : recording.end("failed", { output, error: textOf(output) }));
    return result;
  } catch (error) {
    log(signal.aborted ? recording.end("cancelled", {}) : recording.end("failed", { error: messageOf(error) }));
    throw error;
  }
}
