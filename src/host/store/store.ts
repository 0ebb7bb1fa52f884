import { join } from "node:path";
import { lazy } from "../../core/index.js";
import { parseStoreUrl } from "../../settings/store.js";
import { createKv, type Kv } from "./kv.js";
import { createMemory, type Memory } from "./memory.js";
import { MIGRATIONS } from "./migrations.js";
import { addressOf } from "./postgres/address.js";
import { createPostgresKv } from "./postgres/kv.js";
import { createPostgresMemory } from "./postgres/memory.js";
import { createPostgresSessions } from "./postgres/workflow-sessions.js";
import type { RunStore } from "./runs/open.js";
import { createSessions, type Sessions } from "./sessions.js";
import { change, openSqlite, type Sqlite } from "./sqlite.js";
import { createTranscripts, type Transcripts } from "./transcripts.js";
import type { Waiters } from "./waiting.js";
import { createWorkflowSessions, type WorkflowSessions } from "./workflow-sessions.js";

/** Everything that outlives a process. It opens on first use, and a resolved write survives `kill -9`. */
export interface Store {
  /** The database that holds memory, KV, runs and workflow sessions for several machines, if there is one. Safe to show. */
  sharedAt?: string;
  sessions: Sessions;
  transcripts: Transcripts;
  workflowSessions: WorkflowSessions;
  /** Runs, their records and schedules. */
  runs(): Promise<RunStore>;
  memory(project: string): Memory;
  kv(agent: string): Kv;
  records<Value>(kind: "ledger" | "plan" | "grant" | "host" | "preference" | "reminder" | "session"): Records<Value>;
  close(): Promise<void>;
}

/** Small JSON values of one kind, each under a scope (a session, a workspace) and a key. */
export interface Records<Value> {
  get(scope: string, key: string): Promise<Value | undefined>;
  set(scope: string, key: string, value: Value): Promise<void>;
  delete(scope: string, key: string): Promise<void>;
  values(scope: string): Promise<Value[]>;
}

/** `project` is asked for only with a shared database. */
export function createStore(home: string, sharedUrl = "", project = (): string => "", waiters?: Waiters): Store {
  const url = parseStoreUrl(sharedUrl);
  const local = createLocalStore(home, waiters, async () =>
    (await import("./runs/open.js")).openRunStore(home, url && { url, project: project() }, waiters),
  );
  if (!url) return local;
  const open = lazy(async () => (await import("./postgres/database.js")).createPostgres(url, { waiters }));
  return {
    ...local,
    sharedAt: addressOf(url),
    workflowSessions: createPostgresSessions(open),
    memory: (project) => createPostgresMemory(open, project),
    kv: (agent) => createPostgresKv(open, agent),
    async close() {
      const db = open.made;
      open.made = undefined;
      await Promise.all([local.close(), (await db)?.close()]);
    },
  };
}

/** A failure is not kept, since a full disk may have room by the next call. */
function opener<T extends { close(): unknown }>(make: () => Promise<T>): [() => Promise<T>, () => Promise<void>] {
  const open = lazy(() =>
    make().catch((error) => {
      open.made = undefined;
      throw error;
    }),
  );
  async function close(): Promise<void> {
    const opened = await open.made?.catch(() => undefined);
    open.made = undefined;
    await opened?.close();
  }
  return [open, close];
}

function createLocalStore(home: string, waiters: Waiters | undefined, openRuns: Store["runs"]): Store {
  const [open, close] = opener(() => openSqlite(join(home, "handloom.db"), MIGRATIONS, waiters));
  const [runs, closeRuns] = opener(openRuns);
  return {
    runs,
    sessions: createSessions(open),
    transcripts: createTranscripts(open),
    workflowSessions: createWorkflowSessions(open),
    memory: (project) => createMemory(open, project),
    kv: (agent) => createKv(open, agent),
    records: (kind) => createRecords(open, kind),
    close: async () => void (await Promise.all([close(), closeRuns()])),
  };
}

function createRecords<Value>(open: () => Promise<Sqlite>, kind: string): Records<Value> {
  const select = "SELECT value FROM records WHERE kind = ? AND scope = ?";
  return {
    async get(scope, key) {
      const row = (await open()).get<{ value: string }>(`${select} AND key = ?`, kind, scope, key);
      return row && JSON.parse(row.value);
    },
    async set(scope, key, value) {
      await change(open, "INSERT OR REPLACE INTO records VALUES (?, ?, ?, ?)", kind, scope, key, JSON.stringify(value));
    },
    async delete(scope, key) {
      await change(open, "DELETE FROM records WHERE kind = ? AND scope = ? AND key = ?", kind, scope, key);
    },
    values: async (scope) =>
      (await open()).all<{ value: string }>(select, kind, scope).map(({ value }) => JSON.parse(value)),
  };
}
