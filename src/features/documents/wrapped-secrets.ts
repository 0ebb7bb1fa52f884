import type { Secrets } from "../../host/secrets/secrets.js";

/** The last word of a line and the first of the next, with any lines of one word between them. */
const ACROSS_LINES = /(?<!\S)\S+(?:\n *\S+)+/g;
/** The lines of a table's cell have become one. */
const CELL = /(?<=\| )[^|\n]{8,}(?= \|)/g;
const ALIGNED_TEXT = /(?<=^(```|~~~~)\n).+?(?=\n\1$)/gms;
/** Plain words and numbers are not worth the search. */
const LIKE_A_KEY = /[a-z]\d|\d[a-z]|[a-z][A-Z]|_/;
const MOST_LINES = 8;

/** Words of one line of aligned text, with wide gaps on both sides. */
interface Stretch {
  text: string;
  /** The spaces before it. */
  gap: string;
  start: number;
  end: number;
  /** It, and the stretches straight above and below it. */
  column: Stretch[];
}

/** A page breaks a long key wherever its line is full. Put together again, the key is recognised and masked. */
export function withSecretsWhole(text: string, secrets: Secrets): string {
  // Each word is tried with several of its neighbours.
  const lengths = new Map<string, number>();
  function shown(word: string): number {
    const length = lengths.get(word) ?? secrets.redact(word).replace(/\[redacted:[^\]]*\]/g, "").length;
    lengths.set(word, length);
    return length;
  }

  /** The first part of a secret takes in the others, which are left empty. */
  function joined(parts: string[]): string[] {
    const words = [...parts];
    for (let at = 0; at < words.length; at++) {
      let apart = shown(words[at] ?? "");
      for (let next = at + 1, taken = at; words[at] && next < Math.min(taken + MOST_LINES, words.length); next++) {
        const whole = words.slice(at, next + 1).join("");
        apart += shown(words[next] ?? "");
        if (shown(whole) >= apart) continue;
        // The secret starts in a later word.
        if (shown(whole) >= shown(words[at] ?? "") + shown(words.slice(at + 1, next + 1).join(""))) break;
        words.fill("", at, next + 1)[at] = whole;
        [taken, apart] = [next, shown(whole)];
      }
    }
    return words;
  }

  function mend(found: string, gap: RegExp, joint: string): string {
    const parts = found.split(gap).filter(Boolean);
    const words = joined(parts).filter(Boolean);
    return words.length < parts.length ? words.join(joint) : found;
  }

  /** The other columns keep their rows. */
  function mendColumns(block: string): string {
    const lines = stretchesOf(block);
    for (const column of new Set(lines.flat().map((stretch) => stretch.column))) {
      const texts = column.map((stretch) => stretch.text).join("\n");
      if (!LIKE_A_KEY.test(texts)) continue;
      const mended = texts.replace(ACROSS_LINES, (found) => joined(found.split("\n")).join("\n")).split("\n");
      for (const [index, stretch] of column.entries())
        stretch.text = (mended[index] ?? "").padEnd(stretch.end - stretch.start);
    }
    return lines.map((line) => line.reduce((all, each) => all + each.gap + each.text, "").trimEnd()).join("\n");
  }

  return text
    .replace(ALIGNED_TEXT, mendColumns)
    .replace(ACROSS_LINES, (found) => mend(found, /\n */, "\n"))
    .replace(CELL, (cell) => (LIKE_A_KEY.test(cell) ? mend(cell, / |<br>/, " ") : cell));
}

function stretchesOf(block: string): Stretch[][] {
  let above: Stretch[] = [];
  return block.split("\n").map((line) => {
    const open = new Set(above);
    above = [...line.matchAll(/( *)([^ ]+(?: [^ ]+)*)/g)].map(({ index, 1: gap = "", 2: text = "" }) => {
      const [start, end] = [index + gap.length, index + gap.length + text.length];
      const over = [...open].find((other) => other.start < end && other.end > start);
      if (over) open.delete(over);
      const stretch: Stretch = { text, gap, start, end, column: over?.column ?? [] };
      stretch.column.push(stretch);
      return stretch;
    });
    return above;
  });
}
