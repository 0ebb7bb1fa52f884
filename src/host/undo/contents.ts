// The bytes of files, under the name that git would give them. A large file is a list of chunks, which versions share.
import { createHash, type Hash } from "node:crypto";
import { closeSync, fstatSync, readSync, type Stats } from "node:fs";
import type { Sqlite } from "../store/sqlite.js";
import type { Pace } from "./pace.js";
import {
  type FileState,
  hasStamp,
  isSame,
  openPlainFile,
  outlineOf,
  readPlainFile,
  type SavedFile,
  savedFile,
} from "./state.js";

type Copy = Pick<SavedFile, "hash" | "size">;

export interface Contents {
  save(bytes: Buffer): string;
  saveFile(path: string, stats: Stats, pace: Pace): SavedFile | Promise<SavedFile>;
  saveOpenFile(file: number, pace: Pace): Promise<SavedFile>;
  /** Stores what has been saved, in one transaction with whatever refers to it. */
  commit(alongside?: () => void): void;
  /** Unchecked. */
  blocksOf(hash: string): Iterable<Buffer>;
  isIntact(copy: Copy): boolean;
  /** Undefined when the copy is missing or damaged. */
  read(copy: Copy): Buffer | undefined;
}

const WHOLE_BYTES = 64 * 1024;
const BATCH_BYTES = 2 * 1024 * 1024;

/** Writing a copy again mends one that was damaged. */
const STORE = `INSERT INTO contents (hash, bytes, is_list) VALUES (?, coalesce(?, x''), ?)
  ON CONFLICT DO UPDATE SET bytes = excluded.bytes, is_list = excluded.is_list WHERE bytes != excluded.bytes`;

export function createContents(db: Sqlite): Contents {
  const pending = new Map<string, { bytes: Buffer; is_list: number }>();
  let pendingBytes = 0;

  function commit(alongside?: () => void): void {
    db.transaction(() => {
      for (const [hash, { bytes, is_list }] of pending) db.run(STORE, hash, bytes, is_list);
      alongside?.();
    });
    pending.clear();
    pendingBytes = 0;
  }

  function keep(hash: string, bytes: Buffer, is_list = 0): string {
    if (pendingBytes > BATCH_BYTES) commit();
    pending.set(hash, { bytes, is_list });
    pendingBytes += bytes.length;
    return hash;
  }

  /** Stores the chunks at the start of `bytes`, and gives the length of what it took. */
  function storeChunks(bytes: Buffer, fileSize: number, isLast: boolean, hashes: string[]): number {
    const least = fileSize > 16e6 ? 240_000 : 12_000;
    return db.transaction(() => {
      let at = 0;
      while (at < bytes.length && (isLast || bytes.length - at >= least * 4)) {
        const chunk = bytes.subarray(at, chunkEnd(bytes, at, least));
        const hash = hashOf(chunk);
        db.run(STORE, hash, chunk, 0);
        hashes.push(hash);
        at += chunk.length;
      }
      return at;
    });
  }

  const keepList = (hash: string, hashes: string[]): string => keep(hash, Buffer.from(hashes.join(" ")), 1);

  function save(bytes: Buffer): string {
    if (bytes.length <= WHOLE_BYTES) return keep(hashOf(bytes), bytes);
    const hashes: string[] = [];
    storeChunks(bytes, bytes.length, true, hashes);
    return hashes.length === 1 ? hashOf(bytes) : keepList(hashOf(bytes), hashes);
  }

  async function saveOpenFile(file: number, pace: Pace): Promise<SavedFile> {
    const stats = fstatSync(file);
    const window = Buffer.allocUnsafe(Math.min(stats.size, BATCH_BYTES));
    const [whole, hashes] = [hasherFor(stats.size), [] as string[]];
    let held = 0;
    for (let at = 0; at < stats.size; await pace()) {
      const count = readSync(file, window, held, Math.min(window.length - held, stats.size - at), at);
      // It was cut short while it was read.
      if (count === 0) return saveOpenFile(file, pace);
      whole.update(window.subarray(held, held + count));
      at += count;
      const filled = window.subarray(0, held + count);
      held = filled.copy(window, 0, storeChunks(filled, stats.size, at === stats.size, hashes));
    }
    const hash = whole.digest("hex");
    return savedFile(stats, hashes.length === 1 ? hash : keepList(hash, hashes));
  }

  function* blocksOf(hash: string): Generator<Buffer> {
    type Row = { bytes: Uint8Array | null; is_list: number };
    const rowOf = (key: string): Row | undefined =>
      pending.get(key) ?? db.get("SELECT bytes, is_list FROM contents WHERE hash = ?", key);
    const bytesOf = (row?: Row): Buffer => Buffer.from(row?.bytes ?? []);
    const row = rowOf(hash);
    if (!row?.is_list) return yield bytesOf(row);
    for (const chunk of bytesOf(row).toString().split(" ")) yield bytesOf(rowOf(chunk));
  }

  return {
    save,
    saveFile(path, stats, pace) {
      if (stats.size <= WHOLE_BYTES) {
        const bytes = readPlainFile(path);
        return savedFile(stats, save(bytes), bytes.length);
      }
      const file = openPlainFile(path);
      return saveOpenFile(file, pace).finally(() => closeSync(file));
    },
    saveOpenFile,
    commit,
    blocksOf,
    isIntact: (copy) => matches(copy, blocksOf(copy.hash)),
    read(copy) {
      const blocks = [...blocksOf(copy.hash)];
      return matches(copy, blocks) ? Buffer.concat(blocks) : undefined;
    },
  };
}

