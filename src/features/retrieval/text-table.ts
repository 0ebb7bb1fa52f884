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

export interface TextTable {
  add(collection: string, text: string): Promise<void>;
  /** The texts that hold `part` in any letter case. */
  find(collection: string, part: string, limit: number): Promise<string[]>;
  /** An empty text stands for all of the collection. Gives how many were removed. */
  remove(collection: string, text: string): Promise<number>;
}

export function textTable(path: string, host: Host, call: Call): TextTable {
  const file = host.paths.resolve(path);
  const database = { name: path, engine: "sqlite" as const, url: file, file };

  async function run(text: string, values: Cell[], maxRows = 1): Promise<SqlResult> {
    await call.authorize({ reads: [file], writes: [file] });
    return withConnection(host, { database, readOnly: false, signal: call.signal }, async (connection) => {
      await connection.run({ text: CREATE, values: [] }, 1);
      return connection.run({ text, values }, maxRows);
    });
  }

  return {
    async add(collection, text) {
      await run("INSERT OR IGNORE INTO embeddings (collection, text) VALUES (?, ?)", [collection, text]);
    },
    async find(collection, part, limit) {
      if (!existsSync(file)) return [];
      const sql = "SELECT text FROM embeddings WHERE collection = ? AND text GLOB ? ORDER BY text";
      const { rows } = await run(sql, [collection, `*${caseBlindGlob(part)}*`], limit);
      return rows.map(([text]) => String(text));
    },
    async remove(collection, text) {
      const sql = "DELETE FROM embeddings WHERE collection = ? AND ? IN ('', text)";
      return (await run(sql, [collection, text])).rowsAffected;
    },
  };
}

/** SQLite's LIKE knows the cases of ASCII only. */
function caseBlindGlob(text: string): string {
  return text.replace(/[\p{L}*?[]/gu, (char) => {
    const forms = [char, char.toLowerCase(), char.toUpperCase()].filter((form) => form.length === char.length);
    return `[${[...new Set(forms)].join("")}]`;
  });
}
