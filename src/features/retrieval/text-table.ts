// The table behind the workflow kind `embedding`. It is laid out as kdeps lays it out, so its files carry over.
import { existsSync } from "node:fs";
import type { Call } from "../../core/index.js";
import type { Host } from "../../host/host.js";
import { type Cell, type SqlResult, withConnection } from "../sql/index.js";

const CREATE = `CREATE TABLE IF NOT EXISTS embeddings (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  collection TEXT NOT NULL,
  text TEXT NOT NULL,
  created_at DATETIME DEFAULT CURRENT_TIMESTAMP,
  UNIQUE (collection, text)
)`;

/** The file that holds the table, and the call that uses it. */
export interface TextTable {
  dbPath: string;
  host: Host;
  call: Call;
}

export async function addText(table: TextTable, collection: string, text: string): Promise<void> {
  await run(table, "INSERT OR IGNORE INTO embeddings (collection, text) VALUES (?, ?)", [collection, text]);
}

/** The texts that hold `part` in any letter case. */
export async function findTexts(table: TextTable, collection: string, part: string, limit: number): Promise<string[]> {
  if (!existsSync(table.host.paths.resolve(table.dbPath))) return [];
  const sql = "SELECT text FROM embeddings WHERE collection = ? AND text GLOB ? ORDER BY text";
  const { rows } = await run(table, sql, [collection, `*${caseBlindGlob(part)}*`], limit);
  return rows.map(([text]) => String(text));
}

/** An empty text stands for all of the collection. Gives how many were removed. */
export async function removeTexts(table: TextTable, collection: string, text: string): Promise<number> {
  const sql = "DELETE FROM embeddings WHERE collection = ? AND ? IN ('', text)";
  return (await run(table, sql, [collection, text])).rowsAffected;
}

async function run({ dbPath, host, call }: TextTable, text: string, values: Cell[], maxRows = 1): Promise<SqlResult> {
  const file = host.paths.resolve(dbPath);
  const database = { name: dbPath, engine: "sqlite" as const, url: file, file };
  await call.authorize({ reads: [file], writes: [file] });
  return withConnection(host, { database, readOnly: false, signal: call.signal }, async (connection) => {
    await connection.run({ text: CREATE, values: [] }, 1);
    return connection.run({ text, values }, maxRows);
  });
}

/** SQLite's LIKE knows the cases of ASCII only. */
function caseBlindGlob(text: string): string {
  return text.replace(/[\p{L}*?[]/gu, (char) => {
    const forms = [char, char.toLowerCase(), char.toUpperCase()].filter((form) => form.length === char.length);
    return `[${[...new Set(forms)].join("")}]`;
  });
}
