import { existsSync } from "node:fs";
import { openSqlite, type Sqlite } from "../../../host/store/sqlite.js";
import { serve } from "../../workers/serve.js";
import { byMeaning, byWords } from "./queries.js";
import { MIGRATIONS } from "./schema.js";
import { clear, compare, count, forget, problems, put } from "./sources.js";
import { countPending, model, pending, save, stillPending } from "./vectors.js";

/** Each writes in one transaction, so the worker may be killed at any moment. */
const OPERATIONS = {
  compare,
  put,
  problems,
  forget,
  count,
  clear,
  model,
  pending,
  countPending,
  stillPending,
  save,
  byWords,
  byMeaning,
};

export type Operations = typeof OPERATIONS;

export interface Request {
  file: string;
  operation: keyof Operations;
  args: unknown[];
}

const databases = new Map<string, Sqlite>();

serve(async ({ file, operation, args }: Request) => {
  // The user may delete an index at any time.
  const db = (existsSync(file) && databases.get(file)) || (await openSqlite(file, MIGRATIONS));
  databases.set(file, db);
  return Reflect.apply(OPERATIONS[operation], undefined, [db, ...args]);
});
