// Durable runs, kept by OpenWorkflow: its queue, leases, steps and signals. Its own worker is not used, since that
// stops a run at 1,000 steps and cannot take a chosen one.

import type { WorkflowRun } from "openworkflow/internal";
import { isRefusal, type RunsDatabase } from "./database.js";
import { holdLease, LEASE_MS, type Lease, type StoredStep, signalOf, stepsOf } from "./lease.js";
import { hasDied, newOwner } from "./owner.js";

export interface NewRun {
  workflow: string;
  /** All that is needed to do it. */
  job: string;
  /** What a list shows of it. */
  label: string;
  /** Runs that belong together, such as those of a schedule. */
  group?: string;
  /** A second run with this key is the first. */
  key?: string;
}

export interface QueuedRun {
  id: string;
  state: "queued" | "running" | "waiting" | "interrupted";
  label: string;
  key: string | null;
}

export interface RunQueue {
  /** Gives its id. Any worker may take it. */
  add(run: NewRun): Promise<string>;
  /** Adds a run that this process does itself. */
  start(run: NewRun): Promise<Lease>;
  /** Takes the run that has been due longest. */
  next(): Promise<Lease | undefined>;
  /** Takes a run that no live process has, unless it is done. A failed or cancelled one only with `evenIfEnded`. */
  take(id: string, options?: { evenIfEnded?: boolean }): Promise<Lease | undefined>;
  /** Newest first. `due` leaves out those that wait, and puts the oldest first. */
  unfinished(filter?: { group?: string; idStart?: string; due?: boolean; limit?: number }): Promise<QueuedRun[]>;
  /** How many of a group no process has taken yet. */
  countQueued(group: string): Promise<number>;
  steps(id: string): Promise<StoredStep[]>;
  /** What its owner ended it with. */
  outputOf(id: string): Promise<string | undefined>;
  /** False if that question is not open. */
  answer(id: string, key: string, answer: string): Promise<boolean>;
  /** False if it has ended. */
  cancel(id: string): Promise<boolean>;
  /** Drops what was only needed to resume a run that is done. */
  scrub(id: string): Promise<void>;
  /** Drops these runs, if they have ended. */
  remove(ids: string[]): Promise<void>;
}

interface Row {
  id: string;
  status: string;
  worker_id: string | null;
  available_at: string | Date;
  label: string;
  idempotency_key: string | null;
}

const RUNS = "@workflow_runs WHERE namespace_id = $1";
const OPEN = "status IN ('pending', 'running')";

