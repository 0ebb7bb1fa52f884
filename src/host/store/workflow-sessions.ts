import type { Sqlite } from "./sqlite.js";

/** What each caller of a workflow keeps between requests: one JSON object, until it expires. */
export interface WorkflowSessions {
  load(workflow: string, id: string): Promise<Record<string, unknown> | undefined>;
  save(workflow: string, id: string, value: Record<string, unknown>, expiresAt: number): Promise<void>;
}

export function createWorkflowSessions(open: () => Promise<Sqlite>): WorkflowSessions {
  return {
    async load(workflow, id) {
      const sql = "SELECT value FROM workflow_sessions WHERE workflow = ? AND id = ? AND expires_at > ?";
      const row = (await open()).get<{ value: string }>(sql, workflow, id, Date.now());
      return row && JSON.parse(row.value);
    },
    async save(workflow, id, value, expiresAt) {
      const sql = "INSERT OR REPLACE INTO workflow_sessions VALUES (?, ?, ?, ?)";
      (await open()).run(sql, workflow, id, JSON.stringify(value), expiresAt);
    },
  };
}
