import { renameSync } from "node:fs";
import { join } from "node:path";
import type { Turn } from "../../core/index.js";
import { entriesMatching } from "../files/regular.js";
import { isDamaged, openSqlite, type Sqlite } from "../store/sqlite.js";
import type { Waiters } from "../store/waiting.js";
import type { Contents } from "./contents.js";
import type { UndoScope } from "./coverage.js";
import { fromRaw, raw } from "./names.js";
import { type Change, lstat } from "./state.js";

/** Entry N takes an archive from version N to N + 1. A released entry never changes: add a new one. */
const MIGRATIONS = [
  `
  CREATE TABLE contents (hash TEXT PRIMARY KEY, bytes BLOB NOT NULL);

  CREATE TABLE turns (
    id INTEGER PRIMARY KEY,
    workspace TEXT NOT NULL,
    turn TEXT NOT NULL,
    title TEXT NOT NULL,
    at INTEGER NOT NULL,
    UNIQUE (workspace, turn)
  );
  CREATE TABLE changes (
    id INTEGER PRIMARY KEY,
    turn INTEGER NOT NULL REFERENCES turns ON DELETE CASCADE,
    path TEXT NOT NULL,
    before TEXT NOT NULL,
    after TEXT NOT NULL
  );
  CREATE INDEX changes_by_turn ON changes (turn);
  CREATE TABLE gaps (turn INTEGER NOT NULL REFERENCES turns ON DELETE CASCADE, text TEXT NOT NULL, UNIQUE (turn, text));

  -- Calls in progress. A row that outlives its process stands for changes that were never recorded.
  CREATE TABLE calls (
    id TEXT PRIMARY KEY,
    pid INTEGER NOT NULL,
    workspace TEXT NOT NULL,
    turn TEXT NOT NULL,
    title TEXT NOT NULL,
    at INTEGER NOT NULL
  );

  -- Each workspace's last tree, so that the next process reads only what changed. Losing it costs only time.
  CREATE TABLE trees (workspace TEXT PRIMARY KEY, edition TEXT NOT NULL, at INTEGER NOT NULL);
  CREATE TABLE folders (
    workspace TEXT NOT NULL REFERENCES trees ON DELETE CASCADE,
    path TEXT NOT NULL,
    summary TEXT NOT NULL,
    entries TEXT NOT NULL,
    PRIMARY KEY (workspace, path)
  );
  `,
  `
  -- What a file tool is about to write, so that undo can take it back after a kill.
  ALTER TABLE calls ADD COLUMN intents TEXT;
  `,
  `
  -- The bytes of a list are the hashes of its chunks.
  ALTER TABLE contents ADD COLUMN is_list INTEGER NOT NULL DEFAULT 0;

  -- A turn takes the next position in its workspace when it changes something, is undone or is redone.
  ALTER TABLE turns ADD COLUMN position INTEGER NOT NULL DEFAULT 0;
  UPDATE turns SET position = id;
  CREATE INDEX turns_by_position ON turns (workspace, position);
  -- done, undone, or halfway between them.
  ALTER TABLE turns ADD COLUMN state TEXT NOT NULL DEFAULT 'done';
  ALTER TABLE changes ADD COLUMN repository TEXT;
  ALTER TABLE changes ADD COLUMN is_late INTEGER NOT NULL DEFAULT 0;

  ALTER TABLE calls ADD COLUMN kind TEXT NOT NULL DEFAULT 'write';
  ALTER TABLE calls ADD COLUMN seen INTEGER NOT NULL DEFAULT 0;
  UPDATE calls SET seen = at;
  ALTER TABLE calls ADD COLUMN roots TEXT NOT NULL DEFAULT '[]';
  ALTER TABLE calls ADD COLUMN job INTEGER;

  -- Each workspace as of its last checkpoint, which all processes share. See tree.ts.
  DROP TABLE folders;
  DROP TABLE trees;
  CREATE TABLE trees (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    workspace TEXT NOT NULL UNIQUE,
    at INTEGER NOT NULL,
    bytes INTEGER NOT NULL DEFAULT 0,
    entries INTEGER NOT NULL DEFAULT 0
  );
  CREATE TABLE listings (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    tree INTEGER NOT NULL REFERENCES trees ON DELETE CASCADE,
    folder TEXT NOT NULL,
    is_whole INTEGER NOT NULL,
    entries TEXT NOT NULL
  );
  CREATE INDEX listings_by_folder ON listings (tree, folder);
  -- The folders of git's data whose objects a workspace's tree and turns may refer to.
  CREATE TABLE repositories (workspace TEXT NOT NULL, path TEXT NOT NULL, PRIMARY KEY (workspace, path));
  `,
];

export interface StoredTurn {
  id: number;
  turn: string;
  title: string;
  at: number;
  state: "done" | "halfway" | "undone";
}

export interface UndoArchive {
  db: Sqlite;
  contents: Contents;
  scope: UndoScope;
}

const archiveFile = (home: string): string => join(home, "undo", "archive.db");

export function openArchive(home: string, waiters?: Waiters): Promise<Sqlite> {
  return openSqlite(archiveFile(home), MIGRATIONS, waiters);
}

/** The archive's writes hold the thread while they wait, so a long lock is sat out before a run of them. */
export function untilFree(db: Sqlite): Promise<void> {
  return db.write(() => {});
}

