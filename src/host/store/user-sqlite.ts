import { statSync } from "node:fs";
import { constants, DatabaseSync, type DatabaseSyncInstance } from "@photostructure/sqlite";

/** The pragmas whose argument says what to look at. To any other, an argument is a new setting. */
const LOOKING_PRAGMA = /^((table|index)_(x?info|list)|foreign_key_(list|check)|(integrity|quick)_check)$/i;

/** Opens a user's database, which the gate has allowed, so that it leads to no other file. Without a file it is in memory. */
export function openUserSqlite(file: string | undefined, readOnly: boolean, busyMs: number): DatabaseSyncInstance {
  const stats = file && statSync(file, { throwIfNoEntry: false });
  if (file && (stats ? !stats.isFile() : readOnly)) throw new Error(`There is no database file at ${file}.`);
  const opened = new DatabaseSync(file ?? ":memory:", { readOnly, timeout: busyMs });
  if (readOnly) opened.exec("PRAGMA query_only = ON");
  opened.setAuthorizer((action, name, argument) => {
    // ATTACH and VACUUM INTO would reach files that the gate has not seen. A plain VACUUM attaches "".
    const opensFile = action === constants.SQLITE_ATTACH && (readOnly || name !== "");
    const isSetting = action === constants.SQLITE_PRAGMA && argument !== null && !LOOKING_PRAGMA.test(name ?? "");
    return opensFile || (readOnly && isSetting) ? constants.SQLITE_DENY : constants.SQLITE_OK;
  });
  return opened;
}
