// Takes a durable run as far as it goes in this process: to its end, to a question, or to the process's own end.

import { messageOf, SECOND } from "../../core/index.js";
import type { RunRecord } from "../../core/run.js";
import { textOf } from "../../expr/values.js";
import type { Host } from "../../host/host.js";
import type { Lease } from "../../host/store/runs/lease.js";
import type { WorkflowResult } from "../../workflow/engine/run.js";
import { type Failure, failureOf, Parked } from "../../workflow/index.js";
import { createCodec } from "./codec.js";
import { type DurableJournal, openJournal } from "./journal.js";
import { abridge, abridgeError, saveRecords } from "./record.js";
import { describeRun, showRun } from "./runs.js";

/** How long steps that are on their way get, once the process is told to stop. */
const GRACE_MS = 10 * SECOND;

/** How a run ended, whole and not redacted. */
export interface RunEnd {
  result?: WorkflowResult;
  /** What a client may be told of a run that has no result. */
  failure?: Failure & { resourceId?: string };
}

export interface RunOutcome extends RunEnd {
  run: RunRecord;
  /** The result or the failure as a person is shown it: whole, redacted, and with what hooks added. */
  shown?: string;
}

export type RunWork = (journal: DurableJournal, signal: AbortSignal) => Promise<WorkflowResult & { shown?: string }>;

export interface RunControls {
  /** Cancels the run. */
  signal?: AbortSignal;
  /** Leaves the run for another process, once the steps on their way have ended. */
  stopping?: AbortSignal;
}

export async function perform(host: Host, first: Lease, work: RunWork, controls: RunControls): Promise<RunOutcome> {
  const { queue } = await host.store.runs();
  let lease: Lease | undefined = first;
  while (lease) {
    const held: Lease = lease;
    const outcome = await tryOnce(host, held, work, controls)
      .catch((error) => (held.lost.aborted ? undefined : Promise.reject(error)))
      .finally(held.close);
    if (outcome && outcome !== "answered") return outcome;
    lease = outcome ? await queue.take(held.id) : undefined;
  }
  return { run: await showRun(host, first.id) };
}

/** Undefined where the run has not ended, and "answered" if an answer came while it was still at work. */
async function tryOnce(
  host: Host,
  lease: Lease,
  work: RunWork,
  { signal: cancel, stopping }: RunControls,
): Promise<RunOutcome | "answered" | undefined> {
  const { secrets } = host;
  const { queue } = await host.store.runs();
  const codec = createCodec(host.settings.env);
  const { signal, dispose } = cutOffSignal([lease.lost, cancel], stopping);
  let journal: DurableJournal | undefined;
  let [result, thrown]: [Awaited<ReturnType<RunWork>>?, unknown?] = [];
  try {
    journal = await openJournal(lease, { codec, secrets, signal, stopping });
    result = await work(journal, signal);
  } catch (error) {
    thrown = error;
  } finally {
    dispose();
  }

  lease.lost.throwIfAborted();
  const isCancelled = !result && cancel?.aborted;
  if (!result && !isCancelled && stopping?.aborted && (signal.aborted || thrown instanceof Parked))
    return void (await lease.park(0));
  if (!isCancelled && thrown instanceof Parked && journal)
    return (await lease.park(await journal.settleQuestions())) ? "answered" : undefined;

  secrets.refresh();
  const status = isCancelled ? "cancelled" : result?.success ? "done" : "failed";
  const reason = result ? textOf(result.data) : messageOf(thrown);
  const run: RunRecord = {
    ...describeRun(host, lease, status, await lease.history()),
    output: abridge(result?.data, secrets),
    error: status === "failed" ? abridgeError(reason, secrets) : undefined,
  };
  const shown = isCancelled ? undefined : secrets.redact(result?.shown ?? reason);
  const end: RunEnd = result
    ? { result: { ...result, shown: undefined } as WorkflowResult }
    : { failure: secrets.redactDeep(failureOf(thrown)) };
  // The record first: if the process ends between the two, the run is taken up again, and has nothing left to do.
  await lease.patiently(() => saveRecords(host, [run], true));
  if (isCancelled) await queue.cancel(lease.id);
  else await lease.end(status === "done", codec.encode(end));
  if (status === "done") await lease.patiently(() => queue.scrub(lease.id));
  return { run, shown, ...end };
}

/** Aborts with any of the causes, and some time after `stopping`. Unlike AbortSignal.any, it leaves nothing on them. */
function cutOffSignal(
  causes: (AbortSignal | undefined)[],
  stopping?: AbortSignal,
): { signal: AbortSignal; dispose(): void } {
  const controller = new AbortController();
  let timer: NodeJS.Timeout | undefined;
  const abort = (): void => controller.abort();
  const abortLater = (): void => {
    timer = setTimeout(abort, GRACE_MS);
  };
  const listeners = [...causes.map((cause) => [cause, abort] as const), [stopping, abortLater] as const];
  for (const [cause, listener] of listeners) {
    if (cause?.aborted) listener();
    cause?.addEventListener("abort", listener);
  }
  return {
    signal: controller.signal,
    dispose() {
      clearTimeout(timer);
      for (const [cause, listener] of listeners) cause?.removeEventListener("abort", listener);
    },
  };
}

/** How a durable run ended, for whoever asks later. */
export async function endOf(host: Host, id: string): Promise<RunEnd> {
  const stored = await (await host.store.runs()).queue.outputOf(id);
  return stored ? createCodec(host.settings.env).decode(stored) : {};
}
