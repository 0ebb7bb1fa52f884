// The signs of a vector's numbers take a 32nd of its room, and tell well enough which vectors deserve a closer look.

/** The signs of many vectors, one after the other. */
export interface SignTable {
  ids: number[];
  bytes: Uint8Array;
}

export function signsOf(vector: Float32Array): Uint8Array {
  return Uint8Array.from({ length: Math.ceil(vector.length / 8) }, (_, byte) => {
    let bits = 0;
    for (let bit = 0; bit < 8; bit++) if ((vector[byte * 8 + bit] ?? 0) > 0) bits |= 1 << bit;
    return bits;
  });
}

/** The ids of the `count` vectors whose signs agree best with the query, in no order. */
export function shortlist({ ids, bytes }: SignTable, query: Float32Array, count: number): number[] {
  if (ids.length <= count) return ids;
  const width = bytes.length / ids.length;
  const worth = worthOfBytes(query, width);
  const scores = new Float32Array(ids.length);
  for (let row = 0, at = 0; row < ids.length; row++) {
    let score = 0;
    for (let byte = 0; byte < width; byte++) score += worth[byte * 256 + (bytes[at++] as number)] as number;
    scores[row] = score;
  }
  const least = scores.toSorted().at(-count) as number;
  const above = ids.filter((_, row) => (scores[row] as number) > least);
  return [...above, ...ids.filter((_, row) => scores[row] === least)].slice(0, count);
}

/** For each value of each byte, the sum of the query's numbers at its set bits. One look-up does for eight products. */
function worthOfBytes(query: Float32Array, width: number): Float32Array {
  const worth = new Float32Array(width * 256);
  for (let at = 0; at < worth.length; at++) {
    let sum = 0;
    for (let bit = 0; bit < 8; bit++) if (at & (1 << bit)) sum += query[(at >> 8) * 8 + bit] ?? 0;
    worth[at] = sum;
  }
  return worth;
}
