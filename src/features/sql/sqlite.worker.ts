import type { DatabaseSyncInstance } from "@photostructure/sqlite";
import { formatBytes, messageOf } from "../../core/index.js";
import { serve } from "../../host/processes/workers/serve.js";
import { openUserSqlite } from "../../host/store/user-sqlite.js";
import type { SqlResult, Statement } from "./connection.js";
import { prepareStatement } from "./sqlite-run.js";

export interface SqliteRequest {
  file?: string;
  readOnly: boolean;
  statement: Statement;
  maxRows: number;
}

const BUSY_TIMEOUT_MS = 30_000;
/** More than a result holds, since a query may take a part of a value. */
const MAX_VALUE_BYTES = 64_000_000;
/** SQLite's own. A subquery or a call takes several levels. */
const MAX_PARSER_DEPTH = 2500;

let database: DatabaseSyncInstance | undefined;

function run({ file, readOnly, statement, maxRows }: SqliteRequest): SqlResult {
  database ??= openUserSqlite(file, readOnly, BUSY_TIMEOUT_MS);
  database.limits.length = MAX_VALUE_BYTES;
  return prepareStatement(database, statement.text)(statement.values, maxRows);
}

/** A file is opened afresh for each use, since undo or another program may have replaced it. */
function reset(): undefined {
  if (database?.isTransaction) database.exec("ROLLBACK");
  if (!database?.location()) return;
  database.close();
  database = undefined;
}

serve((request: SqliteRequest | "reset"): SqlResult | undefined => {
  try {
    return request === "reset" ? reset() : run(request);
  } catch (error) {
    if (messageOf(error).includes("string or blob too big"))
      throw new Error(`A value is over ${formatBytes(MAX_VALUE_BYTES)}. Select less of it.`);
    if (/^Recursion limit/.test(messageOf(error)))
      throw new Error(`The query nests more than ${MAX_PARSER_DEPTH} levels deep. Flatten it.`);
    if (!/^(not authorized|authorization denied)/.test(messageOf(error))) throw error;
    throw new Error("SQLite may not open other files here, nor change a setting while it only reads.");
  }
});
