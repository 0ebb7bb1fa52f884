import { existsSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { DAY } from "../../core/index.js";
import { entriesMatching } from "../files/regular.js";
import type { Sqlite } from "../store/sqlite.js";
import { IS_EMPTY, repositoriesOf, type UndoArchive } from "./archive.js";
import { callsIn, isAttended } from "./calls.js";
import { objectsIn, vaultOf, vaultsIn } from "./git/vault.js";
import { textAt } from "./state.js";
import { decode } from "./tree.js";

/** A job, or a killed command, still has changes to be found by comparing with its tree. */
const IS_FREE = "workspace NOT IN (SELECT workspace FROM calls)";

/** Drops old turns and trees, then the copies that nothing refers to. Waits for a time when no call is in progress. */
export function pruneArchive({ db, scope }: UndoArchive): void {
  const { limits, settings } = scope;
  const cutoff = Date.now() - limits.archiveDays * DAY;
  // The day of grace makes this a daily job rather than one for every turn.
  const expired = "SELECT 1 FROM turns WHERE at < ?1 UNION ALL SELECT 1 FROM trees WHERE at < ?1 LIMIT 1";
  if (!db.get(expired, cutoff - DAY) && sizeOf(db).used <= limits.archiveBytes) return;

  db.transaction(() => {
    // A call in progress holds copies that no row refers to yet.
    if (callsIn(db, null).some((call) => call.kind === "write" || (call.kind !== "job" && isAttended(call)))) return;
    db.run("DELETE FROM calls WHERE seen <= ?", cutoff);
    db.run(`DELETE FROM turns WHERE at <= ? OR (${IS_EMPTY} AND ${IS_FREE})`, cutoff);
    db.run(`DELETE FROM trees WHERE at <= ? AND ${IS_FREE}`, cutoff);
    dropUnused(db);
    while (sizeOf(db).used > limits.archiveBytes * 0.75 && dropOldest(db, scope.workspace)) dropUnused(db);
    pruneVaults(db, settings.home);
  });
  const { used, free } = sizeOf(db);
  if (free > used) db.run("VACUUM");
}

/** Other workspaces' trees go first, which costs only time. The newest turn stays: a user is about to want it. */
function dropOldest(db: Sqlite, workspace: string): boolean {
  const tree = `SELECT id FROM trees WHERE workspace != ? AND ${IS_FREE} ORDER BY at LIMIT 1`;
  const quarter = "SELECT id FROM turns ORDER BY id LIMIT (SELECT (count(*) + 2) / 4 FROM turns)";
  return (
    db.run(`DELETE FROM trees WHERE id = (${tree})`, workspace) > 0 ||
    db.run(`DELETE FROM turns WHERE id IN (${quarter})`) > 0
  );
}

function dropUnused(db: Sqlite): void {
  const column = (sql: string, ...values: string[]): string[] =>
    db.all<{ text: string }>(sql, ...values).map(({ text }) => text);
  const used = new Set(
    column("SELECT before ->> 'hash' AS text FROM changes UNION SELECT after ->> 'hash' FROM changes"),
  );
  for (const id of column("SELECT id AS text FROM listings")) {
    const [entries = "[]"] = column("SELECT entries AS text FROM listings WHERE id = ?", id);
    for (const [, state] of decode(entries)) if (state.kind === "file") used.add(state.hash);
  }
  for (const hash of column("SELECT hash AS text FROM contents WHERE is_list")) {
    const [chunks = ""] = used.has(hash)
      ? column("SELECT CAST(bytes AS TEXT) AS text FROM contents WHERE hash = ?", hash)
      : [];
    for (const chunk of chunks.split(" ")) used.add(chunk);
  }
  for (const hash of column("SELECT hash AS text FROM contents"))
    if (!used.has(hash)) db.run("DELETE FROM contents WHERE hash = ?", hash);
}

/** The objects that a repository had dropped when `lastTurn` was the newest. No later turn refers to them. */
interface Dropped {
  lastTurn: number;
  names: string[];
}

function pruneVaults(db: Sqlite, home: string): void {
  const inUse = "SELECT workspace FROM turns UNION SELECT workspace FROM trees";
  db.run(`DELETE FROM repositories WHERE workspace NOT IN (${inUse})`);
  const repositories = new Map(repositoriesOf(db, null).map((path) => [vaultOf(home, path), path]));
  for (const vault of entriesMatching(vaultsIn(home), /^[0-9a-f]{16}$/)) {
    const repository = repositories.get(vault);
    if (repository) pruneVault(db, vault, repository);
    else rmSync(vault, { recursive: true, force: true });
  }
}

function pruneVault(db: Sqlite, vault: string, repository: string): void {
  const users = "workspace IN (SELECT workspace FROM repositories WHERE path = ?)";
  const file = join(vault, "dropped.json");
  const isDropped = (name: string): boolean => !existsSync(join(repository, "objects", name));
  const dropped: Dropped | undefined = existsSync(file) ? JSON.parse(textAt(file)) : undefined;
  if (dropped && db.get(`SELECT 1 FROM turns WHERE ${users} AND id <= ?`, repository, dropped.lastTurn)) return;
  if (db.get(`SELECT 1 FROM calls WHERE ${users}`, repository)) return;

  for (const name of dropped?.names.filter(isDropped) ?? []) rmSync(join(vault, name), { force: true });
  rmSync(file, { force: true });
  const names = objectsIn(vault).filter(isDropped);
  if (names.length === 0) return;
  // A tree may name a blob that only these still hold.
  db.run(`DELETE FROM trees WHERE ${users}`, repository);
  const { lastTurn } = db.get("SELECT coalesce(max(id), 0) AS lastTurn FROM turns") as Dropped;
  writeFileSync(file, JSON.stringify({ lastTurn, names } satisfies Dropped));
}

function sizeOf(db: Sqlite): { used: number; free: number } {
  return db.get(`
    SELECT (page_count - freelist_count) * page_size AS used, freelist_count * page_size AS free
    FROM pragma_page_count, pragma_freelist_count, pragma_page_size`) as { used: number; free: number };
}
