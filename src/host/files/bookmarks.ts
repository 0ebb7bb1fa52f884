// Where the lines of a large file start, so that the next page does not cost a pass over all the pages before it.

import { type FileHandle, open } from "node:fs/promises";
import { LRUCache } from "lru-cache";
import { utf16Of } from "./encoding.js";
import type { Source } from "./lines.js";

const BLOCK_BYTES = 1024 * 1024;
const WITNESS_BYTES = 256;
const NEWLINE = 10;

/** The start of a line, by its byte and by the number of lines before it. */
interface Bookmark {
  offset: number;
  skipped: number;
}

interface Marked {
  marks: (Bookmark & { witness: Buffer })[];
  size: number;
  changed: string;
}

const START: Bookmark = { offset: 0, skipped: 0 };
const files = new LRUCache<string, Marked>({ max: 16 });

/** A place at or shortly before a line. */
export async function seekLine({ path, start }: Source, line: number, signal: AbortSignal): Promise<Bookmark> {
  if (utf16Of(start) || !start.includes(NEWLINE)) return START;
  const file = await open(path);
  try {
    const { marks } = await markedOf(file);
    let { offset, skipped } = marks.findLast((mark) => mark.skipped < line) ?? START;
    let found = { offset, skipped };
    const block = Buffer.allocUnsafe(BLOCK_BYTES);
    while (found.offset >= (marks.at(-1)?.offset ?? 0)) {
      signal.throwIfAborted();
      const bytes = block.subarray(0, (await file.read(block, 0, BLOCK_BYTES, offset)).bytesRead);
      let last = -1;
      for (let at = bytes.indexOf(NEWLINE); at >= 0 && skipped < line - 1; at = bytes.indexOf(NEWLINE, at + 1))
        [last, skipped] = [at, skipped + 1];
      if (last >= 0) found = { offset: offset + last + 1, skipped };
      if (bytes.length === 0 || skipped === line - 1) break;
      // Two calls may be counting at once, and the marks must stay in order.
      if (last >= 0 && found.offset > (marks.at(-1)?.offset ?? 0))
        marks.push({ ...found, witness: Buffer.from(bytes.subarray(Math.max(last + 1 - WITNESS_BYTES, 0), last + 1)) });
      offset += bytes.length;
    }
    return found;
  } finally {
    await file.close();
  }
}

/** A file keeps its marks while it is unchanged, or has only grown, as a log does. */
async function markedOf(file: FileHandle): Promise<Marked> {
  const { dev, ino, size, ctimeMs } = await file.stat();
  const [key, changed] = [`${dev} ${ino}`, `${ctimeMs}`];
  const known = files.get(key);
  const last = known?.marks.at(-1);
  let holds = known?.changed === changed && known.size === size;
  if (known && last && size > known.size) {
    const { length } = last.witness;
    holds = (await file.read(Buffer.alloc(length), 0, length, last.offset - length)).buffer.equals(last.witness);
  }
  const marked = { marks: known && holds ? known.marks : [], size, changed };
  files.set(key, marked);
  return marked;
}
