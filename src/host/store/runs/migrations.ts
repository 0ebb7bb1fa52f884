// The tables of runs: OpenWorkflow's own, and beside them records, schedules and workers.
// They have a format of their own, so that a store which never sees a run never gets them.

/** In PostgreSQL. OpenWorkflow's names are too common for a schema that others use. */
export const RUNS_SCHEMA = "handloom_runs";

/** How many of OpenWorkflow's migrations format 1 has. Those of a later OpenWorkflow become a new entry. */
const ENGINE_MIGRATIONS = 6;

/** Entry N takes the tables from format N to N + 1. A released entry never changes. `@` stands for the schema. */
export function runMigrations(ofEngine: string[]): string[] {
  const engine = ofEngine.slice(0, ENGINE_MIGRATIONS).map((script) => script.replace(/^BEGIN;|COMMIT;$/g, ""));
  return [
    `${engine.join("\n")}

    -- A shelf holds records that are pruned together.
    CREATE TABLE @records (
      namespace TEXT NOT NULL,
      id TEXT NOT NULL PRIMARY KEY,
      shelf TEXT NOT NULL,
      ended_at BIGINT NOT NULL,
      summary TEXT NOT NULL,
      detail TEXT NOT NULL
    );
    CREATE INDEX records_by_age ON @records (namespace, ended_at);
    CREATE INDEX records_by_shelf ON @records (namespace, shelf, ended_at);

    -- One that is paused has no next_at.
    CREATE TABLE @schedules (
      namespace TEXT NOT NULL,
      id TEXT NOT NULL PRIMARY KEY,
      next_at BIGINT,
      last_run TEXT,
      skipped INTEGER NOT NULL,
      body TEXT NOT NULL
    );

    CREATE TABLE @workers (
      namespace TEXT NOT NULL,
      id TEXT NOT NULL PRIMARY KEY,
      seen_at BIGINT NOT NULL
    );`,
  ];
}
