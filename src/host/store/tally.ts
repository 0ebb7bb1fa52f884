import type { Sqlite } from "./sqlite.js";

/** Kept beside one project's facts or one agent's keys, so that nobody has to count them or compare them. */
export interface Tally {
  count: number;
  /** Grows with every write, from any process. 0 means that there never was one. */
  revision: number;
}

export type TalliedTable = "memory" | "kv";

export function readTally(db: Sqlite, kind: TalliedTable, scope: string): Tally {
  const sql = "SELECT count, revision FROM tallies WHERE kind = ? AND scope = ?";
  return { count: 0, revision: 0, ...db.get<Tally>(sql, kind, scope) };
}

/** Belongs in the transaction of the write. `added` is negative for a deletion. */
export function tallyWrite(db: Sqlite, kind: TalliedTable, scope: string, added: number): void {
  const sql = `INSERT INTO tallies VALUES (?, ?, ?, 1)
    ON CONFLICT DO UPDATE SET count = count + excluded.count, revision = revision + 1`;
  db.run(sql, kind, scope, added);
}
