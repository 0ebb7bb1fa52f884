import { statSync } from "node:fs";
import { constants, DatabaseSync, type DatabaseSyncInstance } from "@photostructure/sqlite";
import { messageOf } from "../../core/index.js";
import { serve } from "../../host/processes/workers/serve.js";
import { cellOf, collect, type SqlResult, type Statement } from "./connection.js";

export interface SqliteRequest {
  file?: string;
  readOnly: boolean;
  statement: Statement;
  maxRows: number;
}

const BUSY_TIMEOUT_MS = 30_000;
/** The pragmas whose argument says what to look at. To any other, an argument is a new setting. */
const LOOKING_PRAGMA = /^((table|index)_(x?info|list)|foreign_key_(list|check)|(integrity|quick)_check)$/i;

let database: DatabaseSyncInstance | undefined;

function open({ file, readOnly }: SqliteRequest): DatabaseSyncInstance {
  const stats = file && statSync(file, { throwIfNoEntry: false });
  if (file && (stats ? !stats.isFile() : readOnly)) throw new Error(`There is no database file at ${file}.`);
  const opened = new DatabaseSync(file ?? ":memory:", { readOnly, timeout: BUSY_TIMEOUT_MS });
  if (readOnly) opened.exec("PRAGMA query_only = ON");
  opened.setAuthorizer((action, name, argument) => {
    // ATTACH and VACUUM INTO would reach files that the gate has not seen. A plain VACUUM attaches "".
    const opensFile = action === constants.SQLITE_ATTACH && (readOnly || name !== "");
    const isSetting = action === constants.SQLITE_PRAGMA && argument !== null && !LOOKING_PRAGMA.test(name ?? "");
    return opensFile || (readOnly && isSetting) ? constants.SQLITE_DENY : constants.SQLITE_OK;
  });
  return opened;
}

function run(request: SqliteRequest): SqlResult {
  database ??= open(request);
  const { text, values } = request.statement;
  if (values.some((value) => typeof value === "string" && value.includes("\0"))) {
    throw new Error("A value holds a NUL character, at which SQLite would cut it. Remove that character.");
  }
  const bound = values.map((value) => (Number.isSafeInteger(value) ? BigInt(value as number) : value));
  const prepared = database.prepare(text);
  prepared.setReadBigInts(true);
  prepared.setReturnArrays(true);

  const { result, add } = collect(request.maxRows);
  result.columns = prepared.columns().map(({ name }) => name);
  if (result.columns.length === 0) {
    const { changes, lastInsertRowid } = prepared.run(...bound);
    return { ...result, rowsAffected: Number(changes), lastInsertId: cellOf(lastInsertRowid) };
  }
  for (const row of prepared.iterate(...bound)) if (!add(row)) break;
  return result;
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
    if (!/^(not authorized|authorization denied)/.test(messageOf(error))) throw error;
    throw new Error("SQLite may not open other files here, nor change a setting while it only reads.");
  }
});
