import { ToolError } from "./errors.js";

const MAX_NESTING = 200;

/** Passes a stream's pieces on, and throws `tooMuch` once they are longer than `max` together. */
export async function* atMost<Piece extends string | Uint8Array>(
  pieces: AsyncIterable<Piece>,
  max: number,
  tooMuch: () => Error,
): AsyncGenerator<Piece> {
  let size = 0;
  for await (const piece of pieces) {
    size += piece.length;
    if (size > max) throw tooMuch();
    yield piece;
  }
}

/** Parsing JSON takes any depth, but writing, copying or redacting it would overflow the stack. */
export function refuseDeepNesting(value: unknown, depth = 0): void {
  if (typeof value !== "object" || value === null) return;
  if (depth >= MAX_NESTING) throw new ToolError(`The JSON nests more than ${MAX_NESTING} levels deep. Flatten it.`);
  for (const item of Object.values(value)) refuseDeepNesting(item, depth + 1);
}
