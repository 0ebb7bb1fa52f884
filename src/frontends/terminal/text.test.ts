import { stripVTControlCharacters } from "node:util";
import { wrapTextWithAnsi } from "@earendil-works/pi-tui";
import fc from "fast-check";
import { expect, test } from "vitest";
import { hang } from "./text.js";

test("a long text is wrapped in pieces as it would be whole", () => {
  const word = fc.constantFrom("a ", "word ", "longer words ", "日本語 ", "é👩‍👩‍👧 ", "\x1b[1mbold\x1b[22m ", "end.\n");
  const plain = (rows) => rows.map((row) => stripVTControlCharacters(row).trimEnd());
  fc.assert(
    fc.property(
      fc.array(word, { minLength: 200, maxLength: 400 }),
      fc.integer({ min: 20, max: 100 }),
      (words, width) => {
        expect(plain(hang("", words.join(""), width))).toEqual(plain(wrapTextWithAnsi(words.join(""), width)));
      },
    ),
    { seed: 1, numRuns: 30 },
  );
});

test("a pasted line of 300 KB is wrapped whole, and keeps its style", () => {
  const rows = hang("", `\x1b[1m${"0123456789".repeat(30_000)}\x1b[22m`, 100);
  expect([rows.length, new Set(rows.slice(0, -1))]).toEqual([3000, new Set([`\x1b[1m${"0123456789".repeat(10)}`])]);
});
