// The signs of a vector's numbers take a 32nd of its room, and tell well enough which vectors deserve a closer look.

/** The signs of many vectors, one after the other. */
export interface SignTable {
  ids: number[];
  bytes: Uint8Array;
}

export interface Scored {
  id: number;
  score: number;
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
  let kept: Scored[] = [];
  let floor = -Infinity;
  for (let row = 0; row < ids.length; row++) {
    let score = 0;
    for (let byte = 0; byte < width; byte++)
      score += worth[(byte << 8) | (bytes[row * width + byte] as number)] as number;
    // Sorting them all would take longer than scoring them.
    if (score <= floor || kept.push({ id: ids[row] as number, score }) < 2 * count) continue;
    kept = best(kept, count);
    floor = (kept.at(-1) as Scored).score;
  }
  return best(kept, count).map(({ id }) => id);
}

export function best(scored: Scored[], count: number): Scored[] {
  return scored.sort((a, b) => b.score - a.score).slice(0, count);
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
