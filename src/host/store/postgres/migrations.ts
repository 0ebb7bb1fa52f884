import { StoreError } from "../../../core/index.js";
import type { PostgresQuery } from "./sql.js";

/**
 * Entry N takes a database from format N to N + 1; `handloom_format` has a row for each that has run.
 * A released entry never changes: add a new one.
 */
export const MIGRATIONS: readonly string[] = [
  `
  CREATE TABLE handloom_tallies (
    kind text NOT NULL,
    scope text NOT NULL,
    count bigint NOT NULL,
    revision bigint NOT NULL,
    PRIMARY KEY (kind, scope)
  );

  -- A changed fact takes a new id, so ids give the order of changes.
  CREATE TABLE handloom_memory (
    id bigint GENERATED ALWAYS AS IDENTITY,
    project text NOT NULL,
    key text NOT NULL,
    value text NOT NULL,
    session text NOT NULL,
    created_at bigint NOT NULL,
    updated_at bigint NOT NULL,
    folded text NOT NULL,
    PRIMARY KEY (project, key)
  );
  CREATE INDEX handloom_memory_by_age ON handloom_memory (project, id);

  -- Keys sort by their bytes. Values here and below are JSON in text, since neither text nor jsonb holds a NUL.
  CREATE TABLE handloom_kv (
    agent text NOT NULL,
    key text COLLATE "C" NOT NULL,
    updated_at bigint NOT NULL,
    expires_at bigint,
    value text NOT NULL,
    PRIMARY KEY (agent, key)
  );
  CREATE INDEX handloom_kv_by_expiry ON handloom_kv (agent, expires_at) WHERE expires_at IS NOT NULL;

  CREATE TABLE handloom_workflow_sessions (
    workflow text NOT NULL,
    id text NOT NULL,
    value text NOT NULL,
    expires_at bigint NOT NULL,
    PRIMARY KEY (workflow, id)
  );
  CREATE INDEX handloom_workflow_sessions_by_expiry ON handloom_workflow_sessions (expires_at);
  `,
];

/** Belongs in a transaction. A database that is up to date is only read, so its role needs no right to create. */
export async function migrate(
  query: PostgresQuery,
  migrations: readonly string[],
  table = "handloom_format",
): Promise<void> {
  await query("SELECT pg_advisory_xact_lock(hashtext('handloom_format'))");
  const format = await formatOf(query, table);
  if (format > migrations.length) {
    throw new StoreError(`The store was written by a newer Handloom (format ${format}). Upgrade to open it.`);
  }
  if (format === 0) {
    const isUtf8 = (await query("SELECT WHERE current_setting('server_encoding') = 'UTF8'")).length > 0;
    if (!isUtf8) throw new StoreError("The store's database is not in UTF-8. Create one with ENCODING 'UTF8'.");
    await query(`CREATE TABLE ${table} (format integer PRIMARY KEY)`);
  }
  for (const [index, script] of migrations.slice(format).entries()) {
    await query(script);
    await query(`INSERT INTO ${table} VALUES ($1)`, format + index + 1);
  }
}

async function formatOf(query: PostgresQuery, table: string): Promise<number> {
  const tables = await query("SELECT FROM pg_class WHERE relname = $1 AND pg_table_is_visible(oid)", table);
  return tables.length > 0 ? (await query(`SELECT FROM ${table}`)).length : 0;
}
