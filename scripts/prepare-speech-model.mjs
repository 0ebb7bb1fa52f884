// Makes the speech model for test/real-models, whose tests may reach only loopback. It converts OpenAI's own weights,
// since not every mirror of the hub has whisper.cpp's files.
import { existsSync, mkdirSync, renameSync, rmSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { fileURLToPath } from "node:url";
import { convertToGgml, SOURCE_FILES } from "./whisper-to-ggml.mjs";

const cache = fileURLToPath(new URL("../node_modules/.cache/handloom-speech-model", import.meta.url));
const [target, sources] = [`${cache}/ggml-tiny.bin`, `${cache}/sources`];
const hub = process.env.HF_ENDPOINT || "https://huggingface.co";

if (!existsSync(target)) {
  mkdirSync(sources, { recursive: true });
  for (const name of SOURCE_FILES) {
    const response = await fetch(`${hub}/openai/whisper-tiny/resolve/main/${name}`);
    if (!response.ok) throw new Error(`${hub} answered ${response.status} for ${name}.`);
    await writeFile(`${sources}/${name}`, response.body);
  }
  convertToGgml(sources, `${sources}/draft`);
  renameSync(`${sources}/draft`, target);
  rmSync(sources, { recursive: true });
}