function hasherFor(size: number): Hash {
  return createHash("sha1").update(`blob ${size}\0`);
}

export function hashOf(bytes: Buffer): string {
  return hasherFor(bytes.length).update(bytes).digest("hex");
}

/** Archives of formats 1 and 2 name a copy by this many characters of its SHA-256. */
const OLD_HASH_LENGTH = 22;

export function matches({ hash, size }: Copy, blocks: Iterable<Buffer>): boolean {
  const isOld = hash.length === OLD_HASH_LENGTH;
  const hasher = isOld ? createHash("sha256") : hasherFor(size);
  for (const block of blocks) hasher.update(block);
  return hasher.digest(isOld ? "base64url" : "hex").startsWith(hash);
}

/** A file is read only if it could be that one, since it may since have grown to any size. */
export function isAs(path: string, stats: Stats | undefined, state: FileState): boolean {
  if (state.kind === "object") return !!stats?.isFile();
  if (state.kind !== "file" || state.stale) return isSame(outlineOf(path, stats), state);
  if (!stats?.isFile() || stats.size !== state.size || (stats.mode & 0o7777) !== state.mode) return false;
  return (hasStamp(state, stats) && !state.racy) || matches(state, blocksAt(path, state.size));
}

/** Each block is good only until the next is asked for. */
export function* blocksAt(path: string, size: number): Generator<Buffer> {
  const block = Buffer.allocUnsafe(Math.min(size + 1, BATCH_BYTES));
  const file = openPlainFile(path);
  try {
    for (let count = readSync(file, block); count > 0; count = readSync(file, block)) yield block.subarray(0, count);
  } finally {
    closeSync(file);
  }
}

const GEAR = Int32Array.from({ length: 256 }, (_, byte) => {
  const mixed = Math.imul(byte + 1, 0x9e3779b1);
  return Math.imul(mixed ^ (mixed >>> 15), 0x85ebca6b);
});

/** The place depends only on the last bytes before it, so the chunks after an insertion are as they were. */
function chunkEnd(bytes: Buffer, start: number, least: number): number {
  const limit = Math.min(start + least * 4, bytes.length);
  let rolling = 0;
  for (let at = start + least; at < limit; at++) {
    rolling = ((rolling << 1) + (GEAR[bytes[at] as number] as number)) | 0;
    // One place in 4,096.
    if (rolling >>> 20 === 0) return at + 1;
  }
  return limit;
}
