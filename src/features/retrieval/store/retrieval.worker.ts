import { renameSync, rmSync, statSync } from "node:fs";
import { basename, dirname } from "node:path";
import { serve } from "../../../host/processes/workers/serve.js";
import { isDamaged, openSqlite, type Sqlite } from "../../../host/store/sqlite.js";
import { COLLECTIONS, describeDamage } from "./damage.js";
import { MIGRATIONS } from "./migrations.js";
import * as queries from "./queries.js";
import * as sources from "./sources.js";
import { countPending, model, pending, save, stillPending } from "./vectors.js";

/** Each writes in one transaction, so the worker may be killed at any moment. */
const OPERATIONS = { ...sources, ...queries, model, pending, countPending, stillPending, save };

export type Operations = typeof OPERATIONS;

export interface IndexRequest {
  file: string;
  operation: keyof Operations;
  args: unknown[];
}

const databases = new Map<string, { db: Sqlite; identity?: number }>();
const identityOf = (file: string): number | undefined => statSync(file, { throwIfNoEntry: false })?.ino;

async function open(file: string): Promise<Sqlite> {
  const known = databases.get(file);
  // The user may delete an index at any time, and another process may replace it.
  if (known && known.identity === identityOf(file)) return known.db;
  const db = await openSqlite(file, MIGRATIONS);
  databases.set(file, { db, identity: identityOf(file) });
  return db;
}

serve(async ({ file, operation, args }: IndexRequest) => {
  const identity = identityOf(file);
  try {
    return Reflect.apply(OPERATIONS[operation], undefined, [await open(file), ...args]);
  } catch (error) {
    if (!isDamaged(error)) throw error;
    databases.get(file)?.db.close();
    databases.delete(file);
    if (identity === identityOf(file)) {
      if (basename(dirname(file)) === COLLECTIONS) renameSync(file, `${file}.damaged`);
      for (const ending of ["", "-wal", "-shm"]) rmSync(file + ending, { force: true });
    }
    throw new Error(describeDamage(file));
  }
});
