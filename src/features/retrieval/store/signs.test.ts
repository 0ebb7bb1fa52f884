import fc from "fast-check";
import { expect, test } from "vitest";
import { shortlist, signsOf } from "./signs.js";

const vector = fc
  .array(fc.integer({ min: -9, max: 9 }), { minLength: 19, maxLength: 19 })
  .map((a) => Float32Array.from(a));

test("the shortlist is the vectors whose signs agree best with the query", () => {
  const property = fc.property(fc.array(vector, { maxLength: 30 }), vector, (vectors, query) => {
    const table = { ids: [...vectors.keys()], bytes: Buffer.concat(vectors.map(signsOf)) };
    const agreement = (id) => query.reduce((sum, value, at) => sum + (vectors[id][at] > 0 ? value : 0), 0);
    const scoresOf = (ids) => ids.map(agreement).sort((a, b) => b - a);
    expect(scoresOf(shortlist(table, query, 5))).toEqual(scoresOf(table.ids).slice(0, 5));
  });
  fc.assert(property, { seed: 1 });
});
