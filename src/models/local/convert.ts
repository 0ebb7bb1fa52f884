// Makes a GGUF file from the safetensors of SmolLM2: the llama architecture, bfloat16 weights and a BPE tokenizer.
import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { GGMLQuantizationType, type GGUFTypedMetadata, GGUFValueType, serializeGgufMetadata } from "@huggingface/gguf";
import { ModelError } from "../../core/index.js";

export const SOURCE_FILES = ["config.json", "tokenizer_config.json", "tokenizer.json", "model.safetensors"];

const ALIGNMENT = 32;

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
  data: Buffer;
}

/** Reads `SOURCE_FILES` in `folder`. */
export async function convertToGguf(folder: string, target: string): Promise<void> {
  const [config, chat, tokenizer] = await Promise.all(
    SOURCE_FILES.slice(0, 3).map(async (name) => JSON.parse(await readFile(join(folder, name), "utf8"))),
  );
  const tensors = readTensors(await readFile(join(folder, "model.safetensors")), config);
  const header = [serializeMetadata(config, tokenizer, chat.chat_template, tensors.length)];
  let offset = 0;
  for (const tensor of tensors) {
    header.push(describeTensor(tensor, offset));
    offset += tensor.data.length + paddingAfter(tensor.data).length;
  }
  const blocks = [Buffer.concat(header), ...tensors.map(({ data }) => data)];
  await writeFile(
    target,
    blocks.flatMap((block) => [block, paddingAfter(block)]),
  );
}

function readTensors(file: Buffer, config: LlamaConfig): Tensor[] {
  const start = 8 + Number(file.readBigUInt64LE());
  const { __metadata__, ...index } = JSON.parse(file.toString("utf8", 8, start));
  const headSize = config.hidden_size / config.num_attention_heads;
  return Object.entries<StoredTensor>(index).map(([source, { dtype, shape, data_offsets }]) => {
    const [, layer, part = ""] = /(?:layers\.(\d+)\.(?:\w+\.)?)?(\w+)\.weight$/.exec(source) ?? [];
    const kind = TENSOR_NAMES[part];
    if (!kind || dtype !== "BF16") {
      throw new ModelError(`Cannot convert the tensor ${source} (${dtype}). Name a GGUF model with --model.`);
    }
    const name = layer ? `blk.${layer}.${kind}.weight` : `${kind}.weight`;
    const data = file.subarray(start + data_offsets[0], start + data_offsets[1]);
    // llama.cpp takes the weights of norms only as 32-bit floats.
    if (shape.length === 1) return { name, shape, type: GGMLQuantizationType.F32, data: widen(data) };
    const isRotated = kind === "attn_q" || kind === "attn_k";
    const rows = isRotated ? interleaveHalves(data, config.hidden_size * 2, headSize) : data;
    return { name, shape, type: GGMLQuantizationType.BF16, data: rows };
  });
}

/** A bfloat16 is the upper half of a 32-bit float. */
function widen(data: Buffer): Buffer {
  const wide = Buffer.alloc(data.length * 2);
  for (let at = 0; at < data.length; at += 2) data.copy(wide, at * 2 + 2, at, at + 2);
  return wide;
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

function paddingAfter(block: Uint8Array): Buffer {
  return Buffer.alloc((ALIGNMENT - (block.length % ALIGNMENT)) % ALIGNMENT);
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
const MOSTLY_BF16 = 32;

/** The start of a GGUF file, up to the descriptions of its tensors. */
function serializeMetadata(
  config: LlamaConfig,
  { model, added_tokens }: Tokenizer,
  chatTemplate: string,
  tensorCount: number,
): Uint8Array {
  const tokens: string[] = [];
  for (const [token, id] of Object.entries(model.vocab)) tokens[id] = token;
  const controls = new Set(added_tokens.filter(({ special }) => special).map(({ id }) => id));
  const tokenTypes = tokens.map((_, id) => (controls.has(id) ? CONTROL_TOKEN : NORMAL_TOKEN));

  const metadata = {
    version: { type: UINT32, value: 3 },
    tensor_count: { type: UINT64, value: BigInt(tensorCount) },
    "general.architecture": { type: STRING, value: "llama" },
    "general.file_type": { type: UINT32, value: MOSTLY_BF16 },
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
