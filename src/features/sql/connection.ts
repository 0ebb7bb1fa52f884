import type { Socket } from "node:net";
import { codeOf, formatBytes, messageOf, ToolError } from "../../core/index.js";
import type { Paths } from "../../host/files/paths.js";
import type { Member } from "../../host/processes/workers/pool.js";

export type SqlEngine = "sqlite" | "postgres" | "mysql";

export interface Database {
  /** The connection's name. Messages use it, and never the URL, which may hold a password. */
  name: string;
  engine: SqlEngine;
  url: string;
  /** The resolved path of a SQLite database, unless that is in memory. */
  file?: string;
}

/** Whatever a number would round is text: large integers and decimals. So are dates, and blobs, in hexadecimal. */
export type Cell = string | number | boolean | null;

/** Values are bound by the engine, and never become part of the text. */
export interface Statement {
  text: string;
  values: Cell[];
}

export interface SqlResult {
  /** Empty for a statement that gives no rows. */
  columns: string[];
  rows: Cell[][];
  /** There were more rows than the limits let through. */
  isCut: boolean;
  /** The limit that was met is the one on bytes. */
  isTooLarge?: true;
  rowsAffected: number;
  lastInsertId: Cell;
}

export interface SqlConnection extends Member {
  run(statement: Statement, maxRows: number): Promise<SqlResult>;
  /** Ends a use, and rolls back what it left uncommitted. */
  reset(): Promise<void>;
}

export type Connect = (database: Database, options: { readOnly: boolean; connectMs: number }) => SqlConnection;

export const MAX_RESULT_BYTES = 16_000_000;
/** A server may send a byte as two hexadecimal digits. */
const MAX_SENT_ROW_BYTES = 2 * MAX_RESULT_BYTES;
/** For the second connection that stops a server's query. */
export const CANCEL_MS = 2000;

const SQLITE = /^(?:sqlite3?|file):(?:\/\/)?([^?]*)/i;
const SERVER = /^(postgres|mysql|mariadb)(?:ql)?:\/\//i;
/** A driver would take a part of such a password for the host, and name it in its error. */
const STRAY_AT_SIGN = /^\w+:\/\/[^/?#]*[/?#].*@/;

export function parseDatabase(name: string, written: string, paths: Paths): Database {
  const path = SQLITE.exec(written.trim())?.[1];
  if (path) {
    const file = /^\/?:memory:$/.test(path) ? undefined : paths.resolve(path);
    return { name, engine: "sqlite", url: written, file };
  }
  // Go's MySQL driver, and so kdeps, writes the host as tcp(host:port).
  const url = written.trim().replace(/@tcp\(([^)]*)\)/, "@$1");
  const scheme = SERVER.exec(url)?.[1]?.toLowerCase();
  if (!scheme) throw new ToolError(`The connection ${name} needs a postgres://, mysql:// or sqlite:// URL.`);
  if (STRAY_AT_SIGN.test(url)) {
    throw new ToolError(`The URL of the connection ${name} is not valid. Percent-encode / ? # and @ in its password.`);
  }
  return { name, engine: scheme === "postgres" ? "postgres" : "mysql", url };
}

/** A result, and the way to add rows to it. `add` says false once the limits are reached, and keeps no more. */
export function collect(maxRows: number): { result: SqlResult; add(row: unknown[]): boolean } {
  const result: SqlResult = { columns: [], rows: [], isCut: false, rowsAffected: 0, lastInsertId: 0 };
  let bytes = 0;
  function add(row: unknown[]): boolean {
    if (result.isCut) return false;
    for (const value of row) bytes += typeof value === "string" || value instanceof Uint8Array ? value.length : 8;
    result.isCut = result.rows.length >= maxRows || bytes > MAX_RESULT_BYTES;
    if (!result.isCut) result.rows.push(row.map(cellOf));
    else if (result.rows.length < maxRows) result.isTooLarge = true;
    return !result.isCut;
  }
  return { result, add };
}

/** Ends the connection at a row that is too large, since a server's driver would hold it whole. */
export function limitRowSize(socket: Socket, row: { bytes: number }): void {
  socket.on("data", ({ length }: Buffer) => {
    row.bytes += length;
    if (row.bytes <= MAX_SENT_ROW_BYTES) return;
    socket.destroy(new ToolError(`A row is over ${formatBytes(MAX_SENT_ROW_BYTES)} as it is sent. Select less of it.`));
  });
}

export function cellOf(value: unknown): Cell {
  if (typeof value === "bigint") return Number.isSafeInteger(Number(value)) ? Number(value) : String(value);
  if (value instanceof Uint8Array) return `0x${Buffer.from(value).toString("hex")}`;
  return typeof value === "object" && value !== null ? JSON.stringify(value) : (value as Cell);
}

export class ConnectError extends ToolError {
  constructor({ name }: Database, cause: unknown) {
    super(`Cannot connect to ${name}: ${messageOf(cause) || codeOf(cause)}. Check its URL and its server.`);
  }
}
