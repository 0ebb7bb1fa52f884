import type { Secrets } from "../../host/secrets/secrets.js";

/** The last word of a line and the first of the next, with any lines of one word between them. */
const ACROSS_LINES = /(?<!\S)\S+(?:\n *\S+)+/g;
const MOST_LINES = 8;

/** A page breaks a long key wherever its line is full. Put together again, the key is recognised and masked. */
export function withSecretsWhole(text: string, secrets: Secrets): string {
  const shown = (word: string): number => secrets.redact(word).replace(/\[redacted:[^\]]*\]/g, "").length;
  return text.replace(ACROSS_LINES, (found) => {
    const words = found.split(/\n */);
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
    return words.length < length ? words.join("\n") : found;
  });
}
