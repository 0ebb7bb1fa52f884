import { existsSync } from "node:fs";
import { serve } from "../../../host/processes/workers/serve.js";
import { openSqlite, type Sqlite } from "../../../host/store/sqlite.js";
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

const databases = new Map<string, Sqlite>();

serve(async ({ file, operation, args }: IndexRequest) => {
  // The user may delete an index at any time.
  const db = (existsSync(file) && databases.get(file)) || (await openSqlite(file, MIGRATIONS));
  databases.set(file, db);
  return Reflect.apply(OPERATIONS[operation], undefined, [db, ...args]);
});
