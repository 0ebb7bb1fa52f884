import { expect, test } from "vitest";
import { mockHub, recorder } from "../../../test/support/hub.js";
import { scratch } from "../../../test/support/scratch.js";
import { serve } from "../../../test/support/server.js";
import { describeLocalModels, LOCAL_MODELS } from "./catalog.js";
import { chooseLocalModel, findLocalModel } from "./open.js";

const [large, medium, small] = LOCAL_MODELS;
const AMPLE = 32e9;

async function setUp(...offered) {
  const hub = await mockHub(Object.fromEntries(offered.map(({ repo, file }) => [repo, { [file]: "weights" }])));
  return { hub, settings: await scratch({}, { HF_ENDPOINT: hub.origin }).settings(), listener: recorder() };
}

test("fetches the default, which is then listed as downloaded", async () => {
  const { settings, listener } = await setUp(large, medium);
  expect(await chooseLocalModel(settings, listener, AMPLE)).toBe(large);
  expect(listener.texts()).toEqual([]);
  expect(describeLocalModels(settings).slice(0, 2)).toEqual([
    { model: "Qwen/Qwen3-4B-GGUF", note: "2.5 GB, downloaded" },
    { model: "Qwen/Qwen3-1.7B-GGUF", note: "1.8 GB, not downloaded" },
  ]);
});

test("falls back when the hub refuses, and later starts with no request", async () => {
  const { hub, settings, listener } = await setUp(small);
  expect(await chooseLocalModel(settings, listener, AMPLE)).toBe(small);
  hub.requests.length = 0;
  expect(await chooseLocalModel(settings, listener, AMPLE)).toBe(small);
  expect(hub.requests).toEqual([]);
  expect(listener.texts()).toEqual([
    "Hugging Face refused Qwen/Qwen3-4B-GGUF (HTTP 403). Trying a smaller model.",
    "Hugging Face refused Qwen/Qwen3-1.7B-GGUF (HTTP 403). Trying a smaller model.",
    "Using Qwen/Qwen3-0.6B-GGUF, which is on disk. --model local/Qwen/Qwen3-4B-GGUF fetches a better one.",
  ]);
});

test("falls back when memory is short", async () => {
  const { settings, listener } = await setUp(large, medium);
  expect(await chooseLocalModel(settings, listener, 6e9)).toBe(medium);
  expect(listener.texts()).toEqual(["6 GB of memory is too little for Qwen/Qwen3-4B-GGUF. Trying a smaller model."]);
});

test("says so when every model is refused", async () => {
  const { settings, listener } = await setUp();
  await expect(chooseLocalModel(settings, listener, AMPLE)).rejects.toThrow("Hugging Face refused every local model.");
});

test("a passing fault of the hub does not settle for a worse model", async () => {
  const origin = await serve((_, response) => response.writeHead(503).end());
  const settings = await scratch({}, { HF_ENDPOINT: origin }).settings();
  await expect(chooseLocalModel(settings, recorder(), AMPLE)).rejects.toThrow(
    `${origin} answered HTTP 503 for Qwen/Qwen3-4B-GGUF. Try again later.`,
  );
});

test("finds a model with or without its owner, and lists the choices for any other name", () => {
  expect(["Qwen/Qwen3-1.7B-GGUF", "qwen3-1.7b-gguf"].map(findLocalModel)).toEqual([medium, medium]);
  expect(() => findLocalModel("GGUF")).toThrow('has no model "GGUF". Choose one of Qwen/Qwen3-4B-GGUF, ');
});
