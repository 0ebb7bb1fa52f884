import type { RunsDatabase } from "./database.js";

/** What is kept of a run that has ended. Both texts are JSON: a list reads only the first. */
export interface StoredRecord {
  id: string;
  shelf: string;
  endedAt: number;
  summary: string;
  detail: string;
}

export interface RunRecords {
  save(records: StoredRecord[]): Promise<void>;
  /** The summaries, newest first. */
  list(limit: number): Promise<string[]>;
  /** At most two, which is enough to tell that the start of an id is not. */
  find(idStart: string): Promise<Pick<StoredRecord, "summary" | "detail">[]>;
  /** Drops all but the newest of a shelf, and all that are older than a time. Gives their ids. */
  prune(shelf: string, keep: number, before: number): Promise<string[]>;
}

const RECORDS = "@records WHERE namespace = $1";

export function createRunRecords({ query, queryEach }: RunsDatabase): RunRecords {
  return {
    save: (records) =>
      queryEach(
        `INSERT INTO @records VALUES ($1, $2, $3, $4, $5, $6)
        ON CONFLICT (id) DO UPDATE SET shelf = excluded.shelf, ended_at = excluded.ended_at,
          summary = excluded.summary, detail = excluded.detail`,
        records.map(({ id, shelf, endedAt, summary, detail }) => [id, shelf, endedAt, summary, detail]),
      ),
    async list(limit) {
      const rows = await query<StoredRecord>(`SELECT summary FROM ${RECORDS} ORDER BY ended_at DESC LIMIT $2`, limit);
      return rows.map(({ summary }) => summary);
    },
    async find(idStart) {
      const [whole] = await query<StoredRecord>(`SELECT summary, detail FROM ${RECORDS} AND id = $2`, idStart);
      return whole ? [whole] : query(`SELECT summary, detail FROM ${RECORDS} AND id LIKE $2 LIMIT 2`, `${idStart}%`);
    },
    async prune(shelf, keep, before) {
      const oldestKept = `SELECT ended_at FROM ${RECORDS} AND shelf = $2 ORDER BY ended_at DESC LIMIT 1 OFFSET $3`;
      const surplus = `DELETE FROM ${RECORDS} AND shelf = $2 AND ended_at < (${oldestKept}) RETURNING id, shelf`;
      const dropped = [
        ...(await query<StoredRecord>(surplus, shelf, Math.max(keep - 1, 0))),
        ...(await query<StoredRecord>(`DELETE FROM ${RECORDS} AND ended_at < $2 RETURNING id, shelf`, before)),
      ];
      return dropped.map(({ id }) => id);
    },
  };
}
