import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { scratch } from "../../../test/support/scratch.js";
import { createStore } from "./store.js";

const text = (minLength, maxLength) =>
  fc.string({ unit: fc.constantFrom(..."aAbéÉσς日本😀 \"'%_*"), minLength, maxLength });

test.each([
  ["by reading them all", 60],
  ["through the index", 900],
])("search finds exactly the facts that hold the text, %s", async (_, size) => {
  const store = createStore(scratch().home);
  onTestFinished(store.close);
  const memory = store.memory("/here");
  const expected = new Map();
  for (const [index, value] of fc.sample(text(1, 12), size).entries()) {
    const key = `k${index % Math.floor(size * 0.9)}`;
    if (expected.get(key) !== value) expected.delete(key);
    expected.set(key, value);
    await memory.save({ key, value, session: "s" });
    if (index % 10 === 0) await store.memory("/elsewhere").save({ key, value, session: "s" });
    if (index % 7 === 0) expect(await memory.delete(`k${index >> 1}`)).toBe(expected.delete(`k${index >> 1}`));
  }
  expect((await memory.tally()).count).toBe(expected.size);

  await fc.assert(
    fc.asyncProperty(fc.oneof(text(0, 4), fc.constantFrom("K1", "k12", "a OR b")), async (query) => {
      const holds = (entry) => entry.some((part) => part.toUpperCase().includes(query.toUpperCase()));
      const found = await memory.search(query, size);
      expect(found.map(({ key, value }) => [key, value])).toEqual([...expected].filter(holds).reverse());
    }),
    { numRuns: 300 },
  );
});
