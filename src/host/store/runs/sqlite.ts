import { join } from "node:path";
import { migrations } from "openworkflow/dist/sqlite/sqlite.js";
import type { Backend } from "openworkflow/internal";
import { BackendSqlite } from "openworkflow/sqlite";
import { openSqlite, type Sqlite } from "../sqlite.js";
import type { Waiters } from "../waiting.js";
import type { RunsDatabase, RunValue } from "./database.js";
import { runMigrations } from "./migrations.js";

const NAMESPACE = "local";

export async function openLocalRuns(home: string, waiters?: Waiters): Promise<RunsDatabase> {
  const db = await openSqlite(join(home, "runs.db"), runMigrations(migrations()).map(inSqlite), waiters);
  // What a finished run held unredacted must not linger in free pages.
  db.get("PRAGMA secure_delete = ON");
  // Its own way to connect needs node:sqlite, which Node 20 lacks.
  const backend: Backend = Reflect.construct(BackendSqlite, [asNodeSqlite(db), NAMESPACE]);
  return {
    namespace: NAMESPACE,
    engine: (work) => db.whenFree(() => work(backend)),
    query: (sql, ...values) => db.whenFree(() => db.all(inSqlite(sql), NAMESPACE, ...values)),
    async queryEach(sql, rows) {
      const statement = inSqlite(sql);
      await db.write(() => {
        for (const values of rows) db.run(statement, NAMESPACE, ...values);
      });
    },
    close: async () => db.close(),
  };
}

function inSqlite(sql: string): string {
  return sql.replaceAll("@", "").replace(/\$(\d)/g, "?$1");
}

/** As much of node:sqlite as OpenWorkflow uses, with each statement prepared once. */
function asNodeSqlite(db: Sqlite): object {
  return {
    exec: (sql: string) => db.run(sql),
    prepare: (sql: string) => ({
      run: (...values: RunValue[]) => ({ changes: db.run(sql, ...values) }),
      get: (...values: RunValue[]) => db.get(sql, ...values),
      all: (...values: RunValue[]) => db.all(sql, ...values),
    }),
  };
}
