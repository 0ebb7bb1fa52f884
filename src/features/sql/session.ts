import { lazy, MAX_WAIT } from "../../core/index.js";
import type { Host } from "../../host/host.js";
import { type Environment, variable } from "../../settings/settings.js";
import type { Connect, Database, SqlConnection, SqlEngine, SqlResult, Statement } from "./connection.js";
import { ConnectError } from "./connection.js";

export interface Use {
  database: Database;
  readOnly: boolean;
  signal: AbortSignal;
  pool?: { size?: number; idleMs?: number; connectMs?: number };
}

export const QUERY_TIMEOUT = { ms: 30_000, variable: "SQL_TIMEOUT" };
const MAX_ROWS = 1000;
const CONNECT_MS = 10_000;
const POOL_SIZES: Record<SqlEngine, number> = { sqlite: 4, postgres: 10, mysql: 10 };

const DRIVERS: Record<SqlEngine, () => Promise<{ connect: Connect }>> = {
  sqlite: () => import("./sqlite.js"),
  postgres: () => import("./postgres.js"),
  mysql: () => import("./mysql.js"),
};

export function defaultMaxRows(env: Environment): number {
  const rows = Number(variable(env, "SQL_MAX_ROWS"));
  return Number.isSafeInteger(rows) && rows > 0 ? rows : MAX_ROWS;
}

/** Gives `work` a connection to itself. Whatever it leaves uncommitted is rolled back. */
export async function withConnection<T>(
  host: Host,
  { database, readOnly, signal, pool = {} }: Use,
  work: (connection: SqlConnection) => Promise<T>,
): Promise<T> {
  const { name, engine, url, file } = database;
  const { connect } = await DRIVERS[engine]();
  function open(): SqlConnection {
    try {
      return connect(database, { readOnly, connectMs: pool.connectMs ?? CONNECT_MS });
    } catch (error) {
      throw new ConnectError(database, error);
    }
  }
  // A database in memory lives in its one connection.
  const isInMemory = engine === "sqlite" && !file;
  const limits = isInMemory
    ? { size: 1, idleMs: MAX_WAIT }
    : { size: pool.size || POOL_SIZES[engine], idleMs: pool.idleMs };

  const key = JSON.stringify([name, file ?? url, readOnly]);
  return host.pools.borrow({ key, open, ...limits }, signal, async (connection) => {
    try {
      return await work(connection);
    } finally {
      if (connection.isAlive()) await connection.reset().catch(connection.close);
    }
  });
}

const loadLookup = lazy(() => import("./sqlite-lookup.js"));

/**
 * The result of a cheap SELECT on a SQLite file, without a worker. Not once undo is at work: it opens the workspace's
 * files, and closing one drops every lock that this process has on it.
 */
export async function lookUp(
  host: Host,
  file: string,
  statement: Statement,
  maxRows: number,
  signal: AbortSignal,
): Promise<SqlResult | undefined> {
  if (host.undo.made) return undefined;
  const { createLookup } = await loadLookup();
  const pool = { key: `lookup ${file}`, open: () => createLookup(file), size: 1 };
  return host.pools.borrow(pool, signal, async (lookup) => lookup.run(statement, maxRows));
}
