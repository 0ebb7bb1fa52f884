import type { Sqlite } from "../../../host/store/sqlite.js";
import type { EmbeddingModel } from "../embedders/choice.js";
import { best } from "./signs.js";
import type { IndexedSource } from "./sources.js";
import { candidates, checkFit, cosines } from "./vectors.js";
import { anyOf, rarest, withNearSpellings, wordsOf } from "./words.js";

/** How many passages a search by meaning takes for their words, and how many it gives to choose from. */
const MAX_PASSAGES = 200;
/** Words add up to this much to a cosine, and half of it at this BM25 score: one word that 1 passage in 3,000 holds. */
const WORDS = { weight: 0.5, halfAt: 8 };
const MARK = "\u0001";
const MARKED = new RegExp(`${MARK}[^${MARK}]*${MARK}?`, "g");

export interface PassageHit extends IndexedSource {
  line: number;
  page: number | null;
  text: string;
  score: number;
}

export interface WordQuery {
  query: string;
  /** Only these count, whatever else the index holds. */
  files: string[];
  limit: number;
  /** Gives only the best passage of each file. */
  perFile?: boolean;
  /** By how many letters a word may be misspelt. */
  edits?: number;
}

/** Its text is the passage's best line. `matches` counts the passages that it stands for. */
export type WordHit = PassageHit & { matches: number };

/** Ranks by BM25. */
export function byWords(db: Sqlite, { query, files, limit, perFile, edits }: WordQuery): WordHit[] {
  const words = wordsOf(query);
  const match = anyOf(edits ? withNearSpellings(db, words, edits) : words);
  const found = db.all<Omit<WordHit, "text"> & { passage: number }>(
    `WITH found AS MATERIALIZED (SELECT rowid AS passage, -rank AS score FROM stems WHERE stems MATCH ?)
     SELECT passage, name, stamp, line, page, max(score) AS score, count(*) AS matches
     FROM found CROSS JOIN places USING (passage) CROSS JOIN sources ON sources.id = source
     WHERE +name IN (SELECT value FROM json_each(?))
     GROUP BY ${perFile ? "source" : "places.rowid"} ORDER BY score DESC, name, line LIMIT ?`,
    ...[match, JSON.stringify(files), perFile ? limit : 2 * limit],
  );
  // Passages overlap, so two can have one best line.
  const hits = new Map<string, WordHit>();
  for (const { passage, ...hit } of found) {
    if (hits.size === limit) break;
    const { offset, text } = bestLine(db, passage, match);
    const line = hit.line + offset;
    const place = `${hit.name}:${line}`;
    if (!hits.has(place)) hits.set(place, { ...hit, line, text });
  }
  return [...hits.values()];
}

/** The line of a passage that holds the most of the query. A word counts once. */
function bestLine(db: Sqlite, passage: number, match: string): { offset: number; text: string } {
  const sql = `SELECT highlight(stems, 0, ?1, ?1) AS text, highlight(stems, 1, ?1, ?1) AS parts
    FROM stems WHERE stems MATCH ?2 AND rowid = ?3`;
  const { text = "", parts = "" } = db.get<Record<string, string>>(sql, MARK, match, BigInt(passage)) ?? {};
  const partLines = parts.split("\n");
  const lines = text.split("\n").map((line, offset) => {
    const matches = `${line}${partLines[offset]}`.toLowerCase().match(MARKED);
    return { offset, text: line.replaceAll(MARK, "").trim(), worth: [...new Set(matches)].join("").length };
  });
  return lines.reduce((a, b) => (b.worth > a.worth ? b : a));
}

/** Ranks by cosine, plus a bonus for the query's own words. For each passage, best first, it gives all its places. */
export function byMeaning(db: Sqlite, query: string, vector: Float32Array, by: EmbeddingModel): PassageHit[][] {
  checkFit(db, by, vector);
  const worded = db.all<{ id: number; bm25: number }>(
    "SELECT rowid AS id, -bm25(stems) AS bm25 FROM stems WHERE stems MATCH ? ORDER BY bm25 DESC LIMIT ?",
    ...[anyOf(rarest(db, wordsOf(query))), MAX_PASSAGES],
  );
  const bonus = new Map(worded.map(({ id, bm25 }) => [id, (WORDS.weight * bm25) / (bm25 + WORDS.halfAt)]));
  const ids = [...new Set([...candidates(db, vector), ...bonus.keys()])];
  const cosine = cosines(db, ids, vector);
  const scored = ids.map((id) => ({ id, score: (cosine.get(id) ?? 0) + (bonus.get(id) ?? 0) }));
  const sql = `SELECT name, stamp, line, page, text, ? AS score
    FROM places JOIN sources ON sources.id = source JOIN passages ON passages.id = passage
    WHERE passage = ? ORDER BY name, line LIMIT 20`;
  return best(scored, MAX_PASSAGES).map(({ id, score }) => db.all<PassageHit>(sql, score, id));
}
