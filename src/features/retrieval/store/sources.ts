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
  /** Why it could not be read, or may be misread, in a sentence. */
  problem?: string;
}

/** Of these files, those that must be read. */
export function changed(db: Sqlite, files: string[]): IndexedSource[] {
  // A file that gave no passage and no reason was of a format that could not be read then, so it is tried again.
  const isSettled = "problem IS NOT NULL OR EXISTS (SELECT 1 FROM places WHERE source = sources.id)";
  const sql = `SELECT json_group_array((SELECT stamp FROM sources WHERE name = value AND (${isSettled}))) AS stamps
    FROM json_each(?)`;
  const stamps: (string | null)[] = JSON.parse(db.get<{ stamps: string }>(sql, JSON.stringify(files))?.stamps ?? "[]");
  return files.flatMap((name, at) => {
    const stamp = stampOf(name) ?? "";
    return stamp === stamps[at] ? [] : { name, stamp };
  });
}

/** A page of the indexed files, in the order of their names. */
export function filesAfter(db: Sqlite, after: string, limit: number): string[] {
  // Every path starts with a slash, which comes just before the zero.
  const sql = `SELECT json_group_array(name) AS names
    FROM (SELECT name FROM sources WHERE name > max(?, '/') AND name < '0' ORDER BY name LIMIT ?)`;
  return JSON.parse(db.get<{ names: string }>(sql, after, limit)?.names ?? "[]");
}

export function put(db: Sqlite, contents: Content[]): void {
  db.transaction(() => {
    const newest = db.get<{ id: number | null }>("SELECT max(id) AS id FROM passages")?.id ?? 0;
    for (const { name, stamp, document, problem = "" } of contents) {
      const chunks = document ? chunkDocument(document, CHUNKING) : [];
      db.run("DELETE FROM sources WHERE name = ?", name);
      db.run(
        "INSERT INTO sources (name, stamp, problem) VALUES (?, ?, ?)",
        name,
        stamp,
        problem || (chunks.length > 0 ? null : ""),
      );
      const source = db.get<{ id: number }>("SELECT last_insert_rowid() AS id")?.id ?? 0;
      for (const { text, line, page = null } of chunks) {
        const hash = createHash("sha256").update(text).digest();
        db.run("INSERT OR IGNORE INTO passages (hash, text, parts) VALUES (?, ?, ?)", hash, text, partsIn(text));
        db.run(
          "INSERT INTO places VALUES (?, (SELECT id FROM passages WHERE hash = ?), ?, ?)",
          source,
          hash,
          line,
          page,
        );
      }
    }
    db.run("INSERT INTO stems (rowid, text, parts) SELECT id, text, parts FROM passages WHERE id > ?", newest);
    // The ids of the last passages are used again once those are gone.
    db.run("UPDATE spelled SET up_to = ?1 WHERE up_to > ?1", newest);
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
