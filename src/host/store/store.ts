import { join } from "node:path";
import { lazy } from "../../core/lazy.js";
import { createKv, type Kv } from "./kv.js";
import { createMemory, type Memory } from "./memory.js";
import { createRecords, type Records } from "./records.js";
import { createSessions, type Sessions } from "./sessions.js";
import { openSqlite } from "./sqlite.js";
import { createTranscripts, type Transcripts } from "./transcripts.js";
import { createWorkflowSessions, type WorkflowSessions } from "./workflow-sessions.js";

/** Everything that outlives a process. It opens on first use, and a resolved write survives `kill -9`. */
export interface Store {
  sessions: Sessions;
  transcripts: Transcripts;
  workflowSessions: WorkflowSessions;
  memory(project: string): Memory;
  kv(agent: string): Kv;
  records<Value>(kind: "ledger" | "plan" | "grant" | "preference" | "reminder"): Records<Value>;
  close(): Promise<void>;
}

export function createStore(home: string): Store {
  const open = lazy(() => openSqlite(join(home, "handloom.db")));
  return {
    sessions: createSessions(open),
    transcripts: createTranscripts(open),
    workflowSessions: createWorkflowSessions(open),
    memory: (project) => createMemory(open, project),
    kv: (agent) => createKv(open, agent),
    records: (kind) => createRecords(open, kind),
    async close() {
      const db = await open.made?.catch(() => undefined);
      open.made = undefined;
      db?.close();
    },
  };
}
