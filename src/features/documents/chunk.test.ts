import fc from "fast-check";
import { expect, test } from "vitest";
import { chunkDocument, chunkText } from "./chunk.js";
import { textOf } from "./document.js";

const pieces = fc.constantFrom("word", "語", "😀", ". ", " ", "\n", "\n\n", "\n# ");
const texts = fc.array(pieces, { maxLength: 120, size: "max" }).map((parts) => parts.join(""));
const bare = (text) => text.replace(/\s/g, "");

test.each([
  ["One.\n\nTwo and more.\n# Next\n\nThree.", 30, 10, ["One.\n\nTwo and more.", "# Next\n\nThree."]],
  ["The first one. A second. The third one.", 28, 0, ["The first one. A second.", "The third one."]],
  ["The first one. A second. The third one.", 28, 12, ["The first one. A second.", "A second. The third one."]],
  [" \n ", 5, 0, []],
])("cuts %j at %i with an overlap of %i", (text, size, overlap, expected) => {
  expect(chunkText(text, { size, overlap }).map((chunk) => chunk.text)).toEqual(expected);
});

test("chunks lose nothing, keep to their size, and split no character", () => {
  const holds = (text, size) => {
    const chunks = chunkText(text, { size, overlap: 0 }).map((chunk) => chunk.text);
    expect(bare(chunks.join(""))).toBe(bare(text));
    expect(chunks.filter((chunk) => !chunk || chunk.length > size || !chunk.isWellFormed())).toEqual([]);
  };
  fc.assert(fc.property(texts, fc.integer({ min: 2, max: 60 }), holds), { seed: 1 });
});

test("a chunk starts on the line and page that it names, whatever the overlap", () => {
  const holds = (pages, size, overlap) => {
    const document = { format: "pdf", parts: pages.map((text, n) => ({ text, page: n + 1, label: `Page ${n + 1}` })) };
    const lines = textOf(document).split("\n");
    for (const { text, line, page } of chunkDocument(document, { size, overlap })) {
      expect(lines[line - 1]).toContain(text.split("\n")[0]);
      expect(pages[page - 1]).toContain(text);
    }
  };
  fc.assert(fc.property(fc.array(texts), fc.integer({ min: 1, max: 60 }), fc.nat(100), holds), { seed: 1 });
});
