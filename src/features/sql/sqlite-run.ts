import type { StatementSyncInstance } from "@photostructure/sqlite";
import { type Cell, cellOf, collect, type SqlResult } from "./connection.js";

export function runPrepared(prepared: StatementSyncInstance, values: Cell[], maxRows: number): SqlResult {
  if (values.some((value) => typeof value === "string" && value.includes("\0"))) {
    throw new Error("A value holds a NUL character, at which SQLite would cut it. Remove that character.");
  }
  const bound = values.map((value) => (Number.isSafeInteger(value) ? BigInt(value as number) : value));
  prepared.setReadBigInts(true);
  prepared.setReturnArrays(true);

  const { result, add } = collect(maxRows);
  result.columns = prepared.columns().map(({ name }) => name);
  if (result.columns.length === 0) {
    const { changes, lastInsertRowid } = prepared.run(...bound);
    return { ...result, rowsAffected: Number(changes), lastInsertId: cellOf(lastInsertRowid) };
  }
  for (const row of prepared.iterate(...bound)) if (!add(row)) break;
  return result;
}
