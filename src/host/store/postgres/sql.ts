// What the PostgreSQL stores share. Nothing here loads the driver.
import type { TalliedTable, Tally } from "../tally.js";

export type PostgresQuery = <Row>(sql: string, ...values: (string | number | null)[]) => Promise<Row[]>;

export interface Postgres {
  read: PostgresQuery;
  transaction<T>(work: (query: PostgresQuery) => Promise<T>): Promise<T>;
  close(): Promise<void>;
}

export type Open = () => Promise<Postgres>;

/** Milliseconds since 1970 by the database's clock, the only one that all hosts agree on. */
export const NOW = "floor(extract(epoch FROM statement_timestamp()) * 1000)::bigint";

const MINE = "kind = $1 AND scope = $2";

export async function readTally(query: PostgresQuery, kind: TalliedTable, scope: string): Promise<Tally> {
  const [tally] = await query<Tally>(`SELECT count, revision FROM handloom_tallies WHERE ${MINE}`, kind, scope);
  return tally ?? { count: 0, revision: 0 };
}

/** Holds the lock on a scope's tally, so that its writers take turns and what they read stays true. */
export async function writeTo<T>(
  open: Open,
  kind: TalliedTable,
  scope: string,
  work: (query: PostgresQuery) => Promise<T>,
): Promise<T> {
  const lock = `INSERT INTO handloom_tallies VALUES ($1, $2, 0, 0)
    ON CONFLICT (kind, scope) DO UPDATE SET scope = excluded.scope`;
  return (await open()).transaction(async (query) => {
    await query(lock, kind, scope);
    return work(query);
  });
}

/** Belongs inside `writeTo`. `added` is negative for a deletion. */
export async function tallyWrite(
  query: PostgresQuery,
  kind: TalliedTable,
  scope: string,
  added: number,
): Promise<void> {
  const sql = `UPDATE handloom_tallies SET count = count + $3, revision = revision + 1 WHERE ${MINE}`;
  await query(sql, kind, scope, added);
}
