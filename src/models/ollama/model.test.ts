import { expect, test } from "vitest";
import { refuse, wired } from "../../../test/support/wire.js";

const counted = (prompt_eval_count) => [JSON.stringify({ message: { content: "ok" }, done: true, prompt_eval_count })];
const trained = (tokens) => ({ model_info: { "llama.context_length": tokens } });

test.each([
  [trained(8192), "", 8192],
  [trained(131_072), "", 32_768],
  [{ ...trained(131_072), parameters: "top_k 1\nnum_ctx    65536" }, "", 65_536],
  [trained(131_072), "context_tokens = 100000", 100_000],
])("the window of %j with %j is sent as num_ctx", async (show, agent, tokens) => {
  const { send, model, requests } = await wired([counted(9)], { backend: "ollama", show, agent });
  await send();
  expect([model.contextTokens, requests[0].body.options.num_ctx]).toEqual([tokens, tokens]);
});

test.each([
  ["m", trained(131_072), { OLLAMA_CONTEXT_LENGTH: "65536" }, 65_536],
  ["m", trained(131_072), { OLLAMA_CONTEXT_LENGTH: "8192" }, 8192],
  ["m", trained(131_072), { OLLAMA_CONTEXT_LENGTH: "much" }, 32_768],
  ["m", { ...trained(262_144), remote_host: "https://ollama.com:443" }, {}, 262_144],
  ["m:120b-cloud", trained(262_144), {}, 262_144],
])("the window of %s, shown as %j, with %j", async (model, show, env, tokens) => {
  expect((await wired([], { backend: "ollama", model, show, env })).model.contextTokens).toBe(tokens);
});

test("warns of input that was cut, but not of input that was cached", async () => {
  const { send, all } = await wired([counted(2050), counted(12)], { backend: "ollama" });
  const messages = [{ role: "user", text: "word ".repeat(8000) }];
  await send({ messages });
  await send({ messages: [...messages, { role: "user", text: "More" }] });
  expect(all("notice")).toEqual([expect.stringContaining("Ollama read only 2050 tokens")]);
});

test("says how to get a missing model", async () => {
  const { send } = await wired([refuse(404, { error: "model 'm' not found" })], { backend: "ollama" });
  await expect(send()).rejects.toThrow("Ollama does not have m. Run `ollama pull m`.");
});
