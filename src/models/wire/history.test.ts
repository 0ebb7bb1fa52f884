import fc from "fast-check";
import { expect, test } from "vitest";
import { bodyWriter } from "./history.js";

test("each body is the JSON of its request, however the history changes, and no later one alters it", () => {
  const step = fc.record({ dropped: fc.constantFrom(0, 0, 0, 1, 9), added: fc.array(fc.string({ unit: "binary" })) });
  const property = fc.property(fc.array(step), (steps) => {
    const write = bodyWriter("list");
    let list = [];
    const sent = steps.map(({ dropped, added }, round) => {
      list = [...list.slice(0, Math.max(list.length - dropped, 0)), ...added];
      const items = list.map((item) => JSON.stringify(item));
      const settled = round % 2 ? list.length : Math.max(list.length - 2, 0);
      return { pieces: write({ round }, items.slice(0, settled), items.slice(settled)), expected: { round, list } };
    });
    for (const { pieces, expected } of sent) expect(JSON.parse(Buffer.concat(pieces))).toEqual(expected);
  });
  fc.assert(property);
});
