import { readdirSync, readFileSync } from "node:fs";
import { gguf } from "@huggingface/gguf";
import { expect, test } from "vitest";
import { mockHub, recorder } from "../../../test/support/hub.js";
import { scratch } from "../../../test/support/scratch.js";
import { convertToGguf } from "./convert.js";
import { chooseLocalModel } from "./open.js";

const [ROWS, WIDTH, HEAD] = [1024, 32, 8];
/** Exact as bfloat16, and of a size that differs from row to row. */
const weight = (row, column) => (((row * 7 + column * 13) % 255) - 127) * 2 ** ((row % 12) - 18);

function source() {
  const floats = Float32Array.from({ length: ROWS * WIDTH }, (_, at) => weight(Math.floor(at / WIDTH), at % WIDTH));
  const data = Buffer.from(Uint16Array.from(new Uint32Array(floats.buffer), (bits) => bits >>> 16).buffer);
  const index = JSON.stringify({
    "model.norm.weight": { dtype: "BF16", shape: [WIDTH], data_offsets: [0, WIDTH * 2] },
    "model.layers.0.self_attn.q_proj.weight": { dtype: "BF16", shape: [ROWS, WIDTH], data_offsets: [0, data.length] },
  });
  const sizes =
    "intermediate_size max_position_embeddings num_key_value_heads num_hidden_layers rms_norm_eps rope_theta bos_token_id eos_token_id";
  const config = {
    ...Object.fromEntries(sizes.split(" ").map((key) => [key, 1])),
    hidden_size: WIDTH,
    num_attention_heads: WIDTH / HEAD,
  };
  return {
    "config.json": JSON.stringify(config),
    "tokenizer_config.json": '{"chat_template": "t"}',
    "tokenizer.json": JSON.stringify({ added_tokens: [], model: { vocab: { a: 0 }, merges: [] } }),
    "model.safetensors": Buffer.concat([
      Buffer.from(BigUint64Array.of(BigInt(index.length)).buffer),
      Buffer.from(index),
      data,
    ]),
  };
}

const convert = (box, onProgress, signal = new AbortController().signal) =>
  convertToGguf(box.cwd, box.path("out.gguf"), { isQuantized: true, signal, onProgress });

test("quantized weights are in llama.cpp's order, each within about half a step of its source", async () => {
  const box = scratch(source());
  const progress = [];
  await convert(box, ({ done, total }) => progress.push(done / total));
  const { tensorInfos, tensorDataOffset } = await gguf(box.path("out.gguf"), { allowLocalFile: true });
  const [norm, query] = tensorInfos.map(({ offset }) =>
    readFileSync(box.path("out.gguf")).subarray(Number(tensorDataOffset + offset)),
  );
  expect([norm.readFloatLE(4), query.length, progress.length, progress.at(-1)]).toEqual([
    weight(0, 1),
    ROWS * 34,
    2,
    1,
  ]);

  const errors = Array.from({ length: ROWS }, (_, row) => {
    const bits = query.readUInt16LE(row * 34);
    const step = bits >> 10 ? (1 + (bits & 1023) / 1024) * 2 ** ((bits >> 10) - 15) : bits * 2 ** -24;
    const from = row - (row % HEAD) + [0, 4, 1, 5, 2, 6, 3, 7][row % HEAD];
    // The finest scale that 16 bits hold is 2^-24, and a weight is up to 127 of them.
    const slack = step * 0.6 + 127 * 2 ** -25;
    return Math.max(
      ...Array.from(
        { length: WIDTH },
        (_, at) => Math.abs(query.readInt8(row * 34 + 2 + at) * step - weight(from, at)) / slack,
      ),
    );
  });
  expect(Math.max(...errors)).toBeLessThan(1);
});

test("a conversion can be cancelled", async () => {
  const controller = new AbortController();
  await expect(convert(scratch(source()), () => controller.abort(), controller.signal)).rejects.toThrow(/aborted/);
});

test("where Qwen is refused, SmolLM2 1.7B is fetched and converted with progress, and its source is deleted", async () => {
  const repo = "HuggingFaceTB/SmolLM2-1.7B-Instruct";
  const hub = await mockHub({ [repo]: source() });
  const [settings, listener] = [await scratch({}, { HF_ENDPOINT: hub.origin }).settings(), recorder()];
  expect((await chooseLocalModel(settings, listener, 8e9)).repo).toBe(repo);
  expect(readdirSync(`${settings.home}/models/${repo}`)).toEqual(["SmolLM2-1.7B-Instruct-Q8_0.gguf"]);
  expect(listener.events.at(-1)).toMatchObject({ text: `Converting ${repo} to Q8_0`, progress: { done: 34_944 } });
});
