import { distance } from "fastest-levenshtein";
import type { Sqlite } from "../../../host/store/sqlite.js";

export const MAX_WORDS = 64;
/** Ranking takes time for each passage that holds a word, and a word that so many hold tells little. */
const MAX_OCCURRENCES = 5000;
const STOP_WORDS = new Set(
  `a an and are as at be by can did do does for from has have how i if in is it me my of on or our should that the their
  there this to was we were what when where which who why will with you your`.split(/\s+/),
);

/** A letter of a script that puts no space around a word, or none before its ending. */
const UNSPACED = String.raw`[\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{sc=Hangul}]`;
const UNSPACED_RUN = new RegExp(`${UNSPACED}+`, "gu");
/** Where a part ends, as in `parse|URL|Text` and `東|京`. */
const JOINT = new RegExp(
  String.raw`[\p{Ll}\p{N}](?=\p{Lu})|\p{Lu}(?=\p{Lu}\p{Ll}{2})|${UNSPACED}|.(?=${UNSPACED})`,
  "gu",
);
const WORD = /[\p{L}\p{N}\p{M}]+([_.][\p{L}\p{N}\p{M}]+)*/gu;

const apart = (text: string): string => text.replace(JOINT, "$& ").trim();

/** ASCII has only the joints of letter case, which one pass finds several times as fast. */
const ASCII_JOINT = /[a-z\d](?=[A-Z])|[A-Z](?=[A-Z][a-z]{2})/g;
const JOINED_OR_BREAK = new RegExp(String.raw`\n|(?<![\w.])[\w.]*?(?:${ASCII_JOINT.source})[\w.]*`, "g");
const NOT_ASCII = /[\u0080-\uffff]/;

/** Line for line, the words that SQLite would not take apart, in their parts. They are indexed beside the text. */
export function partsIn(text: string): string {
  if (NOT_ASCII.test(text)) return text.split("\n").map(partsInLine).join("\n");
  return (text.match(JOINED_OR_BREAK) ?? []).join(" ").replace(ASCII_JOINT, "$& ");
}

function partsInLine(line: string): string {
  if (!NOT_ASCII.test(line)) return partsIn(line);
  const joined = line.match(WORD)?.filter((word) => word.search(JOINT) >= 0) ?? [];
  return apart(joined.join(" "));
}

/** With no dictionary to tell where words end, each two letters in a row count as one. */
function pairsOf(run: string): string[] {
  const letters = [...run];
  return letters.length === 1 ? letters : letters.slice(1).map((letter, at) => `${letters[at]}${letter}`);
}

/** The words that are worth a search. One such as `max_rounds` or `v1.2` stays whole, and is matched as a phrase. */
export function allWordsOf(query: string): string[] {
  const spaced = query.replace(UNSPACED_RUN, (run) => ` ${pairsOf(run).join(" ")} `);
  const forms = (spaced.match(WORD) ?? []).flatMap((word) => [word, apart(word)]);
  const all = [...new Set(forms.map((form) => form.toLowerCase()))];
  const telling = all.filter((word) => !STOP_WORDS.has(word));
  return telling.length > 0 ? telling : all;
}

export const wordsOf = (query: string): string[] => allWordsOf(query).slice(0, MAX_WORDS);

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
  db.transaction(() => {
    db.run("INSERT INTO spellings (rowid, text) SELECT id, text FROM passages WHERE id > (SELECT up_to FROM spelled)");
    db.run("UPDATE spelled SET up_to = (SELECT coalesce(max(id), 0) FROM passages)");
  });
  const sql = "SELECT term FROM vocabulary WHERE length(term) BETWEEN ? AND ?";
  const near = words.flatMap((word) => {
    // Two edits would turn a word of three letters into almost any other.
    const most = Math.min(edits, Math.floor((word.length - 1) / 2));
    const terms = db.all<{ term: string }>(sql, word.length - most, word.length + most);
    return terms.map(({ term }) => term).filter((term) => distance(term, word) <= most);
  });
  return [...new Set([...words, ...near])];
}