/** Tells the archive from one that has taken its place. */
export function identityOf(home: string): number | undefined {
  return lstat(archiveFile(home))?.ino;
}

export function isDamage(error: unknown): boolean {
  return error instanceof SyntaxError || isDamaged(error);
}

/** Reads the whole file, and throws if it is damaged. */
export function checkArchive({ db }: UndoArchive): void {
  const verdict = db.get<{ quick_check: string }>("PRAGMA quick_check(1)")?.quick_check;
  if (verdict !== "ok") throw new Error(`The archive is malformed: ${verdict}`);
}

/** Moves a damaged archive out of the way, unless another process has. Gives a sentence for the user. */
export function setAside(home: string, identity: number | undefined): string {
  if (identityOf(home) === identity) renameSync(join(home, "undo"), join(home, `undo-damaged-${Date.now()}`));
  return `Undo's archive was damaged, so earlier turns cannot be undone. It is kept in ${setAsideIn(home).at(-1)}.`;
}

export function setAsideIn(home: string): string[] {
  return entriesMatching(home, /^undo-damaged-\d+$/);
}

const NEXT_POSITION = "(SELECT coalesce(max(position), 0) + 1 FROM turns WHERE workspace = ?1)";

/**
 * Adds to a turn's record, and begins one if need be. `gaps` say what undo does not cover. What is found only
 * `afterwards`, as a job's changes are, leaves the turn in its place.
 */
export function record(
  db: Sqlite,
  workspace: string,
  turn: Pick<Turn, "id" | "title">,
  { changes = [], gaps = [], afterwards = false }: { changes?: Change[]; gaps?: string[]; afterwards?: boolean },
): void {
  // A turn that goes on after it was undone starts a new record, and the old one can still be redone.
  const part = "UPDATE turns SET turn = turn || '/' || position WHERE workspace = ? AND turn = ? AND state != 'done'";
  db.run(part, workspace, turn.id);
  const { id } = db.get(
    `INSERT INTO turns (workspace, turn, title, at, position) VALUES (?1, ?2, ?3, ?4, ${NEXT_POSITION})
     ON CONFLICT DO UPDATE SET at = excluded.at, position = iif(?5, position, excluded.position) RETURNING id`,
    ...[workspace, turn.id, turn.title, Date.now(), Number(afterwards)],
  ) as StoredTurn;
  for (const change of changes) addChange(db, id, change);
  for (const text of gaps) db.run("INSERT OR IGNORE INTO gaps VALUES (?, ?)", id, text);
}

function addChange(db: Sqlite, turn: number, { path, before, after, repository, isLate }: Change): void {
  db.run(
    "INSERT INTO changes (turn, path, before, after, repository, is_late) VALUES (?, ?, ?, ?, ?, ?)",
    ...[turn, raw(path), JSON.stringify(before), JSON.stringify(after), raw(repository ?? ""), Number(!!isLate)],
  );
}

/** Puts these changes in the place of all that a turn has for their paths. */
export function amend(db: Sqlite, turn: StoredTurn, changes: Change[]): void {
  for (const change of changes) {
    db.run("DELETE FROM changes WHERE turn = ? AND path = ?", turn.id, raw(change.path));
    addChange(db, turn.id, change);
  }
}

export function markTurn(db: Sqlite, workspace: string, turn: StoredTurn, state: StoredTurn["state"]): void {
  db.run(`UPDATE turns SET state = ?2, position = ${NEXT_POSITION} WHERE id = ?3`, workspace, state, turn.id);
}

export const IS_EMPTY = `NOT EXISTS (SELECT 1 FROM changes WHERE turn = turns.id)
  AND NOT EXISTS (SELECT 1 FROM gaps WHERE turn = turns.id)`;

/** Newest first. */
export function turnsOf(db: Sqlite, workspace: string): StoredTurn[] {
  return db.all(
    `SELECT id, turn, title, at, state FROM turns WHERE workspace = ? AND NOT (${IS_EMPTY}) ORDER BY position DESC`,
    workspace,
  );
}

export function changesOf(db: Sqlite, turn: StoredTurn): Change[] {
  type Path = string | Uint8Array;
  type Row = { path: Path; before: string; after: string; repository: Path | null; is_late: number };
  return db.all<Row>("SELECT * FROM changes WHERE turn = ? ORDER BY id", turn.id).map((row) => ({
    path: fromRaw(row.path),
    before: JSON.parse(row.before),
    after: JSON.parse(row.after),
    repository: fromRaw(row.repository ?? "") || undefined,
    isLate: row.is_late === 1,
  }));
}

export function gapsOf(db: Sqlite, turn: StoredTurn): string[] {
  return db
    .all<{ text: string }>("SELECT text FROM gaps WHERE turn = ? ORDER BY rowid", turn.id)
    .map((row) => row.text);
}

export function addRepository(db: Sqlite, workspace: string, path: string): void {
  db.run("INSERT OR IGNORE INTO repositories VALUES (?, ?)", workspace, raw(path));
}

/** Of one workspace, or of all. */
export function repositoriesOf(db: Sqlite, workspace: string | null): string[] {
  const query = "SELECT DISTINCT path FROM repositories WHERE workspace = coalesce(?, workspace)";
  return db.all<{ path: string | Uint8Array }>(query, workspace).map(({ path }) => fromRaw(path));
}
