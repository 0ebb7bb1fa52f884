import { json } from "node:stream/consumers";
import { describe, expect, test } from "vitest";
import { scratch } from "../../test/support/scratch.js";
import { serve } from "../../test/support/server.js";
import { recorder } from "../../test/support/wire.js";
import { backendKeyNames, serverBackends } from "./backends.js";
import { listModels } from "./choices.js";
import { locateServer, urlOf } from "./endpoint.js";
import { openModel } from "./open.js";
import { selectModel } from "./select.js";

const LAB = '[providers.lab]\nbase_url = "http://lab.invalid"\napi_key_env = "LAB_KEY"';

/** Settings whose Ollama has these models, or is down. */
async function machine({ installed, env, toml = "", ...options } = {}) {
  const origin = await serve(async (req, res) => {
    if (!installed) return res.destroy();
    if (req.url === "/api/tags")
      return res.end(JSON.stringify({ models: Object.keys(installed).map((name) => ({ name })) }));
    const { model } = await json(req);
    res.end(JSON.stringify({ capabilities: installed[model] ?? installed[`${model}:latest`] }));
  });
  const box = scratch({}, { OLLAMA_HOST: new URL(origin).host, ...env });
  box.configure(toml);
  return box.settings(options);
}

describe("a named backend", () => {
  const baseUrl = "http://box.invalid";
  test.each([
    [{ model: "groq/openai/gpt-oss" }, {}, { backend: "groq", model: "openai/gpt-oss" }],
    [{ model: "Anthropic/x" }, {}, { backend: "anthropic", model: "x" }],
    [{ model: "lab/x" }, {}, { backend: "lab", model: "x" }],
    [{ backend: "openrouter", model: "google/x" }, {}, { backend: "openrouter", model: "google/x" }],
    [{ baseUrl, model: "Qwen/x" }, {}, { backend: "openai", model: "Qwen/x", baseUrl }],
    [{ model: "models/x.GGUF" }, {}, { backend: "gguf", model: "models/x.GGUF" }],
    [{ baseUrl, model: "x" }, { model: "y" }, { backend: "openai", model: "y", baseUrl }],
    [{ baseUrl, model: "x" }, { model: "xai/y" }, { backend: "xai", model: "y" }],
    [{ baseUrl, model: "x" }, { backend: "ollama" }, { backend: "ollama" }],
  ])("settings %j with choice %j", async (options, choice, expected) => {
    const listener = recorder();
    expect(await selectModel(await machine({ toml: LAB, ...options }), listener, choice)).toEqual(expected);
    expect(listener.events).toEqual([]);
  });

  test("opens a base URL with no key and no request", async () => {
    const seen = [];
    const baseUrl = await serve((req, res) => res.end(String(seen.push(req.url))));
    const model = await openModel(
      await machine({ baseUrl, model: "x", toml: "[agent]\ncontext_tokens = 999" }),
      recorder(),
    );
    expect([model.backend, model.name, model.contextTokens, seen]).toEqual(["openai", "x", 999, []]);
  });

  test.each([
    [{ backend: "antropic" }, /no backend "antropic". Use one of anthropic, /],
    [{ backend: "constructor" }, /no backend "constructor"/],
    [{ backend: "anthropic" }, /Set ANTHROPIC_API_KEY/],
    [{ backend: "lab" }, /Set LAB_KEY/],
    [{ baseUrl: "localhost:1234" }, /is not a URL/],
    [{ backend: "xai", env: { XAI_API_KEY: "a\nb" } }, /XAI_API_KEY holds a line break/],
  ])("refuses %j", async (options, message) => {
    await expect(openModel(await machine({ toml: LAB, ...options }), recorder())).rejects.toThrow(message);
  });
});

