import { expect, test } from "vitest";
import { FORMATS } from "../../../test/support/formats.js";
import { scratch } from "../../../test/support/scratch.js";
import { deltas, sse, wired } from "../../../test/support/wire.js";
import { serverBackends } from "../backends.js";
import { entryFor } from "./entry.js";

async function entry(id, toml = "") {
  const box = scratch();
  box.configure(toml);
  const [backend, name] = id.split(/\/(.*)/);
  return entryFor({ backend, name }, await box.settings());
}

test("every default model is in the catalog, so a refresh shows one that has been retired", async () => {
  const settings = await scratch().settings();
  const defaults = [...serverBackends(settings)].filter(([, { defaultModel }]) => defaultModel);
  const unknown = defaults.filter(
    ([backend, { defaultModel: name }]) => !entryFor({ backend, name }, settings).outputTokens,
  );
  expect([defaults.length > 8, unknown]).toEqual([true, []]);
});

test.each([
  "lab/claude-haiku-4-5",
  "lab/anthropic/claude-haiku-4.5",
  "vertex/claude-haiku-4-5@20251001",
  "lab/us.anthropic.claude-haiku-4-5-20251001-v1:0",
])("%s has its maker's entry", async (id) => {
  expect(await entry(id)).toEqual(await entry("anthropic/claude-haiku-4-5"));
});

test("a model that is not listed has no price", async () => {
  expect([await entry("anthropic/claude-sonnet-99"), await entry("lab/openai/gpt-oss-120b")]).toEqual([
    { contextTokens: 1_000_000 },
    { contextTokens: 128_000 },
  ]);
});

const priced = (id) => `[models."${id}"]\ninput_price = 1000\ncached_price = 100\noutput_price = 10000`;
const usage = (fields) => [...deltas([{ content: "ok" }]), ...sse([{ choices: [], usage: fields }])];

test.each([
  ["overrides", "openai", "m", priced("openai/m"), FORMATS.chat.stream(), 0.062],
  ["no price", "openai", "m", "", FORMATS.chat.stream(), undefined],
  ["half a price", "openai", "m", '[models."openai/m"]\ninput_price = 1', FORMATS.chat.stream(), undefined],
  // 4 new, 6 written and 20 read, and 5 out, at $2, $2.50, $0.20 and $10.
  ["writes to the cache", "anthropic", "claude-sonnet-5", "", FORMATS.anthropic.stream(), 77e-6],
  ["the tier for long input", "openai", "gpt-5.5", "", usage({ prompt_tokens: 300_000 }), 3],
  ["the backend's own figure", "openrouter", "m", "", usage({ prompt_tokens: 1, cost: 0.5, is_byok: false }), 0.5],
])("the cost with %s", async (_, backend, model, agent, reply, dollars) => {
  const { cost_usd } = (await (await wired([reply], { backend, model, agent })).send()).usage;
  expect(cost_usd).toEqual(dollars && expect.closeTo(dollars, 9));
});

test("a backend that counts no tokens is not free", async () => {
  const { send } = await wired([deltas([{ content: "ok" }])], { agent: priced("openai/m") });
  expect((await send()).usage.cost_usd).toBeGreaterThan(0);
});

test("the limits can be overridden", async () => {
  const agent = '[models."openai/gpt-5.5"]\ncontext_tokens = 5000\nmax_output_tokens = 700';
  const { send, model, requests } = await wired([FORMATS.chat.stream()], { model: "gpt-5.5", agent });
  await send();
  expect([model.contextTokens, requests[0].body.max_tokens]).toEqual([5000, 700]);
});

test("a model that reads no images and cannot think is asked for neither", async () => {
  const { send, requests } = await wired([FORMATS.chat.stream()], { backend: "mistral", model: "codestral-latest" });
  await send({
    thinking: "high",
    messages: [{ role: "user", text: "x", images: [{ mediaType: "image/png", data: "UE5H" }] }],
  });
  expect(requests[0].raw).toMatch(/^(?!.*(UE5H|reasoning_effort)).*You cannot see this image/);
});
