import type { Sqlite } from "../../../host/store/sqlite.js";
import type { EmbeddingModel } from "../embedders/choice.js";
import { type SignTable, shortlist, signsOf } from "./signs.js";

/** How many vectors are compared in full. Up to this many, a search is exact. */
const SHORTLIST = 500;

export interface Passage {
  hash: Uint8Array;
  text: string;
}

const signTables = new WeakMap<Sqlite, SignTable & { version: string }>();

export function model(db: Sqlite): EmbeddingModel | undefined {
  return db.get<EmbeddingModel>("SELECT backend, name FROM model");
}

/** The passages that have no vector yet. */
export function pending(db: Sqlite): number[] {
  const rows = db.all<{ id: number }>("SELECT id FROM passages EXCEPT SELECT passage FROM vectors");
  return rows.map(({ id }) => id);
}

export function countPending(db: Sqlite): number {
  const sql = "SELECT (SELECT count(*) FROM passages) - (SELECT count(*) FROM vectors) AS count";
  return db.get<{ count: number }>(sql)?.count ?? 0;
}

/** Of these passages, those that still need a vector: another process may be at the same work. */
export function stillPending(db: Sqlite, ids: number[]): Passage[] {
  const sql = "SELECT hash, text FROM passages WHERE id = ? AND id NOT IN (SELECT passage FROM vectors)";
  return ids.flatMap((id) => db.all<Passage>(sql, id));
}

/** The first vectors settle the model, so that a misspelt one binds nothing. */
export function save(db: Sqlite, by: EmbeddingModel, entries: { hash: Uint8Array; vector: Float32Array }[]): void {
  db.transaction(() => {
    db.run("INSERT OR IGNORE INTO model VALUES (1, ?, ?)", by.backend, by.name);
    for (const { hash, vector } of entries) {
      checkFit(db, by, vector);
      const bytes = new Uint8Array(vector.buffer, vector.byteOffset, vector.byteLength);
      db.run(
        "INSERT OR IGNORE INTO vectors SELECT id, ?, ? FROM passages WHERE hash = ?",
        signsOf(vector),
        bytes,
        hash,
      );
    }
  });
}

/** A name can come to mean another model, and another process can be first to fill a new collection. */
export function checkFit(db: Sqlite, by: EmbeddingModel, { byteLength }: Float32Array): void {
  const { backend, name } = model(db) ?? by;
  const { size = byteLength } = db.get<{ size: number }>("SELECT length(vector) AS size FROM vectors LIMIT 1") ?? {};
  if (backend === by.backend && name === by.name && size === byteLength) return;
  throw new Error("The collection's vectors come from another model. Rebuild it: embedding_vectorize with drop: true.");
}

/** The passages that may be nearest to the query. */
export function candidates(db: Sqlite, query: Float32Array): number[] {
  return shortlist(signTable(db), query, SHORTLIST);
}

/** The cosine of each passage that has a vector. All vectors have length 1. */
export function cosines(db: Sqlite, ids: number[], query: Float32Array): Map<number, number> {
  const sql = "SELECT passage, vector FROM vectors WHERE passage IN (SELECT value FROM json_each(?))";
  const rows = db.all<{ passage: number; vector: Uint8Array }>(sql, JSON.stringify(ids));
  return new Map(rows.map(({ passage, vector }) => [passage, dot(vector, query)]));
}

function dot(stored: Uint8Array, query: Float32Array): number {
  const vector = new Float32Array(stored.buffer, stored.byteOffset, query.length);
  let sum = 0;
  for (let at = 0; at < query.length; at++) sum += (vector[at] as number) * (query[at] as number);
  return sum;
}

/** Kept in memory until this process or another writes. One row of everything loads far faster than a row each. */
function signTable(db: Sqlite): SignTable {
  const version = JSON.stringify(db.get("SELECT data_version, total_changes() FROM pragma_data_version"));
  const kept = signTables.get(db);
  if (kept?.version === version) return kept;
  const all = db.get<{ ids: string; bytes: Uint8Array | null }>(
    "SELECT json_group_array(passage) AS ids, CAST(group_concat(signs, '') AS BLOB) AS bytes FROM vectors",
  );
  const table = { version, ids: JSON.parse(all?.ids ?? "[]"), bytes: all?.bytes ?? new Uint8Array() };
  signTables.set(db, table);
  return table;
}
