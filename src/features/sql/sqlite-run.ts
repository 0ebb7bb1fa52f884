import type { DatabaseSyncInstance } from "@photostructure/sqlite";
import { type Cell, cellOf, collect, type SqlResult } from "./connection.js";
import { quotingTexts } from "./sqlite-quote.js";

/** It is good for as long as the schema stays the same. */
export type PreparedStatement = (values: Cell[], maxRows: number) => SqlResult;

const unquote = (cell: unknown): unknown => (typeof cell === "string" ? JSON.parse(cell) : cell);

export function prepareStatement(db: DatabaseSyncInstance, text: string): PreparedStatement {
  const plain = db.prepare(text);
  const columns = plain.columns().map(({ name }) => name);
  const quoting = columns.length > 0 && quotingTexts(text, columns);
  const prepared = quoting ? db.prepare(quoting) : plain;
  prepared.setReadBigInts(true);
  prepared.setReturnArrays(true);

  return (values, maxRows) => {
    if (values.some((value) => typeof value === "string" && value.includes("\0"))) {
      throw new Error("A value holds a NUL character, at which SQLite would cut it. Remove that character.");
    }
    const bound = values.map((value) => (Number.isSafeInteger(value) ? BigInt(value as number) : value));
    const { result, add } = collect(maxRows);
    result.columns = [...columns];
    if (columns.length === 0) {
      const { changes, lastInsertRowid } = prepared.run(...bound);
      return { ...result, rowsAffected: Number(changes), lastInsertId: cellOf(lastInsertRowid) };
    }
    for (const row of prepared.iterate(...bound)) if (!add(quoting ? row.map(unquote) : row)) break;
    return result;
  };
}
