import { join } from "node:path";
import type { Turn } from "../../core/index.js";
import { openSqlite, type Sqlite } from "../store/sqlite.js";
import { type Change, hashOf } from "./state.js";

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
];

export const DAY_MS = 86_400_000;

export interface StoredTurn {
  id: number;
  turn: string;
  title: string;
  at: number;
}

export function openArchive(home: string): Promise<Sqlite> {
  return openSqlite(join(home, "undo", "archive.db"), MIGRATIONS);
}

/** Adds to a turn's record, and begins one if need be. `gaps` say what undo does not cover. */
export function record(
  db: Sqlite,
  workspace: string,
  turn: Pick<Turn, "id" | "title">,
  { changes = [], gaps, at = Date.now() }: { changes?: Change[]; gaps: string[]; at?: number },
): void {
  const { id } = db.get(
    `INSERT INTO turns (workspace, turn, title, at) VALUES (?, ?, ?, ?)
     ON CONFLICT DO UPDATE SET at = max(at, excluded.at) RETURNING id`,
    ...[workspace, turn.id, turn.title, at],
  ) as StoredTurn;
  for (const { path, before, after } of changes) {
    const states = [JSON.stringify(before), JSON.stringify(after)];
    db.run("INSERT INTO changes (turn, path, before, after) VALUES (?, ?, ?, ?)", id, path, ...states);
  }
  for (const text of gaps) db.run("INSERT OR IGNORE INTO gaps VALUES (?, ?)", id, text);
}

/** Newest first. */
export function turnsOf(db: Sqlite, workspace: string): StoredTurn[] {
  return db.all("SELECT id, turn, title, at FROM turns WHERE workspace = ? ORDER BY at DESC, id DESC", workspace);
}

export function changesOf(db: Sqlite, turn: StoredTurn): Change[] {
  return db
    .all<Record<keyof Change, string>>("SELECT path, before, after FROM changes WHERE turn = ? ORDER BY id", turn.id)
    .map(({ path, before, after }) => ({ path, before: JSON.parse(before), after: JSON.parse(after) }));
}

export function gapsOf(db: Sqlite, turn: StoredTurn): string[] {
  return db
    .all<{ text: string }>("SELECT text FROM gaps WHERE turn = ? ORDER BY rowid", turn.id)
    .map((row) => row.text);
}

export function forget(db: Sqlite, turn: StoredTurn): void {
  db.run("DELETE FROM turns WHERE id = ? AND turn = ?", turn.id, turn.turn);
}

/** Undefined when the copy is missing or damaged. */
export function contentOf(db: Sqlite, hash: string): Buffer | undefined {
  const row = db.get<{ bytes: Uint8Array | null }>("SELECT bytes FROM contents WHERE hash = ?", hash);
  const bytes = row && Buffer.from(row.bytes ?? []);
  return bytes && hashOf(bytes) === hash ? bytes : undefined;
}

/** Gives the hash back. */
export function storeContent(db: Sqlite, hash: string, bytes: Buffer): string {
  db.run("INSERT OR IGNORE INTO contents VALUES (?, coalesce(?, x''))", hash, bytes);
  return hash;
}
