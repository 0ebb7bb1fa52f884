import { type GGUFTypedMetadata, GGUFValueType, serializeGgufMetadata } from "@huggingface/gguf";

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
export function serializeMetadata(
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
