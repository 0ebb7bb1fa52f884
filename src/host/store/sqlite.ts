import { closeSync, mkdirSync, openSync } from "node:fs";
import { dirname } from "node:path";
import type { DatabaseSyncInstance, StatementSyncInstance } from "@photostructure/sqlite";
import { attempt, HandloomError, messageOf } from "../../core/index.js";
import { findDiskFault } from "../disk.js";
import { MIGRATIONS } from "./migrations.js";
import { createRetry, describeLock, LockedError, MAX_LOCK_WAIT_MS, type Retry, type Waiters } from "./waiting.js";

type Parameter = string | number | bigint | null | Uint8Array;

/** An open database. Only the store's own files use it: everything else sees their asynchronous interfaces. */
export interface Sqlite {
  /** Returns the number of changed rows. */
  run(sql: string, ...parameters: Parameter[]): number;
  get<Row>(sql: string, ...parameters: Parameter[]): Row | undefined;
  all<Row>(sql: string, ...parameters: Parameter[]): Row[];
  /** Takes the write lock first, so that reads inside it stay true. */
  transaction<T>(work: () => T): T;
  /** A transaction that leaves the thread free while another program has the lock. The calls above hold it. */
  write<T>(work: () => T): Promise<T>;
  /** The same for work that makes its own transaction, or is one statement. It starts again if its first one meets a lock. */
  whenFree: Retry;
  close(): void;
}

export function openSqlite(file: string, migrations = MIGRATIONS, waiters?: Waiters): Promise<Sqlite> {
  const retry = createRetry(file, waiters);
  return retry(async () => wrap(await connect(file, migrations), file, retry));
}

async function connect(file: string, migrations: readonly string[]): Promise<DatabaseSyncInstance> {
  const { DatabaseSync } = await import("@photostructure/sqlite");
  let connection: DatabaseSyncInstance | undefined;
  try {
    mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
    createPrivate(file);
    connection = new DatabaseSync(file, { timeout: 0 });
    connection.exec("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON");
    migrate(connection, migrations);
    return connection;
  } catch (error) {
    connection?.close();
    throw isLock(error) ? new LockedError(describeLock(file)) : explain(error, "open", file);
  }
}

const isLock = (error: unknown): boolean => messageOf(error).includes("database is locked");

export function isDamaged(error: unknown): boolean {
  return /is malformed|malformed database|is not a database/.test(messageOf(error));
}

/** For one statement that writes. */
export async function change(open: () => Promise<Sqlite>, sql: string, ...parameters: Parameter[]): Promise<void> {
  const db = await open();
  await db.whenFree(() => db.run(sql, ...parameters));
}

function explain(error: unknown, verb: string, file: string): HandloomError {
  if (error instanceof HandloomError) return error;
  if (isLock(error)) return new HandloomError(describeLock(file), { cause: error });
  return new HandloomError(describeFailure(error, verb, file), { cause: error });
}

function describeFailure(error: unknown, verb: string, file: string): string {
  const reason = messageOf(error);
  if (isDamaged(error)) {
    const nextStep = "Restore it from a backup, or move it and its -wal file away to start with an empty one.";
    return `${file} is damaged (${reason}). ${nextStep}`;
  }
  // The driver's own words for these mislead: a folder that is read-only is "no such file".
  const diskFault = findDiskFault(dirname(file));
  if (diskFault) return `Cannot ${verb} ${file}. ${diskFault}`;
  return `Cannot ${verb} ${file} (${reason}). Check the file and its disk, or point HANDLOOM_HOME at another folder.`;
}

/** Never opens a file that exists: closing it would drop the locks of this process's other connections. */
function createPrivate(file: string): void {
  try {
    closeSync(openSync(file, "wx", 0o600));
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "EEXIST") throw error;
  }
}

function migrate(connection: DatabaseSyncInstance, migrations: readonly string[]): void {
  const version = (): number => Number(connection.prepare("PRAGMA user_version").get().user_version);
  if (version() === migrations.length) return;
  connection.exec("BEGIN IMMEDIATE");
  commitAfter(connection, () => {
    if (version() > migrations.length) {
      throw new HandloomError(`The store was written by a newer Handloom (format ${version()}). Upgrade to open it.`);
    }
    for (const script of migrations.slice(version())) connection.exec(script);
    connection.exec(`PRAGMA user_version = ${migrations.length}`);
  });
}

function commitAfter<T>(connection: DatabaseSyncInstance, work: () => T): T {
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
  // If this fails, the writes are safe in the log, and a later process moves them.
  attempt(() => connection.exec("PRAGMA wal_checkpoint(TRUNCATE)"));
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

function wrap(connection: DatabaseSyncInstance, file: string, retry: Retry): Sqlite {
  const statements = new Map<string, StatementSyncInstance>();
  let canStartAgain = false;

  function explained<T>(work: () => T): T {
    try {
      return work();
    } catch (error) {
      throw explain(error, "use", file);
    }
  }
  /** SQLite's own wait holds the thread, so it is only for a statement whose work cannot start again. */
  function step<T>(statement: () => T): T {
    const mustWait = !canStartAgain;
    canStartAgain = false;
    try {
      return statement();
    } catch (error) {
      if (!isLock(error)) throw error;
      if (!mustWait) throw new LockedError(describeLock(file));
    }
    connection.exec(`PRAGMA busy_timeout = ${MAX_LOCK_WAIT_MS}`);
    try {
      return statement();
    } finally {
      connection.exec("PRAGMA busy_timeout = 0");
    }
  }
  function use<T>(sql: string, work: (statement: StatementSyncInstance) => T): T {
    return explained(() =>
      step(() => {
        const statement = statements.get(sql) ?? connection.prepare(sql);
        statements.set(sql, statement);
        return work(statement);
      }),
    );
  }
  const transaction: Sqlite["transaction"] = (work) =>
    explained(() => {
      step(() => connection.exec("BEGIN IMMEDIATE"));
      return commitAfter(connection, work);
    });
  const whenFree: Retry = (work) =>
    retry(() => {
      canStartAgain = true;
      try {
        return work();
      } finally {
        canStartAgain = false;
      }
    });
  return {
    run: (sql, ...parameters) => use(sql, (statement) => Number(statement.run(...parameters).changes)),
    get: <Row>(sql: string, ...parameters: Parameter[]) =>
      use(sql, (statement) => rowsOf<Row>(statement, parameters)[0]),
    all: (sql, ...parameters) => use(sql, (statement) => rowsOf(statement, parameters)),
    transaction,
    write: (work) => whenFree(() => transaction(work)),
    whenFree,
    close: () => close(connection),
  };
}
