// Goes on with a stored run, in a runtime of its own that has the folder and the flags that the run began with.

import { setTimeout as sleep } from "node:timers/promises";
import { type Asker, type Emit, HandloomError, info } from "../core/index.js";
import {
  createCodec,
  endOf,
  modeFor,
  optionsFor,
  perform,
  RunConflict,
  type RunControls,
  type RunJob,
  type RunOutcome,
  type RunWork,
  showRun,
} from "../features/runs/index.js";
import type { PromptTask } from "../features/schedules/index.js";
import { type WorkflowTask, workflowWork } from "../features/workflows/index.js";
import type { Lease } from "../host/store/runs/lease.js";
import { openRuntime, type Runtime } from "./runtime.js";
import { openSession } from "./session.js";

const FOLLOW_MS = 200;
const GO_ON =
  "This task was cut off, or waited for the user's answer. Go on with it. Make the call that was cancelled again exactly as it was, and repeat nothing that finished.";

export interface JobControls extends RunControls {
  emit?: Emit;
}

/** `base` gives the store, the environment, and the model for a run that names none. */
export async function performJob(base: Runtime, lease: Lease, { emit, ...controls }: JobControls): Promise<RunOutcome> {
  const { store, settings } = base.host;
  let job: RunJob<WorkflowTask | PromptTask>;
  let runtime: Runtime;
  try {
    job = createCodec(settings.env).decode(lease.job);
    const { backend, model, baseUrl, tools, extensions } = base.options;
    const own = optionsFor(job, base.host);
    const usual = !own.model && !own.backend && !own.baseUrl && { backend, model, baseUrl };
    runtime = await openRuntime({ ...own, ...usual, tools, extensions });
  } catch (error) {
    return perform(base.host, lease, () => Promise.reject(error), controls);
  }
  try {
    runtime.setMode(modeFor(job, runtime.host));
    const { task } = job;
    const work = "prompt" in task ? promptWork(runtime, task, emit) : workflowWork(runtime, { ...job, task }, { emit });
    return await perform({ ...runtime.host, store }, lease, work, controls);
  } finally {
    await runtime.close();
  }
}

/** Goes on with a run that no process has. One that failed or was cancelled does its unfinished steps again. */
export async function resumeRun(base: Runtime, idStart: string, controls: JobControls): Promise<RunOutcome> {
  const { id, status } = await showRun(base.host, idStart);
  const lease = await (await base.host.store.runs()).queue.take(id, { evenIfEnded: true });
  if (lease) return performJob(base, lease, controls);
  const reasons: Record<string, string> = { done: "It is done.", running: "A process is at work on it." };
  throw new RunConflict(`Run ${id} cannot be resumed. ${reasons[status] ?? "It was not a durable run."}`);
}

/** Goes on with a run that was just answered. If a worker or its server is quicker, it waits for how that ends. */
export async function followRun(base: Runtime, id: string, controls: JobControls): Promise<RunOutcome> {
  const { queue } = await base.host.store.runs();
  for (let looks = 0; ; looks++) {
    const run = await showRun(base.host, id);
    const lease = run.status === "interrupted" && !controls.stopping?.aborted && (await queue.take(id));
    if (lease) return performJob(base, lease, controls);
    const isAtWork = run.status === "running" || run.status === "interrupted";
    if (!isAtWork || controls.signal?.aborted || controls.stopping?.aborted)
      return { run, ...(await endOf(base.host, id)) };
    if (looks === 0) controls.emit?.(info("Another process goes on with the run."));
    await sleep(FOLLOW_MS);
  }
}

/** The session has the run's id, and is what a resumed run goes on from. */
function promptWork(runtime: Runtime, { prompt }: PromptTask, emit?: Emit): RunWork {
  return async (journal, signal) => {
    const { output } = await journal.step("turn", prompt, async () => {
      await runtime.start(emit);
      const session = await openSession(runtime, { id: journal.id });
      const hasHistory = session.conversation.messages().length > 0;
      if (!hasHistory && journal.durable?.hasBegun("turn") && runtime.host.store.sharedAt)
        throw new HandloomError("The run's session is on the machine where it began. Resume it there.");
      const parking = new AbortController();
      const ask: Asker = async (...question) =>
        Promise.resolve(journal.ask(...question)).catch((error) => void parking.abort(error));
      const cutOff = AbortSignal.any([signal, parking.signal]);
      for await (const event of session.run(hasHistory ? GO_ON : prompt, { signal: cutOff, ask })) {
        emit?.(event);
        if (event.type !== "turn_end") continue;
        cutOff.throwIfAborted();
        if (event.stop_reason !== "done")
          throw new HandloomError(event.error ?? `The turn stopped: ${event.stop_reason}.`);
        return {
          output: event.answer,
          handled: event.denied ? `${event.denied} of its calls were denied.` : undefined,
        };
      }
      throw new HandloomError("The turn did not finish.");
    });
    return { success: true, data: output };
  };
}
