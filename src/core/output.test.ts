import fc from "fast-check";
import { expect, test } from "vitest";
import { longLinesOf } from "./output.js";

test("the long lines are those that a split finds, each with its place", () => {
  const texts = fc.string({ unit: fc.constantFrom("a", "b", "b", "\n"), maxLength: 60, size: "max" });
  fc.assert(
    fc.property(texts, fc.integer({ min: 1, max: 8 }), (text, least) => {
      const expected = [...text.matchAll(/.+/g)].map(({ index, 0: line }) => ({ start: index, line }));
      expect([...longLinesOf(text, least)]).toEqual(expected.filter(({ line }) => line.length >= least));
    }),
  );
});
