// One process's hold on a run. OpenWorkflow refuses the writes of any but the newest owner.

import { setTimeout as sleep } from "node:timers/promises";
import type { Backend, StepAttempt } from "openworkflow/internal";
import { HandloomError, MINUTE, SECOND, StoreError } from "../../../core/index.js";
import { isRefusal, type RunsDatabase } from "./database.js";

export const LEASE_MS = 30 * SECOND;
const CHECK_MS = SECOND;
const RENEW_MS = 10 * SECOND;
/** A step's end is worth keeping, so its write waits this long for a database that is away. */
const OUTAGE_MS = 5 * MINUTE;
const ONE_ATTEMPT = {
  initialInterval: "1s",
  backoffCoefficient: 1,
  maximumInterval: "1s",
  maximumAttempts: 1,
} as const;

/** One try of a step, or a question. Its texts are the caller's own. */
export interface StoredStep {
  id: string;
  key: string;
  state: "open" | "done" | "failed";
  input: string;
  /** The output, or what is known of the failure. A question that nobody answered in time has none. */
  output?: string;
  /** Set on a question: when it ends. */
  until?: number;
  startedAt: number;
  endedAt?: number;
}

export interface Lease {
  id: string;
  job: string;
  label: string;
  /** Aborts when the run is cancelled, another process has it, or the database stays away. */
  lost: AbortSignal;
  /** With each question closed that has an answer, or is past its time. */
  history(): Promise<StoredStep[]>;
  /** With `until`, the step is a question. */
  begin(key: string, input: string, until?: number): Promise<StoredStep>;
  finish(step: string, output: string): Promise<void>;
  fail(step: string, output: string): Promise<void>;
  /** Lets go until then, or until a question is answered. True if one already is. */
  park(until: number): Promise<boolean>;
  end(isDone: boolean, output: string): Promise<void>;
  /** Tries a write that can be made twice again, while the database is away. */
  patiently<T>(work: () => Promise<T>): Promise<T>;
  /** Stops renewing the lease. */
  close(): void;
}

export function signalOf(run: string, key: string): string {
  return `${run} ${key}`;
}

export async function stepsOf(engine: RunsDatabase["engine"], workflowRunId: string): Promise<StoredStep[]> {
  const steps: StoredStep[] = [];
  for (let after: string | null | undefined; after !== null; ) {
    const cursor = after;
    const page: Awaited<ReturnType<Backend["listStepAttempts"]>> = await engine((backend) =>
      backend.listStepAttempts({ workflowRunId, after: cursor, limit: 2000 }),
    );
    steps.push(...page.data.map(stepOf));
    after = page.pagination.next;
  }
  return steps;
}

function stepOf({
  id,
  stepName,
  status,
  config,
  context,
  output,
  error,
  createdAt,
  finishedAt,
}: StepAttempt): StoredStep {
  return {
    id,
    key: stepName,
    state: status === "running" ? "open" : status === "failed" ? "failed" : "done",
    input: String(config),
    output: ((output ?? (error as { message?: string } | null)?.message) as string | null) ?? undefined,
    until: context?.kind === "signal-wait" ? Date.parse(context.timeoutAt) : undefined,
    startedAt: createdAt.getTime(),
    endedAt: finishedAt?.getTime(),
  };
}

export function holdLease(db: RunsDatabase, workerId: string, run: Pick<Lease, "id" | "job" | "label">): Lease {
  const owned = { workflowRunId: run.id, workerId };
  const loss = new AbortController();
  const lose = (): void => loss.abort(new HandloomError("The run was cancelled, or another process has taken it."));

  const persist: RunsDatabase["engine"] = (work) => patiently(() => db.engine(work));

  async function patiently<T>(work: () => Promise<T>): Promise<T> {
    for (const began = Date.now(); ; ) {
      loss.signal.throwIfAborted();
      try {
        return await work();
      } catch (error) {
        if (isRefusal(error)) lose();
        else if (!(error instanceof StoreError) || Date.now() - began > OUTAGE_MS) loss.abort(error);
        else await sleep(SECOND / 4);
      }
    }
  }

  let renewedAt = Date.now();
  async function beat(): Promise<void> {
    const mine = "SELECT 1 FROM @workflow_runs WHERE namespace_id = $1 AND id = $2 AND worker_id = $3";
    if ((await db.query(mine, run.id, workerId)).length === 0) return lose();
    if (Date.now() - renewedAt < RENEW_MS) return;
    await db.engine((backend) => backend.extendWorkflowRunLease({ ...owned, leaseDurationMs: LEASE_MS }));
    renewedAt = Date.now();
  }
  const timer = setInterval(() => beat().catch(() => {}), CHECK_MS);
  const close = (): void => clearInterval(timer);

  async function settle(step: StoredStep): Promise<StoredStep> {
    if (step.state !== "open" || step.until === undefined) return step;
    const answer = await persist((backend) => backend.getSignalDelivery({ stepAttemptId: step.id }));
    if (answer === undefined && step.until > Date.now()) return step;
    const closed = { ...owned, stepAttemptId: step.id, output: answer ?? null };
    return stepOf(await persist((backend) => backend.completeStepAttempt(closed)));
  }

  return {
    ...run,
    lost: loss.signal,
    close,
    patiently,
    history: async () => Promise.all((await stepsOf(persist, run.id)).map(settle)),
    async begin(stepName, config, until) {
      const timeoutAt = until && new Date(until).toISOString();
      const context = timeoutAt
        ? ({ kind: "signal-wait", signal: signalOf(run.id, stepName), timeoutAt } as const)
        : null;
      const kind = context?.kind ?? "function";
      return stepOf(
        await persist((backend) => backend.createStepAttempt({ ...owned, stepName, kind, config, context })),
      );
    },
    async finish(stepAttemptId, output) {
      await persist((backend) => backend.completeStepAttempt({ ...owned, stepAttemptId, output }));
    },
    async fail(stepAttemptId, message) {
      await persist((backend) => backend.failStepAttempt({ ...owned, stepAttemptId, error: { message } }));
    },
    async park(until) {
      const { availableAt } = await persist((backend) =>
        backend.sleepWorkflowRun({ ...owned, availableAt: new Date(until) }),
      );
      close();
      return Number(availableAt) < until;
    },
    async end(isDone, output) {
      const failure = { ...owned, error: { message: output }, retryPolicy: ONE_ATTEMPT, attempts: 1, deadlineAt: null };
      await persist((backend) =>
        isDone ? backend.completeWorkflowRun({ ...owned, output }) : backend.failWorkflowRun(failure),
      );
      close();
    },
  };
}
