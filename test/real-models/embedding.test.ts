import { expect, test } from "vitest";
import { launch } from "../support/cli.js";
import { prepared, SLOW } from "./support.js";

/** For each file, its passage and a question that it answers. */
const PAIRS = {
  "auth.md": ["Users who forgot their password can request a reset link by email.", "recover lost login credentials"],
  "pets.md": ["The kitten dozed on the warm windowsill all afternoon.", "a sleeping cat"],
  "money.md": ["Quarterly revenue rose sharply and profits doubled.", "company earnings went up"],
  "health.md": ["The physician prescribed antibiotics for the infection.", "doctor gave medicine to a sick patient"],
  "garage.md": ["The mechanic replaced the worn brake pads on my sedan.", "car repair"],
  "weather.md": ["Heavy showers and thunder are expected tomorrow evening.", "rain storm forecast"],
  "kitchen.md": ["Knead the dough, let it rise, then put the loaf in the oven.", "how to bake bread"],
  "ops.md": ["The process crashed after it exhausted all available RAM.", "program died, out of memory"],
};

/** Cut short, so that another form of a word counts as the same. */
const contentWords = (text) =>
  text
    .toLowerCase()
    .match(/\b[a-z]{3,4}/g)
    .filter((word) => word !== "the");

test("the local model finds passages by a paraphrase that shares no content word with them", SLOW, async (context) => {
  const passages = Object.entries(PAIRS).map(([file, [passage]]) => [file, passage]);
  const box = await prepared(context, Object.fromEntries(passages), "models/Xenova");
  const call = async (tool, args) => (await launch(box, ["call", tool, JSON.stringify(args)]).done).stdout;
  // The last text has more tokens than the model takes.
  expect(await call("embedding_vectorize", { paths: ["."], texts: ["+".repeat(800)] })).toMatch(/Embedded 9 passages/);

  for (const [file, [passage, query]] of Object.entries(PAIRS)) {
    expect(contentWords(query).filter((word) => contentWords(passage).includes(word))).toEqual([]);
    expect((await call("embedding_search", { query })).split(":")[0], query).toBe(`[${file}`);
  }
});
