import type { Cell, Result } from "../../services/sql/connection.js";

/** The output of a lone `query`, in the shapes that the format lays down. */
export function formatResult(result: Result, format: string): unknown {
  if (result.columns.length === 0) return { ...changesOf(result), success: true };
  const data = recordsOf(result);
  const columns = [...new Set(result.columns)].sort();
  if (format.toLowerCase() === "json") return JSON.stringify(data);
  if (format.toLowerCase() !== "csv") return data.length === 1 ? data[0] : { rowsAffected: data.length, data, columns };
  const lines = [columns, ...data.map((record) => columns.map((column) => record[column] ?? null))];
  return lines.map((line) => `${line.map(csvField).join(",")}\n`).join("");
}

/** The output of one of `queries`: its rows, its changes, or the rows of each run of a batch. */
export function formatStep(results: Result[], isBatch: boolean): unknown {
  if (isBatch) return results.map(recordsOf);
  return results.map((result) => (result.columns.length > 0 ? recordsOf(result) : changesOf(result)))[0];
}

function recordsOf({ columns, rows }: Result): Record<string, Cell>[] {
  return rows.map((row) => Object.fromEntries(columns.map((column, index) => [column, row[index] ?? null])));
}

function changesOf({ rowsAffected, lastInsertId }: Result): Record<string, Cell> {
  return { rowsAffected, lastInsertID: lastInsertId };
}

function csvField(cell: Cell): string {
  const text = String(cell ?? "");
  return /[",\r\n]|^\s/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}
