import pg from "pg";
import { codeOf, formatDuration, HandloomError, lazy, messageOf, race, StoreError } from "../../../core/index.js";
import { QUIET_MS, type Waiters } from "../waiting.js";
import { addressOf } from "./address.js";
import { MIGRATIONS, migrate } from "./migrations.js";
import type { Postgres, PostgresQuery } from "./sql.js";

const CONNECT_MS = 5000;
const STATEMENT_MS = 10_000;
/** A host that freezes inside a write loses its locks before the hosts that wait for them give up. */
const FROZEN_MS = 5000;

/** The limits are set here and not at connection, where a pooler would refuse them. */
const BEGIN = `BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL statement_timeout = ${STATEMENT_MS};
  SET LOCAL idle_in_transaction_session_timeout = ${FROZEN_MS}`;

const QUERY_CANCELED = "57014";

interface PostgresOptions {
  migrations?: typeof MIGRATIONS;
  formatTable?: string;
  waiters?: Waiters;
}

/** Connects on demand, so a database that is down at the start, or restarts later, is used once it is back. */
export function createPostgres(
  url: URL,
  { migrations = MIGRATIONS, formatTable, waiters }: PostgresOptions = {},
): Postgres {
  const pool = createPool(url);
  const ready = lazy(() => withClient((query) => inTransaction(query, () => migrate(query, migrations, formatTable))));

  function explain(error: unknown, nextStep: string): HandloomError {
    if (error instanceof HandloomError) return error;
    const isLate = codeOf(error) === QUERY_CANCELED && messageOf(error).includes("timeout");
    const reason = isLate
      ? `a statement timed out after ${formatDuration(STATEMENT_MS)}; another program may hold a lock`
      : messageOf(error) || codeOf(error);
    return new StoreError(`Cannot use the store at ${addressOf(url)} (${reason}). ${nextStep}`, { cause: error });
  }

  /** A slow statement, such as one behind a lock, is given up once everything that waits for it is cancelled. */
  async function whileWanted<T>(running: Promise<T>): Promise<T> {
    while (waiters && (await race(running, { slow: QUIET_MS })) === "slow")
      if (waiters.haveLeft()) throw new Error("the wait for it was cancelled");
    return running;
  }

  async function withClient<T>(work: (query: PostgresQuery) => Promise<T>): Promise<T> {
    const client = await pool.connect();
    try {
      const result = await work(
        async (sql, ...values) => (await whileWanted(client.query(sql, values.map(cutAtNul)))).rows,
      );
      client.release();
      return result;
    } catch (error) {
      // Closing the connection rolls its transaction back.
      client.release(true);
      throw error;
    }
  }

  async function inTransaction<T>(query: PostgresQuery, work: (query: PostgresQuery) => Promise<T>): Promise<T> {
    await query(BEGIN);
    const result = await work(query);
    // Never tried again: the commit may have gone through, and another host may have written since.
    await query("COMMIT").catch((error) => {
      throw explain(error, "The write may or may not have been stored: read it back before you repeat it.");
    });
    return result;
  }

  async function use<T>(work: (query: PostgresQuery) => Promise<T>): Promise<T> {
    try {
      await ready();
      return await withClient(work);
    } catch (error) {
      // What answers next may be another database, in another format.
      ready.made = undefined;
      throw explain(error, "Check the database and [store] url, then try again.");
    }
  }

  return {
    read: (sql, ...values) => use((query) => query(sql, ...values)),
    transaction: (work) => use((query) => inTransaction(query, work)),
    close: () => pool.end(),
  };
}

function createPool(url: URL): pg.Pool {
  const target = new URL(url);
  // So that `sslmode` means what it does to psql.
  target.searchParams.set("uselibpqcompat", "true");
  const pool = new pg.Pool({
    connectionString: target.href,
    application_name: "handloom",
    max: 10,
    connectionTimeoutMillis: CONNECT_MS,
    // For a server that has gone silent, and so cannot keep its own limit.
    query_timeout: STATEMENT_MS + 1000,
    allowExitOnIdle: true,
    types: { getTypeParser: (type) => (type === pg.types.builtins.INT8 ? Number : pg.types.getTypeParser(type)) },
  });
  // A lost connection fails its query, or leaves the pool if it has none. Unheard, it would also end the process.
  return pool.on("error", () => {}).on("connect", (client) => client.on("error", () => {}));
}

/** As SQLite's driver does. PostgreSQL would refuse the text. */
function cutAtNul(value: unknown): unknown {
  return typeof value === "string" ? value.split("\0", 1)[0] : value;
}
