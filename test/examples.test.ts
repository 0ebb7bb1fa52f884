import { json } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { cli, RUN_LINE } from "./support/cli.js";
import { mockEmbedder } from "./support/embedder.js";
import { smtpServer } from "./support/mail.js";
import { scratch } from "./support/scratch.js";
import { calling, scriptedModel } from "./support/scripted-model.js";
import { serveFrom } from "./support/serve.js";
import { serve } from "./support/server.js";

const example = (name) => fileURLToPath(new URL(`../examples/${name}`, import.meta.url));

test("the examples have no fault", async () => {
  const { stdout } = await cli(scratch(), ["validate", example("")]);
  expect(stdout).toBe("0 errors, 0 warnings. Loaded 7 workflows, 1 agency, 1 component.\n");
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

test("triage stores tickets and pages once, and nightly-report mails them after an approval", async () => {
  const model = await scriptedModel([
    '{"team": "legal"}',
    '{"team": "technical", "urgent": true}',
    '{"team": "sales", "urgent": false}',
    "Two tickets.",
  ]);
  const [pages, smtp] = [[], await smtpServer()];
  const PAGER_URL = await serve(async (request, response) => response.end(String(pages.push(await json(request)))));
  const box = scratch({}, { PAGER_URL, HANDLOOM_SQL_DB_PATH: "tickets.db" });
  box.configure(`${smtp.config}[identity]\nemail = "bot@example.com"`);
  const { send } = await serveFrom(box, example("triage"), { args: model.flags });
  expect((await send("/tickets", { json: { id: "T-1", text: "It's down" } })).body.data).toEqual({
    team: "technical",
    urgent: true,
  });
  await send("/tickets", { json: { id: "T-2", text: "A price?" } });
  expect(pages).toEqual([{ ticket: "T-1", team: "technical" }]);

  const parked = await cli(box, [
    "run",
    example("nightly-report"),
    "--input",
    '{"to": "ops@example.com"}',
    ...model.flags,
  ]);
  expect([parked.code, parked.stderr, smtp.messages]).toEqual([3, expect.stringContaining("Two tickets."), []]);
  expect(model.requests[3].messages.at(-1).content).toContain(
    '[{"team":"sales","tickets":1},{"team":"technical","tickets":1}]',
  );
  expect((await cli(box, ["runs", "approve", /run=(\S+)/.exec(parked.stderr)[1]])).code).toBe(0);
  expect(smtp.messages).toEqual([{ to: ["ops@example.com"], source: expect.stringContaining("Two tickets.") }]);
});

test("ask-documents gives the model the nearest passage first", async () => {
  const answer = '{"answer":"Twice a day.","sources":["pets/cats.md"]}';
  const model = await scriptedModel([answer]);
  const box = scratch({ "pets/cats.md": "A cat eats twice a day.", "pets/cars.md": "An engine needs oil." });
  box.configure((await mockEmbedder()).config);
  const input = '{"folder": "pets", "question": "How often do I feed a kitten?"}';
  const { stdout, stderr } = await cli(box, ["run", example("ask-documents"), "--input", input, ...model.flags]);
  expect(stdout, stderr).toBe(`${answer}\n`);
  expect(model.requests[0].messages.at(-1).content).toMatch(/cats\.md.*twice a day.*cars\.md/s);
});
