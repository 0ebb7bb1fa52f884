import type { Secrets } from "../../host/secrets/secrets.js";

/** The last word of a line and the first of the next, with any lines of one word between them. */
const ACROSS_LINES = /(?<!\S)\S+(?:\n *\S+)+/g;
/** The lines of a table's cell have become one. */
const CELL = /(?<=\| )[^|\n]{8,}(?= \|)/g;
/** Plain words and numbers are not worth the search. */
const LIKE_A_KEY = /[a-z]\d|\d[a-z]|[a-z][A-Z]|_/;
const MOST_LINES = 8;

/** A page breaks a long key wherever its line is full. Put together again, the key is recognised and masked. */
export function withSecretsWhole(text: string, secrets: Secrets): string {
  const shown = (word: string): number => secrets.redact(word).replace(/\[redacted:[^\]]*\]/g, "").length;

  function mend(found: string, gap: RegExp, joint: string): string {
    const words = found.split(gap);
    const { length } = words;
    for (let at = 0; at < words.length; at++) {
      let apart = shown(words[at] ?? "");
      for (let count = 2; count <= MOST_LINES && at + count <= words.length; count++) {
        const whole = words.slice(at, at + count).join("");
        apart += shown(words[at + count - 1] ?? "");
        if (shown(whole) >= apart) continue;
        words.splice(at, count, whole);
        [count, apart] = [1, shown(whole)];
      }
    }
    return words.length < length ? words.join(joint) : found;
  }

  return text
    .replace(ACROSS_LINES, (found) => mend(found, /\n */, "\n"))
    .replace(CELL, (cell) => (LIKE_A_KEY.test(cell) ? mend(cell, / |<br>/, " ") : cell));
}