export function createRunQueue(db: RunsDatabase): RunQueue {
  const { engine, query } = db;
  const hold = (owner: string, { id, input, config }: WorkflowRun): Lease =>
    holdLease(db, owner, { id, job: String(input), label: String(config) });
  const unlessRefused = <T>(work: Promise<T>): Promise<T | undefined> =>
    work.catch((error) => (isRefusal(error) ? undefined : Promise.reject(error)));

  async function add({ workflow, job, label, group, key }: NewRun, availableAt: Date | null = null): Promise<string> {
    const none = { context: null, parentStepAttemptNamespaceId: null, parentStepAttemptId: null, deadlineAt: null };
    const run = { workflowName: workflow, version: group ?? null, idempotencyKey: key ?? null, availableAt };
    return (await engine((backend) => backend.createWorkflowRun({ ...none, ...run, config: label, input: job }))).id;
  }

  async function releaseDead(): Promise<void> {
    const owned = await query<Row>(
      `SELECT id, worker_id FROM ${RUNS} AND status = 'running' AND worker_id IS NOT NULL`,
    );
    for (const { id, worker_id } of owned.filter(({ worker_id }) => hasDied(String(worker_id)))) {
      const release = { workflowRunId: id, workerId: String(worker_id), availableAt: new Date(0) };
      await unlessRefused(engine((backend) => backend.sleepWorkflowRun(release)));
    }
  }

  /** OpenWorkflow's claim, for one run. */
  async function claim(id: string, evenIfEnded = false): Promise<Lease | undefined> {
    const [workerId, now] = [newOwner(), Date.now()];
    const claimed = await query(
      `UPDATE @workflow_runs SET status = 'running', worker_id = $3, available_at = $4, attempts = attempts + 1,
        finished_at = NULL, error = NULL
      WHERE namespace_id = $1 AND id = $2 AND ${evenIfEnded ? "status <> 'completed'" : OPEN}
        AND (worker_id IS NULL OR available_at <= $5) RETURNING id`,
      ...[id, workerId, new Date(now + LEASE_MS).toISOString(), new Date(now).toISOString()],
    );
    if (claimed.length === 0) return undefined;
    // This also puts the lease on the database's clock.
    const lease = { workflowRunId: id, workerId, leaseDurationMs: LEASE_MS };
    const run = await unlessRefused(engine((backend) => backend.extendWorkflowRunLease(lease)));
    return run && hold(workerId, run);
  }

  return {
    add: (run) => add(run),
    async start(run) {
      const lease = await claim(await add(run, new Date(Date.now() + LEASE_MS)));
      if (!lease) throw new Error("The run was taken before it began.");
      return lease;
    },
    async next() {
      await releaseDead();
      const workerId = newOwner();
      const run = await engine((backend) => backend.claimWorkflowRun({ workerId, leaseDurationMs: LEASE_MS }));
      return run ? hold(workerId, run) : undefined;
    },
    async take(id, { evenIfEnded } = {}) {
      await releaseDead();
      return claim(id, evenIfEnded);
    },
    async unfinished({ group = "", idStart = "", due, limit = 1000 } = {}) {
      if (due) await releaseDead();
      const order = `ORDER BY created_at ${due ? "ASC" : "DESC"} LIMIT $5`;
      // SQLite must read the index of status and age. Asked for both statuses at once, it goes through every run that
      // has ended, and without the COALESCE it sorts the whole queue.
      const having = (status: string): string => `SELECT * FROM (
        SELECT id, status, worker_id, available_at, created_at, idempotency_key, CAST(config AS TEXT) AS label
        FROM ${RUNS} AND status = '${status}' AND ($2 = '' OR version = $2) AND id LIKE $3
          AND COALESCE(available_at, NULL) <= $4 ${order}) AS ${status}`;
      const rows = await query<Row>(
        `${having("running")} UNION ALL ${having("pending")} ${order}`,
        ...[group, `${idStart}%`, due ? new Date().toISOString() : "9999-01-01T00:00:00Z", limit],
      );
      return rows.map((row) => ({
        id: row.id,
        state: stateOf(row),
        label: JSON.parse(row.label),
        key: row.idempotency_key,
      }));
    },
    async countQueued(group) {
      const [row] = await query<{ n: number }>(
        `SELECT COUNT(*) AS n FROM ${RUNS} AND status = 'pending' AND version = $2`,
        group,
      );
      return row?.n ?? 0;
    },
    steps: (id) => stepsOf(engine, id),
    async outputOf(workflowRunId) {
      const run = await engine((backend) => backend.getWorkflowRun({ workflowRunId }));
      return ((run?.output ?? run?.error?.message) as string | null) ?? undefined;
    },
    async answer(id, key, data) {
      const sent = await engine((backend) =>
        backend.sendSignal({ signal: signalOf(id, key), data, idempotencyKey: null }),
      );
      return sent.workflowRunIds.length > 0;
    },
    cancel: async (workflowRunId) =>
      Boolean(await unlessRefused(engine((backend) => backend.cancelWorkflowRun({ workflowRunId })))),
    async scrub(id) {
      await query("DELETE FROM @step_attempts WHERE namespace_id = $1 AND workflow_run_id = $2", id);
      await query("UPDATE @workflow_runs SET input = NULL WHERE namespace_id = $1 AND id = $2", id);
    },
    async remove(ids) {
      if (ids.length === 0) return;
      await db.queryEach(
        `DELETE FROM ${RUNS} AND id = $2 AND NOT ${OPEN}`,
        ids.map((id) => [id]),
      );
      await query(
        `DELETE FROM @workflow_signals WHERE namespace_id = $1 AND workflow_run_id NOT IN (SELECT id FROM ${RUNS})`,
      );
    },
  };
}

function stateOf({ status, worker_id: owner, available_at }: Row): QueuedRun["state"] {
  if (status === "pending") return "queued";
  const isDue = new Date(available_at).getTime() <= Date.now();
  if (isDue || (owner && hasDied(owner))) return "interrupted";
  return owner ? "running" : "waiting";
}
