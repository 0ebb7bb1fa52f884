// Makes a GGUF file from the safetensors of SmolLM2: the llama architecture, bfloat16 weights and a BPE tokenizer.
import { createWriteStream } from "node:fs";
import { type FileHandle, open, readFile } from "node:fs/promises";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { GGMLQuantizationType, type GGUFTypedMetadata, GGUFValueType, serializeGgufMetadata } from "@huggingface/gguf";
import { ModelError, type Progress } from "../../core/index.js";
import { q8Bytes, toQ8, widen } from "./quantize.js";

export const SOURCE_FILES = ["config.json", "tokenizer_config.json", "tokenizer.json", "model.safetensors"];

const ALIGNMENT = 32;
const { BF16, F32, Q8_0 } = GGMLQuantizationType;

const TENSOR_NAMES: Record<string, string> = {
  embed_tokens: "token_embd",
  norm: "output_norm",
  input_layernorm: "attn_norm",
  post_attention_layernorm: "ffn_norm",
  q_proj: "attn_q",
  k_proj: "attn_k",
  v_proj: "attn_v",
  o_proj: "attn_output",
  gate_proj: "ffn_gate",
  up_proj: "ffn_up",
  down_proj: "ffn_down",
};

interface StoredTensor {
  dtype: string;
  shape: number[];
  data_offsets: [number, number];
}

interface Tensor {
  name: string;
  shape: number[];
  type: GGMLQuantizationType;
  /** Where its weights are in the source, and how many bytes they take there and in the result. */
  start: number;
  sourceBytes: number;
  bytes: number;
  isRotated: boolean;
}

/** How many rows are in memory at once. It holds whole heads, whose rows are reordered together. */
const ROWS = 512;

export interface Conversion {
  /** Eight bits a weight, which halves the file and loses next to nothing. */
  isQuantized: boolean;
  signal: AbortSignal;
  onProgress(progress: Progress): void;
}

/** Reads `SOURCE_FILES` in `folder`, a few megabytes at a time. */
export async function convertToGguf(folder: string, target: string, conversion: Conversion): Promise<void> {
  const { isQuantized, signal, onProgress } = conversion;
  const [config, chat, tokenizer] = await Promise.all(
    SOURCE_FILES.slice(0, 3).map(async (name) => JSON.parse(await readFile(join(folder, name), "utf8"))),
  );
  const source = await open(join(folder, "model.safetensors"));

  async function* pieces(): AsyncGenerator<Uint8Array> {
    const tensors = await listTensors(source, isQuantized);
    const header = [serializeMetadata(config, tokenizer, chat.chat_template, tensors.length, isQuantized)];
    let total = 0;
    for (const tensor of tensors) {
      header.push(describeTensor(tensor, total));
      total += tensor.bytes + paddingAfter(tensor.bytes).length;
    }
    const start = Buffer.concat(header);
    yield Buffer.concat([start, paddingAfter(start.length)]);
    let done = 0;
    for (const tensor of tensors) {
      yield* convertTensor(tensor, source, config);
      yield paddingAfter(tensor.bytes);
      done += tensor.bytes + paddingAfter(tensor.bytes).length;
      onProgress({ done, total });
    }
  }
  await pipeline(pieces, createWriteStream(target, { flush: true }), { signal }).finally(() => source.close());
}

async function readAt(file: FileHandle, position: number, length: number): Promise<Buffer> {
  const { buffer, bytesRead } = await file.read(Buffer.alloc(length), 0, length, position);
  if (bytesRead < length) throw new ModelError("model.safetensors ends early. Delete it, and run again.");
  return buffer;
}

async function listTensors(file: FileHandle, isQuantized: boolean): Promise<Tensor[]> {
  const indexBytes = Number((await readAt(file, 0, 8)).readBigUInt64LE());
  const { __metadata__, ...index } = JSON.parse((await readAt(file, 8, indexBytes)).toString());
  return Object.entries<StoredTensor>(index).map(
    ([
      source,
      {
        dtype,
        shape,
        data_offsets: [from, to],
      },
    ]) => {
      const [, layer, part = ""] = /(?:layers\.(\d+)\.(?:\w+\.)?)?(\w+)\.weight$/.exec(source) ?? [];
      const kind = TENSOR_NAMES[part];
      if (!kind || dtype !== "BF16") {
        throw new ModelError(`Cannot convert the tensor ${source} (${dtype}). Name a GGUF model with --model.`);
      }
      const sourceBytes = to - from;
      const name = layer ? `blk.${layer}.${kind}.weight` : `${kind}.weight`;
      const tensor = { name, shape, start: 8 + indexBytes + from, sourceBytes, isRotated: /^attn_[qk]$/.test(kind) };
      // llama.cpp takes the weights of norms only as 32-bit floats.
      if (shape.length === 1) return { ...tensor, type: F32, bytes: sourceBytes * 2 };
      return isQuantized
        ? { ...tensor, type: Q8_0, bytes: q8Bytes(sourceBytes / 2) }
        : { ...tensor, type: BF16, bytes: sourceBytes };
    },
  );
}

