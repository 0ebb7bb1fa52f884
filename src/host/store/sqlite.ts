import { closeSync, mkdirSync, openSync } from "node:fs";
import { dirname } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { DatabaseSyncInstance, StatementSyncInstance } from "@photostructure/sqlite";
import { HandloomError, messageOf } from "../../core/index.js";
import { findDiskFault } from "../disk.js";
import { MIGRATIONS } from "./migrations.js";

type Parameter = string | number | bigint | null | Uint8Array;

/** An open database. Only the store's own files use it: everything else sees their asynchronous interfaces. */
export interface Sqlite {
  /** Returns the number of changed rows. */
  run(sql: string, ...parameters: Parameter[]): number;
  get<Row>(sql: string, ...parameters: Parameter[]): Row | undefined;
  all<Row>(sql: string, ...parameters: Parameter[]): Row[];
  /** Takes the write lock first, so that reads inside it stay true. */
  transaction<T>(work: () => T): T;
  close(): void;
}

const BUSY_TIMEOUT_MS = 30_000;

export async function openSqlite(file: string, migrations = MIGRATIONS): Promise<Sqlite> {
  const { DatabaseSync } = await import("@photostructure/sqlite");
  let connection: DatabaseSyncInstance | undefined;
  try {
    mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
    createPrivate(file);
    connection = new DatabaseSync(file, { timeout: BUSY_TIMEOUT_MS });
    await enableWal(connection);
    migrate(connection, migrations);
    return wrap(connection, file);
  } catch (error) {
    connection?.close();
    throw explain(error, "open", file);
  }
}

function explain(error: unknown, verb: string, file: string): HandloomError {
  if (error instanceof HandloomError) return error;
  const nextStep =
    findDiskFault(dirname(file)) ?? "Check the file and its disk, or point HANDLOOM_HOME at another folder.";
  return new HandloomError(`Cannot ${verb} ${file} (${messageOf(error)}). ${nextStep}`, { cause: error });
}

/** Never opens a file that exists: closing it would drop the locks of this process's other connections. */
function createPrivate(file: string): void {
  try {
    closeSync(openSync(file, "wx", 0o600));
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "EEXIST") throw error;
  }
}

/** The switch to WAL ignores the busy timeout, and processes that start together race for it. */
async function enableWal(connection: DatabaseSyncInstance): Promise<void> {
  const deadline = Date.now() + BUSY_TIMEOUT_MS;
  for (;;) {
    try {
      return connection.exec("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON");
    } catch (error) {
      if (!/locked|busy/.test(messageOf(error)) || Date.now() > deadline) throw error;
      await sleep(10);
    }
  }
}

function migrate(connection: DatabaseSyncInstance, migrations: readonly string[]): void {
  const version = (): number => Number(connection.prepare("PRAGMA user_version").get().user_version);
  if (version() === migrations.length) return;
  inTransaction(connection, () => {
    if (version() > migrations.length) {
      throw new HandloomError(`The store was written by a newer Handloom (format ${version()}). Upgrade to open it.`);
    }
    for (const script of migrations.slice(version())) connection.exec(script);
    connection.exec(`PRAGMA user_version = ${migrations.length}`);
  });
}

function inTransaction<T>(connection: DatabaseSyncInstance, work: () => T): T {
  connection.exec("BEGIN IMMEDIATE");
  try {
    const result = work();
    connection.exec("COMMIT");
    return result;
  } catch (error) {
    if (connection.isTransaction) connection.exec("ROLLBACK");
    throw error;
  }
}

/** The driver cannot finalise statements, so SQLite never sees a last connection close, and would keep its log. */
function close(connection: DatabaseSyncInstance): void {
  try {
    connection.exec("PRAGMA busy_timeout = 0; PRAGMA wal_checkpoint(TRUNCATE)");
  } catch {
    // The writes are safe in the log, and a later process moves them.
  }
  connection.close();
}

const columnNames = new WeakMap<StatementSyncInstance, string[]>();

/** The driver takes twice as long to build the objects itself. */
function rowsOf<Row>(statement: StatementSyncInstance, parameters: Parameter[]): Row[] {
  statement.setReturnArrays(true);
  const rows: unknown[][] = statement.all(...parameters);
  const names = columnNames.get(statement) ?? statement.columns().map(({ name }) => name);
  columnNames.set(statement, names);
  return rows.map((values) => {
    const row: Record<string, unknown> = {};
    for (const [index, name] of names.entries()) row[name] = values[index];
    return row as Row;
  });
}

function wrap(connection: DatabaseSyncInstance, file: string): Sqlite {
  const statements = new Map<string, StatementSyncInstance>();
  function explained<T>(work: () => T): T {
    try {
      return work();
    } catch (error) {
      throw explain(error, "use", file);
    }
  }
  function use<T>(sql: string, work: (statement: StatementSyncInstance) => T): T {
    return explained(() => {
      const statement = statements.get(sql) ?? connection.prepare(sql);
      statements.set(sql, statement);
      return work(statement);
    });
  }
  return {
    run: (sql, ...parameters) => use(sql, (statement) => Number(statement.run(...parameters).changes)),
    get: <Row>(sql: string, ...parameters: Parameter[]) =>
      use(sql, (statement) => rowsOf<Row>(statement, parameters)[0]),
    all: (sql, ...parameters) => use(sql, (statement) => rowsOf(statement, parameters)),
    transaction: (work) => explained(() => inTransaction(connection, work)),
    close: () => close(connection),
  };
}
