import type { Sqlite } from "./sqlite.js";

type Values = Record<string, unknown>;

/** What each caller of a workflow keeps between requests: one JSON object, until it expires. */
export interface WorkflowSessions {
  load(workflow: string, id: string): Promise<Values | undefined>;
  /** Lays `changes` over what is stored, so that requests which overlap keep each other's keys. */
  update(workflow: string, id: string, changes: Values, ttlMs: number): Promise<void>;
}

const SWEEP_EVERY_MS = 60_000;

export function createWorkflowSessions(open: () => Promise<Sqlite>): WorkflowSessions {
  const isSweepDue = sweepTimer();
  function read(db: Sqlite, workflow: string, id: string): Values | undefined {
    const sql = "SELECT value FROM workflow_sessions WHERE workflow = ? AND id = ? AND expires_at > ?";
    const row = db.get<{ value: string }>(sql, workflow, id, Date.now());
    return row && JSON.parse(row.value);
  }
  return {
    load: async (workflow, id) => read(await open(), workflow, id),
    async update(workflow, id, changes, ttlMs) {
      const db = await open();
      await db.write(() => {
        if (isSweepDue()) db.run("DELETE FROM workflow_sessions WHERE expires_at <= ?", Date.now());
        const value = JSON.stringify({ ...read(db, workflow, id), ...changes });
        db.run("INSERT OR REPLACE INTO workflow_sessions VALUES (?, ?, ?, ?)", workflow, id, value, Date.now() + ttlMs);
      });
    },
  };
}

/** The same, for sessions that must never reach the disk. */
export function createMemorySessions(): WorkflowSessions {
  const isSweepDue = sweepTimer();
  const rows = new Map<string, { value: string; expiresAt: number }>();
  function read(key: string): Values | undefined {
    const row = rows.get(key);
    return row && row.expiresAt > Date.now() ? JSON.parse(row.value) : undefined;
  }
  return {
    load: async (workflow, id) => read(JSON.stringify([workflow, id])),
    async update(workflow, id, changes, ttlMs) {
      if (isSweepDue()) for (const [key, row] of rows) if (row.expiresAt <= Date.now()) rows.delete(key);
      const key = JSON.stringify([workflow, id]);
      rows.set(key, { value: JSON.stringify({ ...read(key), ...changes }), expiresAt: Date.now() + ttlMs });
    },
  };
}

function sweepTimer(): () => boolean {
  let dueAt = 0;
  return () => {
    if (Date.now() < dueAt) return false;
    dueAt = Date.now() + SWEEP_EVERY_MS;
    return true;
  };
}
