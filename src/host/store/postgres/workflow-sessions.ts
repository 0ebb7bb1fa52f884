import type { WorkflowSessions } from "../workflow-sessions.js";
import { NOW, type Open } from "./sql.js";

const TABLE = "handloom_workflow_sessions";
const LOAD = `SELECT value FROM ${TABLE} WHERE workflow = $1 AND id = $2 AND expires_at > ${NOW}`;
/** Also for a session that has no row yet. */
const LOCK = `INSERT INTO ${TABLE} VALUES ($1, $2, '{}', 0) ON CONFLICT (workflow, id) DO UPDATE SET id = $2`;
const SAVE_SESSION = `UPDATE ${TABLE} SET value = $3, expires_at = ${NOW} + $4 WHERE workflow = $1 AND id = $2`;
/** A write adds one row at most and clears several. It waits for no lock, so that two cannot deadlock. */
const SWEEP = `DELETE FROM ${TABLE} WHERE (workflow, id) IN
  (SELECT workflow, id FROM ${TABLE} WHERE expires_at <= ${NOW} ORDER BY expires_at LIMIT 10 FOR UPDATE SKIP LOCKED)`;

export function createPostgresSessions(open: Open): WorkflowSessions {
  return {
    async load(workflow, id) {
      const [row] = await (await open()).read<{ value: string }>(LOAD, workflow, id);
      return row && JSON.parse(row.value);
    },
    update: async (workflow, id, changes, ttlMs) =>
      (await open()).transaction(async (query) => {
        await query(LOCK, workflow, id);
        const [row] = await query<{ value: string }>(LOAD, workflow, id);
        const value = JSON.stringify({ ...(row && JSON.parse(row.value)), ...changes });
        await query(SAVE_SESSION, workflow, id, value, Math.ceil(ttlMs));
        await query(SWEEP);
      }),
  };
}
