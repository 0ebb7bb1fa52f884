import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { cli, RUN_LINE } from "./support/cli.js";
import { scratch } from "./support/scratch.js";
import { calling, scriptedModel } from "./support/scripted-model.js";
import { serveFrom } from "./support/serve.js";

const example = (name) => fileURLToPath(new URL(`../examples/${name}`, import.meta.url));

test("the examples have no fault", async () => {
  const { stdout } = await cli(scratch(), ["validate", example("")]);
  expect(stdout).toBe("0 errors, 0 warnings. Loaded 4 workflows, 1 agency, 1 component.\n");
});

test.each([
  ["shipping-quote", { kilos: 2.5, zone: "europe" }, '{"euros":15,"arrives":"in 4 days"}'],
  ["slugify", { title: "Hello, World!" }, "hello-world"],
  ["slugify", { title: "Top 10", separator: "_" }, "top_10"],
  ["help-desk", { question: "Refund?" }, '{"desk":"billing","subject":"Refund?","next":"Send us the invoice number."}'],
  ["help-desk", { input: "It hangs" }, '{"desk":"technical","subject":"It hangs","next":"Send us the error message."}'],
])("%s answers %j", async (name, input, result) => {
  const ran = await cli(scratch(), ["run", example(name), "--input", JSON.stringify(input)]);
  expect(ran).toEqual({ code: 0, stdout: `${result}\n`, stderr: expect.stringMatching(RUN_LINE) });
});

test("shipping-quote is served, and checks its input", async () => {
  const { send } = await serveFrom(scratch(), example("shipping-quote"));
  const quote = async (json) => (await send("/quote", { json })).body;
  expect((await quote({ kilos: 1, zone: "world" })).data).toEqual({ euros: 9, arrives: "in 10 days" });
  expect((await quote({ kilos: 31, zone: "moon" })).error.details.errors.map(({ field }) => field)).toEqual([
    "kilos",
    "zone",
  ]);
});

test("writing-desk gives a model three tools", async () => {
  const model = await scriptedModel([
    calling("reading-time", { text: "One  two\nthree" }),
    calling("find-todos", { draft: "my draft.md" }),
    calling("summarise", { text: "A long story" }),
    "In short.",
  ]);
  const box = scratch({ "my draft.md": "Title\nTODO: an ending\n" });
  const { code, stderr } = await cli(box, [example("writing-desk"), "-p", "Check my draft", ...model.flags]);
  expect(code, stderr).toBe(0);
  expect(model.requests[3].messages.at(-1).content).toBe("Sum this up in one sentence: A long story");
  expect(model.results()).toEqual(['{"words":3,"minutes":1}', "2:TODO: an ending", "In short."]);
});
