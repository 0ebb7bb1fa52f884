import { distance } from "fastest-levenshtein";
import type { Sqlite } from "../../../host/store/sqlite.js";

const MAX_WORDS = 64;
/** Ranking takes time for each passage that holds a word, and a word that so many hold tells little. */
const MAX_OCCURRENCES = 5000;
const STOP_WORDS = new Set(
  `a an and are as at be by can did do does for from has have how i if in is it me my of on or our should that the their
  there this to was we were what when where which who why will with you your`.split(/\s+/),
);

/** The words that are worth a search. One such as `max_rounds` or `v1.2` stays whole, and is matched as a phrase. */
export function wordsOf(query: string): string[] {
  const all = [...new Set(query.toLowerCase().match(/[\p{L}\p{N}\p{M}]+([_.][\p{L}\p{N}\p{M}]+)*/gu))];
  const telling = all.filter((word) => !STOP_WORDS.has(word));
  return (telling.length > 0 ? telling : all).slice(0, MAX_WORDS);
}

/** A full-text query. The quotes keep a word such as NEAR from being an operator. */
export function anyOf(words: string[]): string {
  return words.map((word) => `"${word}"`).join(" OR ") || '""';
}

/** As many of the words as can be ranked quickly, from the rarest on. */
export function rarest(db: Sqlite, words: string[]): string[] {
  const sql = `SELECT count(*) AS count FROM (SELECT 1 FROM stems WHERE stems MATCH ? LIMIT ${MAX_OCCURRENCES + 1})`;
  const counted = words.map((word) => ({ word, count: db.get<{ count: number }>(sql, anyOf([word]))?.count ?? 0 }));
  const chosen: string[] = [];
  let total = 0;
  for (const { word, count } of counted.sort((a, b) => a.count - b.count)) {
    total += count;
    if (total <= MAX_OCCURRENCES) chosen.push(word);
  }
  return chosen;
}

/** The words, and those of the index that are at most `edits` letters from one of them. */
export function withNearSpellings(db: Sqlite, words: string[], edits: number): string[] {
  const sql = "SELECT term FROM vocabulary WHERE length(term) BETWEEN ? AND ?";
  const near = words.flatMap((word) => {
    // Two edits would turn a word of three letters into almost any other.
    const most = Math.min(edits, Math.floor((word.length - 1) / 2));
    const terms = db.all<{ term: string }>(sql, word.length - most, word.length + most);
    return terms.map(({ term }) => term).filter((term) => distance(term, word) <= most);
  });
  return [...new Set([...words, ...near])];
}