describe("with no backend named", () => {
  const env = { GROQ_API_KEY: "k", ANTHROPIC_API_KEY: " " };
  test.each([
    [{ env, installed: { qwen: ["tools"], "llama3.2:latest": ["tools"] } }, "ollama", "llama3.2"],
    [{ env, installed: { gemma: ["completion"], "qwen:4b": ["tools"] } }, "ollama", "qwen:4b"],
    [{ env, installed: { gemma: ["completion"] } }, "groq", "openai/gpt-oss-120b"],
    [{ env }, "groq", "openai/gpt-oss-120b"],
    [{ installed: {}, model: "claude-x" }, "anthropic", "claude-x"],
    [{ installed: {}, model: "phi" }, "ollama", "phi"],
    [{}, "local", undefined],
  ])("%j chooses %s and says so", async (options, backend, model) => {
    const listener = recorder();
    expect(await selectModel(await machine(options), listener, {})).toEqual({ backend, model });
    expect(listener.all("notice")).toEqual([expect.stringContaining(`Using ${backend}`)]);
  });
});

// These only work out an address: nothing is sent.
describe("addresses and keys", () => {
  const env = { OPENAI_API_KEY: "openai", GROQ_API_KEY: "groq", LAB_KEY: "lab" };
  async function locate(backend, baseUrl, more) {
    const settings = await machine({ toml: LAB, env: { ...env, ...more } });
    return locateServer(backend, serverBackends(settings).get(backend), settings, baseUrl);
  }

  test.each([
    ["openai", undefined, {}, "openai"],
    ["openai", undefined, { HANDLOOM_API_KEY: "own" }, "openai"],
    ["openai", "https://api.groq.com/openai/v1", {}, "groq"],
    ["openai", "https://other.invalid", {}, undefined],
    ["openai", "https://api.openai.com.other.invalid", {}, undefined],
    ["openai", "https://other.invalid", { HANDLOOM_API_KEY: "own" }, "own"],
    ["openai", "http://localhost:4000", {}, "openai"],
    ["lab", undefined, {}, "lab"],
  ])("%s at %s with %j gets the key %s", async (backend, baseUrl, more, key) => {
    expect((await locate(backend, baseUrl, more)).apiKey).toBe(key);
  });

  test.each([
    ["openai", "http://h.invalid/", "http://h.invalid/v1/x"],
    ["openai", "http://h.invalid/api/chat/completions?v=1", "http://h.invalid/api/x?v=1"],
    ["ollama", "http://h.invalid/v1/", "http://h.invalid/x"],
  ])("%s at %s", async (backend, baseUrl, url) => {
    expect(urlOf(await locate(backend, baseUrl), "/x").href).toBe(url);
  });

  test.each([
    ["box", "http://box:11434"],
    [":99", "http://127.0.0.1:99"],
    ["[::1]", "http://[::1]:11434"],
    ["https://box", "https://box"],
  ])("OLLAMA_HOST=%s", (OLLAMA_HOST, url) => {
    expect(serverBackends({ env: { OLLAMA_HOST }, providers: {} }).get("ollama").baseUrl).toBe(url);
  });

  test("every key's variable is known", async () => {
    const names = backendKeyNames(await machine({ toml: LAB }));
    expect(names).toEqual(expect.arrayContaining(["OPENAI_API_KEY", "GOOGLE_API_KEY", "HANDLOOM_API_KEY", "LAB_KEY"]));
  });
});

test("lists what the machine can use", async () => {
  const lab = await serve((_, res) => res.end('{"data":[{"id":"big"}]}'));
  const settings = await machine({
    installed: { "qwen:latest": ["tools"], gemma: ["completion"], nomic: ["embedding"] },
    env: { XAI_API_KEY: "k" },
    toml: `[providers.lab]\nbase_url = "${lab}"`,
  });
  const models = await listModels(settings, recorder().signal);
  expect(models.slice(0, 5)).toEqual([
    { backend: "ollama", model: "qwen", note: "installed" },
    { backend: "ollama", model: "gemma", note: "takes no tools" },
    { backend: "xai", model: "grok-4.7", note: "XAI_API_KEY is set" },
    { backend: "lab", model: "big", note: `at ${new URL(lab).host}` },
    expect.objectContaining({ backend: "local" }),
  ]);
});
