import { isAscii } from "node:buffer";
import { open, readFile } from "node:fs/promises";
import { type Codec, codecFor, type Decoding, decodeText, utf16Of, withoutMark } from "./encoding.js";

const BLOCK_BYTES = 256 * 1024;
/** More than any page shows of a line, so that a secret on the edge of a clip is still whole when it is masked. */
const KEPT_CHARACTERS = 64 * 1024;
// biome-ignore lint/suspicious/noControlCharactersInRegex: they are what it counts
const CONTROL = /[\0-\x06\x0e-\x1a\x1c-\x1f]/g;

/** A file's bytes: all of them if it is small, else the start of it and its path for the rest. */
export interface Source extends Decoding {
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

/** Without the end, which may lie inside a character. */
function wholeCharactersOf(bytes: Buffer): Buffer {
  return bytes.subarray(0, bytes.findLastIndex((byte) => byte < 0x80) + 1);
}

/** The encoding that a file's start shows. */
export function codecOf({ size, start, ...decoding }: Source): Promise<Codec> {
  return codecFor(start.length < size ? wholeCharactersOf(start) : start, decoding);
}

/** A stray NUL, as logs and exports have, is not enough: other control characters must come with it. */
export async function isBinary({ start }: Source): Promise<boolean> {
  const bytes = start.subarray(0, 8000);
  const sample = utf16Of(bytes) ? await decodeText(bytes) : bytes.toString("latin1");
  if (!sample.includes("\0")) return false;
  const controls = sample.match(CONTROL)?.length ?? 0;
  return controls > 1 + sample.length / 100;
}

/** A file's text from byte `from` on, a block at a time. */
export async function* textBlocksOf(source: Source, from = 0): AsyncGenerator<string> {
  let decoder = isAscii(source.start) ? undefined : (await codecOf(source)).decoder();
  let isFirst = true;
  for await (const block of blocksOf(source, from)) {
    // Only the first block that is not ASCII tells the encoding. One that `from` has cut starts inside a line.
    if (!decoder && !isAscii(block)) {
      const lines = block.subarray(isFirst ? block.indexOf("\n") + 1 : 0);
      decoder = (await codecFor(block.length < BLOCK_BYTES ? lines : wholeCharactersOf(lines), source)).decoder();
    }
    const text = decoder?.write(block) ?? block.toString("latin1");
    yield isFirst ? withoutMark(text) : text;
    isFirst = false;
  }
  yield decoder?.end() ?? "";
}

/** Batches of lines from byte `from` on, in bounded memory: of a huge line only the start is kept. */
export async function* linesOf(source: Source, signal: AbortSignal, from = 0): AsyncGenerator<string[]> {
  const ending = source.start.includes("\r") && !source.start.includes("\n") ? "\r" : "\n";
  const trim = (line: string): string => (line.endsWith("\r") ? line.slice(0, -1) : line);
  let unfinished = "";
  for await (const text of textBlocksOf(source, from)) {
    signal.throwIfAborted();
    const lines = text.split(ending);
    lines[0] = unfinished + (unfinished.length < KEPT_CHARACTERS ? lines[0] : "");
    unfinished = lines.pop() ?? "";
    yield lines.map(trim);
  }
  if (unfinished) yield [unfinished];
}

/** All of its bytes. The caller has checked its size. */
export async function wholeOf({ path, size, start }: Source): Promise<Buffer> {
  return start.length < size ? readFile(path) : start;
}
