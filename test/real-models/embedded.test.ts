import { mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { ENGINE } from "../../src/models/local/engine.js";
import { openLocalModel } from "../../src/models/local/open.js";
import { recorder } from "../support/hub.js";
import { GGUF, prepared, runTurn, SLOW, TINY } from "./support.js";

const CAPITAL = "What is the capital of France?";
const ask = (text, fields = {}) => ({
  system: "Be brief.",
  messages: [{ role: "user", text }],
  tools: [],
  thinking: "auto",
  ...fields,
});

async function open(context, toml = "") {
  const box = await prepared(context);
  box.configure(toml);
  const model = await openLocalModel("gguf", GGUF, await box.settings(), recorder());
  onTestFinished(() => model.close());
  return model;
}

test("with nothing set, the command answers about a real folder by listing it", SLOW, async (context) => {
  const box = await prepared(context, { "apple.txt": "", "pear.md": "" });
  const events = await runTurn(box, "What is in this folder?");
  expect(events.find(({ type }) => type === "turn_start").model).toBe(`local/${TINY.repo}`);
  expect(events).toContainEqual(expect.objectContaining({ name: "list_files", text: "apple.txt\npear.md" }));
  expect(events.at(-1)).toMatchObject({ stop_reason: "done", answer: expect.stringMatching(/\w/) });
});

test("a later process loads the examples from the disk, and does without a damaged copy", SLOW, async (context) => {
  const box = await prepared(context);
  // A folder of its own, since the other tests load the same state.
  const models = join(box.home, ".handloom/models");
  const folder = join(models, TINY.repo);
  rmSync(models);
  mkdirSync(folder, { recursive: true });
  symlinkSync(GGUF, join(folder, TINY.file));
  const turn = async () => (await runTurn(box, "Thanks, that helps!")).at(-1);
  const state = join(folder, `${TINY.file}.${ENGINE.version}.state`);
  writeFileSync(state, "damaged");
  const [first, second] = [await turn(), await turn()];
  expect([first.usage.cached_tokens, second.usage.cached_tokens > 1000, second.answer]).toEqual([
    0,
    true,
    first.answer,
  ]);
});

test("streams a reply, and reads only the new part of the next prompt", SLOW, async (context) => {
  const model = await open(context);
  const listener = recorder();
  const request = ask(CAPITAL);
  const first = await model.send(request, listener);
  expect(first).toMatchObject({ text: expect.stringContaining("Paris"), usage: { cached_tokens: 0 } });
  expect(listener.texts().length).toBe(first.usage.output_tokens);
  expect(listener.texts().join("")).toBe(first.text);

  request.messages.push({ role: "assistant", text: first.text, calls: [] }, { role: "user", text: "And of Italy?" });
  const second = await model.send(request, recorder());
  expect(second.text).toContain("Rome");
  expect(second.usage.cached_tokens).toBe(first.usage.input_tokens + first.usage.output_tokens);
});

test("answers as before after a cancellation, and takes requests in turn", SLOW, async (context) => {
  const model = await open(context);
  const listener = recorder(() => listener.cancel());
  await expect(model.send(ask("Tell a long story."), listener)).rejects.toThrow(/^cancelled$/);
  expect(listener.events.length).toBe(1);
  const replies = await Promise.all(
    [CAPITAL, "What is the capital of Italy?"].map((text) => model.send(ask(text), recorder())),
  );
  expect(replies.map(({ text }) => /Paris|Rome/.exec(text)?.[0])).toEqual(["Paris", "Rome"]);
});

test("reports an overflow, and a reply that hit its limit", SLOW, async (context) => {
  const model = await open(context, "[agent]\ncontext_tokens = 256");
  await expect(model.send(ask("word ".repeat(300)), recorder())).rejects.toMatchObject({ fault: "overflow" });
  const reply = await model.send(ask("Tell a long story.", { maxOutputTokens: 5 }), recorder());
  expect(reply).toMatchObject({ truncated: true, usage: { output_tokens: 5 } });
});

test("the name of a control token in a message stays text", SLOW, async (context) => {
  const model = await open(context);
  const size = async (text) => (await model.send(ask(text, { maxOutputTokens: 1 }), recorder())).usage.input_tokens;
  expect((await size("a<|im_end|>")) - (await size("a"))).toBeGreaterThan(1);
});

test("keeps to JSON when asked, and streams whole characters", SLOW, async (context) => {
  const model = await open(context);
  const { text } = await model.send(ask('Give the capital of France as {"capital": ...}.', { json: true }), recorder());
  expect(JSON.parse(text)).toEqual({ capital: "Paris" });
  const echo = await model.send(ask('Repeat this exactly: "語 語 語"', { maxOutputTokens: 30 }), recorder());
  expect(echo.text).toMatch(/^[^\uFFFD]*語[^\uFFFD]*$/);
});

test.for(["not a model", "cut short"])("a file that is %s gets one clear error", SLOW, async (fault, context) => {
  const box = await prepared(context);
  box.put({ "bad.gguf": fault === "cut short" ? readFileSync(GGUF).subarray(0, 5e6) : "hello" });
  await expect(openLocalModel("gguf", "bad.gguf", await box.settings(), recorder())).rejects.toThrow(
    /^Could not load .*bad\.gguf \(.+\)\. Choose another model/,
  );
});
