// Weights arrive as bfloat16, which is the upper half of a 32-bit float.

const BLOCK = 32;
/** A 16-bit scale, and a signed byte for each weight. */
const BLOCK_BYTES = 2 + BLOCK;

export function q8Bytes(weights: number): number {
  return (weights / BLOCK) * BLOCK_BYTES;
}

export function widen(data: Buffer): Float32Array {
  const halves = new Uint16Array(data.buffer, data.byteOffset, data.length / 2);
  const wide = new Uint32Array(halves.length);
  for (let at = 0; at < halves.length; at++) wide[at] = (halves[at] as number) << 16;
  return new Float32Array(wide.buffer);
}

/** llama.cpp's Q8_0. */
export function toQ8(weights: Float32Array): Buffer {
  const result = Buffer.alloc(q8Bytes(weights.length));
  for (let start = 0, out = 0; start < weights.length; start += BLOCK, out += BLOCK_BYTES) {
    let largest = 0;
    for (let at = start; at < start + BLOCK; at++) largest = Math.max(largest, Math.abs(weights[at] as number));
    result.writeUInt16LE(toFloat16(largest / 127), out);
    const factor = largest ? 127 / largest : 0;
    for (let at = 0; at < BLOCK; at++)
      result[out + 2 + at] = Math.floor((weights[start + at] as number) * factor + 0.5);
  }
  return result;
}

/** The bits of a number that is not negative. Node 20 has no Float16Array. */
function toFloat16(value: number): number {
  const exponent = Math.max(Math.floor(Math.log2(value)), -14);
  // A fraction that rounds up to the next power of two carries into the exponent, as it should.
  return ((exponent + 14) << 10) + Math.round(value * 2 ** (10 - exponent));
}
