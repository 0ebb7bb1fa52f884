import { open, readFile } from "node:fs/promises";
import { codecFor, withoutMark } from "./encoding.js";

const BLOCK_BYTES = 256 * 1024;
/** More than any page shows of a line, so that a secret on the edge of a clip is still whole when it is masked. */
const KEPT_CHARACTERS = 64 * 1024;

/** A file's bytes: all of them if it is small, else the start of it and its path for the rest. */
export interface Source {
  path: string;
  size: number;
  start: Buffer;
}

export async function* blocksOf({ path, size, start }: Source, from = 0): AsyncGenerator<Buffer> {
  for (let at = from; at < start.length; at += BLOCK_BYTES) yield start.subarray(at, at + BLOCK_BYTES);
  if (start.length >= size) return;
  const file = await open(path);
  yield* file.createReadStream({ start: Math.max(from, start.length), highWaterMark: BLOCK_BYTES });
}

/** A sample that does not end inside a character. */
function sampleOf({ size, start }: Source): Buffer {
  return start.length < size ? start.subarray(0, start.findLastIndex((byte) => byte < 0x80) + 1) : start;
}

export async function isBinary(source: Source): Promise<boolean> {
  const codec = await codecFor(sampleOf(source));
  return codec.decoder().write(source.start.subarray(0, 8000)).includes("\0");
}

/** Batches of lines from byte `from` on, in bounded memory: of a huge line only the start is kept. */
export async function* linesOf(source: Source, signal: AbortSignal, from = 0): AsyncGenerator<string[]> {
  const decoder = (await codecFor(sampleOf(source))).decoder();
  const ending = source.start.includes("\r") && !source.start.includes("\n") ? "\r" : "\n";
  const trim = (line: string): string => (line.endsWith("\r") ? line.slice(0, -1) : line);
  let unfinished: string | undefined;
  for await (const block of blocksOf(source, from)) {
    signal.throwIfAborted();
    const text = decoder.write(block);
    const lines = (unfinished === undefined ? withoutMark(text) : text).split(ending);
    lines[0] = (unfinished ?? "") + ((unfinished?.length ?? 0) < KEPT_CHARACTERS ? lines[0] : "");
    unfinished = lines.pop() ?? "";
    yield lines.map(trim);
  }
  const last = (unfinished ?? "") + (decoder.end() ?? "");
  if (last) yield [last];
}

/** All of its bytes. The caller has checked its size. */
export async function wholeOf({ path, size, start }: Source): Promise<Buffer> {
  return start.length < size ? readFile(path) : start;
}
