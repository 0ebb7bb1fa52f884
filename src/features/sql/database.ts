import { ToolError } from "../../core/errors.js";
import type { Paths } from "../../host/files/paths.js";

export type SqlEngine = "sqlite" | "postgres" | "mysql";

export interface Database {
  /** The connection's name. Messages use it, and never the URL, which may hold a password. */
  name: string;
  engine: SqlEngine;
  url: string;
  /** The resolved path of a SQLite database, unless that is in memory. */
  file?: string;
}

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
