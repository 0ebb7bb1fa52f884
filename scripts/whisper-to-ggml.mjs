// Writes the float32 safetensors of a Whisper model in whisper.cpp's ggml format. Only the tests need it.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const MAGIC = 0x67676d6c;
const [FLOAT32, FLOAT16] = [0, 1];
/** Of 1,500: the model hears the first 5 s of each 30. On a build with no AVX, a whole window takes most of a minute. */
const AUDIO_POSITIONS = 256;

/** From transformers' names to OpenAI's, applied in order. */
const RENAMES = [
  [/^model\./, ""],
  [".layers.", ".blocks."],
  ["embed_positions.weight", "positional_embedding"],
  ["embed_tokens", "token_embedding"],
  ["encoder.layer_norm", "encoder.ln_post"],
  ["decoder.layer_norm", "decoder.ln"],
  ["final_layer_norm", "mlp_ln"],
  ["_layer_norm", "_ln"],
  ["self_attn", "attn"],
  ["encoder_attn", "cross_attn"],
  ["q_proj", "query"],
  ["k_proj", "key"],
  ["v_proj", "value"],
  ["out_proj", "out"],
  ["fc1", "mlp.0"],
  ["fc2", "mlp.2"],
];

export const SOURCE_FILES = ["config.json", "preprocessor_config.json", "vocab.json", "model.safetensors"];

const integers = (...values) => Buffer.from(Int32Array.from(values).buffer);

export function convertToGgml(folder, target) {
  const [config, { mel_filters: filters }, vocabulary] = SOURCE_FILES.slice(0, 3).map((name) =>
    JSON.parse(readFileSync(join(folder, name), "utf8")),
  );
  const encoder = [AUDIO_POSITIONS, config.d_model, config.encoder_attention_heads, config.encoder_layers];
  const decoder = [config.max_target_positions, config.d_model, config.decoder_attention_heads, config.decoder_layers];
  const blocks = [
    integers(MAGIC, config.vocab_size, ...encoder, ...decoder, config.num_mel_bins, FLOAT16),
    integers(filters.length, filters[0].length),
    Buffer.from(Float32Array.from(filters.flat()).buffer),
    ...tokensOf(vocabulary),
    ...tensorsOf(readFileSync(join(folder, "model.safetensors"))),
  ];
  writeFileSync(target, Buffer.concat(blocks));
}

/** The vocabulary spells a printable byte as itself, and the others, in order, as the characters from U+0100 on. */
function tokensOf(vocabulary) {
  const unprintable = [...Array(256).keys()].filter((byte) => /[\p{C}\p{Z}]/u.test(String.fromCharCode(byte)));
  const byteOf = (character) => unprintable[character.charCodeAt(0) - 256] ?? character.charCodeAt(0);
  const tokens = Object.keys(vocabulary).sort((a, b) => vocabulary[a] - vocabulary[b]);
  const spelled = tokens.flatMap((token) => [integers(token.length), Buffer.from([...token].map(byteOf))]);
  return [integers(tokens.length), ...spelled];
}

function tensorsOf(file) {
  const start = 8 + Number(file.readBigUInt64LE());
  const { __metadata__, ...index } = JSON.parse(file.toString("utf8", 8, start));
  return Object.entries(index).flatMap(([source, { shape, data_offsets: offsets }]) => {
    const name = RENAMES.reduce((text, [from, to]) => text.replace(from, to), source);
    // whisper.cpp keeps a convolution's bias as a column.
    const sizes = /conv\d\.bias$/.test(name) ? [1, ...shape] : shape.toReversed();
    if (name === "encoder.positional_embedding") sizes[1] = AUDIO_POSITIONS;
    const data = file.subarray(start + offsets[0]).subarray(0, 4 * sizes.reduce((product, size) => product * size));
    const type = shape.length > 1 && name.endsWith(".weight") ? FLOAT16 : FLOAT32;
    const header = integers(sizes.length, name.length, type, ...sizes);
    return [header, Buffer.from(name), type === FLOAT16 ? halve(data) : data];
  });
}

/** The weights were trained as 16-bit floats, so nothing needs rounding. */
function halve(data) {
  const halves = new Uint16Array(data.length / 4).map((_, index) => {
    const bits = data.readUInt32LE(index * 4);
    const size = Math.abs(data.readFloatLE(index * 4));
    const sign = (bits >>> 16) & 0x8000;
    if (size < 2 ** -14) return sign | (size * 2 ** 24);
    // The exponent's bias goes from 127 to 15, and the fraction keeps 10 of its 23 bits.
    return sign | (((bits & 0x7fffffff) >>> 13) - (112 << 10));
  });
  return Buffer.from(halves.buffer);
}
