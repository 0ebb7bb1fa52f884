import type { Sqlite } from "../store/sqlite.js";
import { closeAbandonedCalls } from "./abandoned.js";
import { DAY_MS } from "./archive.js";
import type { UndoLimits } from "./coverage.js";

const AGES = "SELECT at FROM turns UNION ALL SELECT at FROM trees";

/** Drops old turns and trees, then the copies that nothing refers to. Waits for a time when no call is in progress. */
export function pruneArchive(db: Sqlite, limits: UndoLimits): void {
  const cutoff = Date.now() - limits.archiveDays * DAY_MS;
  // The day of grace makes this a daily job rather than one for every turn.
  const hasExpired = db.get(`SELECT 1 FROM (${AGES}) WHERE at < ?`, cutoff - DAY_MS);
  if (!hasExpired && sizeOf(db).used <= limits.archiveBytes) return;

  closeAbandonedCalls(db);
  db.transaction(() => {
    // A call in progress holds copies that no row refers to yet.
    if (db.get("SELECT 1 FROM calls")) return;
    db.run("DELETE FROM turns WHERE at <= ?", cutoff);
    dropUntil(db, cutoff);
    let ages = db.all<{ at: number }>(`${AGES} ORDER BY at`);
    while (ages.length > 0 && sizeOf(db).used > limits.archiveBytes * 0.75) {
      const last = Math.floor(ages.length / 4);
      dropUntil(db, ages[last]?.at ?? cutoff);
      ages = ages.slice(last + 1);
    }
    db.run("UPDATE trees SET edition = hex(randomblob(16))");
  });
  const { used, free } = sizeOf(db);
  if (free > used) db.run("VACUUM");
}

/** The newest turn stays whatever its size: it is the one that a user is about to want. */
function dropUntil(db: Sqlite, at: number): void {
  db.run("DELETE FROM turns WHERE at <= ? AND at < (SELECT max(at) FROM turns)", at);
  db.run("DELETE FROM trees WHERE at <= ?", at);
  db.run(`
    DELETE FROM contents WHERE hash IN (
      SELECT hash FROM contents
      EXCEPT SELECT before ->> 'hash' FROM changes
      EXCEPT SELECT after ->> 'hash' FROM changes
      EXCEPT SELECT value ->> 'hash' FROM folders, json_each(entries)
    )`);
}

function sizeOf(db: Sqlite): { used: number; free: number } {
  return db.get(`
    SELECT (page_count - freelist_count) * page_size AS used, freelist_count * page_size AS free
    FROM pragma_page_count, pragma_freelist_count, pragma_page_size`) as { used: number; free: number };
}
