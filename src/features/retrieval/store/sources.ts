import { createHash } from "node:crypto";
import type { Sqlite } from "../../../host/store/sqlite.js";
import { chunkDocument, type Document } from "../../documents/index.js";
import { stampOf } from "../stamp.js";
import { partsIn } from "./words.js";

/** About 200 tokens of prose, which the smallest models take whole. */
const CHUNKING = { size: 800, overlap: 100 };

/** A file, named by its resolved path, or a text, whose name starts with `text:`. */
export interface IndexedSource {
  name: string;
  stamp: string;
}

export interface Content extends IndexedSource {
  /** Absent for a file that cannot be read, which is remembered so that it is not tried again. */
  document?: Document;
  /** Why it could not be read, in a sentence. */
  problem?: string;
}

/** Holds a list of files against the index: those that must be read, and the indexed files that the list lacks. */
export function compare(db: Sqlite, files: string[]): { changed: IndexedSource[]; others: string[] } {
  // A file that gave no passage and no reason was of a format that could not be read then, so it is tried again.
  const isSettled = "problem IS NOT NULL OR EXISTS (SELECT 1 FROM places WHERE source = sources.id)";
  const rows = db.all<IndexedSource>(
    `SELECT name, iif(${isSettled}, stamp, NULL) AS stamp FROM sources WHERE name GLOB '/*'`,
  );
  const stamps = new Map(rows.map(({ name, stamp }) => [name, stamp]));
  const changed = files.flatMap((name) => {
    const stamp = stampOf(name) ?? "";
    return stamp === stamps.get(name) ? [] : { name, stamp };
  });
  for (const name of files) stamps.delete(name);
  return { changed, others: [...stamps.keys()] };
}

export function put(db: Sqlite, contents: Content[]): void {
  db.transaction(() => {
    for (const { name, stamp, document, problem = "" } of contents) {
      const chunks = document ? chunkDocument(document, CHUNKING) : [];
      db.run("DELETE FROM sources WHERE name = ?", name);
      db.run(
        "INSERT INTO sources (name, stamp, problem) VALUES (?, ?, ?)",
        name,
        stamp,
        chunks.length > 0 ? null : problem,
      );
      for (const { text, line, page = null } of chunks) {
        const hash = createHash("sha256").update(text).digest();
        db.run("INSERT OR IGNORE INTO passages (hash, text, parts) VALUES (?, ?, ?)", hash, text, partsIn(text));
        db.run(
          "INSERT INTO places SELECT s.id, p.id, ?, ? FROM sources s, passages p WHERE name = ? AND hash = ?",
          ...[line, page, name, hash],
        );
      }
    }
  });
}

export function problems(db: Sqlite): { name: string; problem: string }[] {
  return db.all("SELECT name, problem FROM sources WHERE problem != '' ORDER BY name");
}

/** Removes these sources, and then every passage that is no longer anywhere. */
export function forget(db: Sqlite, names: string[]): void {
  db.transaction(() => {
    for (const name of names) db.run("DELETE FROM sources WHERE name = ?", name);
    db.run("DELETE FROM passages WHERE id IN (SELECT id FROM passages EXCEPT SELECT passage FROM places)");
  });
}

export function count(db: Sqlite): { sources: number; passages: number } {
  const sql = "SELECT count(DISTINCT source) AS sources, count(*) AS passages FROM places";
  return db.get(sql) ?? { sources: 0, passages: 0 };
}

/** Empties the file and does not delete it, since another process may have it open. */
export function clear(db: Sqlite): void {
  db.transaction(() => {
    for (const table of ["model", "sources", "passages"]) db.run(`DELETE FROM ${table}`);
    for (const table of ["stems", "spellings"]) db.run(`INSERT INTO ${table} (${table}) VALUES ('delete-all')`);
  });
  db.run("VACUUM");
  db.get("PRAGMA wal_checkpoint(TRUNCATE)");
}
