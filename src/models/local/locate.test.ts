import { readdirSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { expect, test } from "vitest";
import { mockHub, recorder } from "../../../test/support/hub.js";
import { scratch } from "../../../test/support/scratch.js";
import { locateModelFile } from "./locate.js";

const FILES = [
  "m-BF16.gguf",
  "m-F16.gguf",
  "m-Q4_K_M.gguf",
  "m-Q6_K_L.gguf",
  "mmproj-F16.gguf",
  "big/m-Q5_0-00001-of-00002.gguf",
  "big/m-Q5_0-00002-of-00002.gguf",
  "m.Q8_0.llamafile",
];

async function setUp() {
  const hub = await mockHub({ "acme/m": Object.fromEntries(FILES.map((name) => [name, name])) });
  const box = scratch({ "models/My.GGUF": "", "notes.txt": "" }, { HF_ENDPOINT: hub.origin });
  const settings = await box.settings();
  return { hub, box, locate: (name, kind = "gguf") => locateModelFile(kind, name, settings, recorder()) };
}

test.each([
  ["gguf", "acme/m", ["m-Q4_K_M.gguf"]],
  ["gguf", "acme/m:f16", ["m-F16.gguf"]],
  ["gguf", "hf.co/acme/m:m-BF16.gguf", ["m-BF16.gguf"]],
  ["gguf", "acme/m:Q5_0", ["m-Q5_0-00001-of-00002.gguf", "m-Q5_0-00002-of-00002.gguf"]],
  ["llamafile", "acme/m", ["m.Q8_0.llamafile"]],
])("%s %s is fetched once", async (kind, name, files) => {
  const { hub, locate } = await setUp();
  const path = await locate(name, kind);
  expect([basename(path), readdirSync(dirname(path))]).toEqual([files[0], files]);
  hub.requests.length = 0;
  expect([await locate(name, kind), hub.requests]).toEqual([path, []]);
});

test("takes a path from the working folder or the home folder", async () => {
  const { box, locate } = await setUp();
  box.put({ [join(box.home, "a.gguf")]: "" });
  expect(await locate("models/My.GGUF")).toBe(box.path("models/My.GGUF"));
  expect(await locate("~/a.gguf")).toBe(join(box.home, "a.gguf"));
});

test.each([
  ["gguf", "models/absent.gguf", "There is no file "],
  ["llamafile", "notes.txt", "notes.txt is not named as a .llamafile file."],
  ["gguf", "acme/m:Q6_K", 'acme/m has no .gguf file that matches "Q6_K". Choose one of big/m-Q5_0-00001-of-00002.gguf'],
  ["gguf", "acme/gated", "Hugging Face refused acme/gated (HTTP 403). Check the name, and set HF_TOKEN"],
])("%s %s is refused", async (kind, name, message) => {
  const { locate } = await setUp();
  await expect(locate(name, kind)).rejects.toThrow(message);
});
