import { closeSync, constants, openSync, readSync } from "node:fs";
import type { Source } from "./lines.js";

/** Small reads mostly follow each other. */
const BLOCK_BYTES = 32_768;

export interface OpenBytes {
  /** Fills the target from a position, and gives the count. */
  read(target: Uint8Array, position: number): number;
  close(): void;
}

/** For a reader that jumps about in a file. */
export function openBytes({ path, size, start }: Source): OpenBytes {
  if (start.length >= size)
    return { read: (target, position) => start.copy(target, 0, Math.min(position, size)), close() {} };
  const file = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK | constants.O_NOFOLLOW);
  const block = Buffer.allocUnsafe(BLOCK_BYTES);
  let held = { from: 0, to: 0 };
  function read(target: Uint8Array, position: number): number {
    if (target.length > BLOCK_BYTES) return readSync(file, target, 0, target.length, position);
    if (position < held.from || position + target.length > held.to) {
      held = { from: position, to: position + readSync(file, block, 0, BLOCK_BYTES, position) };
    }
    return block.copy(target, 0, position - held.from, held.to - held.from);
  }
  return { read, close: () => closeSync(file) };
}

/** No more than the size that the caller has checked, even if the file has grown. */
export function allBytesOf(source: Source): Buffer {
  const [file, bytes] = [openBytes(source), Buffer.allocUnsafe(source.size)];
  try {
    return bytes.subarray(0, file.read(bytes, 0));
  } finally {
    file.close();
  }
}

/** Compares a block at a time, so that a large file is not in memory twice. */
export function holds(source: Source, bytes: Buffer): boolean {
  if (source.size !== bytes.length) return false;
  const [file, block] = [openBytes(source), Buffer.allocUnsafe(Math.min(bytes.length, 8 * BLOCK_BYTES))];
  try {
    for (let at = 0; at < bytes.length; at += block.length) {
      if (!block.subarray(0, file.read(block, at)).equals(bytes.subarray(at, at + block.length))) return false;
    }
    return true;
  } finally {
    file.close();
  }
}