async function* convertTensor(tensor: Tensor, file: FileHandle, config: LlamaConfig): AsyncGenerator<Uint8Array> {
  const { shape, start, sourceBytes, type, isRotated } = tensor;
  const rowBytes = (shape.at(-1) ?? 0) * 2;
  for (let at = 0; at < sourceBytes; at += ROWS * rowBytes) {
    const read = await readAt(file, start + at, Math.min(ROWS * rowBytes, sourceBytes - at));
    const rows = isRotated ? interleaveHalves(read, rowBytes, config.hidden_size / config.num_attention_heads) : read;
    yield type === BF16 ? rows : type === Q8_0 ? toQ8(widen(rows)) : new Uint8Array(widen(rows).buffer);
  }
}

/** Transformers rotates row i of a head with row i + half. llama.cpp rotates neighbours. */
function interleaveHalves(data: Buffer, rowBytes: number, headSize: number): Buffer {
  const result = Buffer.alloc(data.length);
  for (let row = 0; row < data.length / rowBytes; row++) {
    const inHead = row % headSize;
    const from = row - inHead + Math.floor(inHead / 2) + (inHead % 2) * (headSize / 2);
    data.copy(result, row * rowBytes, from * rowBytes, (from + 1) * rowBytes);
  }
  return result;
}

function describeTensor({ name, shape, type }: Tensor, offset: number): Buffer {
  const uint32 = (value: number): Uint8Array => new Uint8Array(Uint32Array.of(value).buffer);
  const uint64 = (value: number): Uint8Array => new Uint8Array(BigUint64Array.of(BigInt(value)).buffer);
  const dimensions = [uint32(shape.length), ...shape.toReversed().map(uint64)];
  return Buffer.concat([uint64(name.length), Buffer.from(name), ...dimensions, uint32(type), uint64(offset)]);
}

function paddingAfter(bytes: number): Buffer {
  return Buffer.alloc((ALIGNMENT - (bytes % ALIGNMENT)) % ALIGNMENT);
}

/** The part of config.json that the engine needs. */
export interface LlamaConfig {
  hidden_size: number;
  intermediate_size: number;
  max_position_embeddings: number;
  num_attention_heads: number;
  num_key_value_heads: number;
  num_hidden_layers: number;
  rms_norm_eps: number;
  rope_theta: number;
  bos_token_id: number;
  eos_token_id: number;
}

interface Tokenizer {
  added_tokens: { id: number; special: boolean }[];
  model: { vocab: Record<string, number>; merges: string[] };
}

const { ARRAY, BOOL, FLOAT32, INT32, STRING, UINT32, UINT64 } = GGUFValueType;
const NORMAL_TOKEN = 1;
const CONTROL_TOKEN = 3;
const MOSTLY_Q8_0 = 7;
const MOSTLY_BF16 = 32;

/** The start of a GGUF file, up to the descriptions of its tensors. */
function serializeMetadata(
  config: LlamaConfig,
  { model, added_tokens }: Tokenizer,
  chatTemplate: string,
  tensorCount: number,
  isQuantized: boolean,
): Uint8Array {
  const tokens: string[] = [];
  for (const [token, id] of Object.entries(model.vocab)) tokens[id] = token;
  const controls = new Set(added_tokens.filter(({ special }) => special).map(({ id }) => id));
  const tokenTypes = tokens.map((_, id) => (controls.has(id) ? CONTROL_TOKEN : NORMAL_TOKEN));

  const metadata = {
    version: { type: UINT32, value: 3 },
    tensor_count: { type: UINT64, value: BigInt(tensorCount) },
    "general.architecture": { type: STRING, value: "llama" },
    "general.file_type": { type: UINT32, value: isQuantized ? MOSTLY_Q8_0 : MOSTLY_BF16 },
    "llama.block_count": { type: UINT32, value: config.num_hidden_layers },
    "llama.context_length": { type: UINT32, value: config.max_position_embeddings },
    "llama.embedding_length": { type: UINT32, value: config.hidden_size },
    "llama.feed_forward_length": { type: UINT32, value: config.intermediate_size },
    "llama.attention.head_count": { type: UINT32, value: config.num_attention_heads },
    "llama.attention.head_count_kv": { type: UINT32, value: config.num_key_value_heads },
    "llama.attention.layer_norm_rms_epsilon": { type: FLOAT32, value: config.rms_norm_eps },
    "llama.rope.freq_base": { type: FLOAT32, value: config.rope_theta },
    "llama.rope.dimension_count": { type: UINT32, value: config.hidden_size / config.num_attention_heads },
    "llama.vocab_size": { type: UINT32, value: tokens.length },
    "tokenizer.ggml.model": { type: STRING, value: "gpt2" },
    "tokenizer.ggml.pre": { type: STRING, value: "smollm" },
    "tokenizer.ggml.tokens": { type: ARRAY, subType: STRING, value: tokens },
    "tokenizer.ggml.token_type": { type: ARRAY, subType: INT32, value: tokenTypes },
    "tokenizer.ggml.merges": { type: ARRAY, subType: STRING, value: model.merges },
    "tokenizer.ggml.bos_token_id": { type: UINT32, value: config.bos_token_id },
    "tokenizer.ggml.eos_token_id": { type: UINT32, value: config.eos_token_id },
    "tokenizer.ggml.add_bos_token": { type: BOOL, value: false },
    "tokenizer.chat_template": { type: STRING, value: chatTemplate },
  };
  return serializeGgufMetadata(metadata as unknown as GGUFTypedMetadata, { alignment: 1 });
}
