// Git's index, versions 2 to 4. Git itself would run the repository's hooks and filters to read or write one.
import { createHash } from "node:crypto";

export interface GitIndex {
  /** In the layout of version 3. */
  bytes: Buffer;
  /** Where each entry starts, in order of name and stage. */
  offsets: number[];
  hashBytes: number;
}

/** Under `stage/name` in Latin-1, what is staged: the mode, the object and the flags, in hex, parted by spaces. */
export type Staged = Map<string, string>;

/** Offsets in an entry. */
export const FIELD = { ctime: 0, ino: 20, mode: 24, size: 36, hash: 40 };
const HEADER_BYTES = 12;
const [EXTENDED, STAGE, LENGTH] = [0x4000, 0x3000, 0xfff];

/** Undefined for one that is damaged, split or sparse. No bytes are an empty index. */
export function parseIndex(bytes: Buffer): GitIndex | undefined {
  if (bytes.length === 0) return { bytes, offsets: [], hashBytes: 20 };
  for (const hashBytes of bytes.toString("latin1", 0, 4) === "DIRC" ? [20, 32] : []) {
    try {
      return parse(bytes, hashBytes);
    } catch {
      // Only the entries' lengths tell which hash the repository uses.
    }
  }
  return undefined;
}

function parse(bytes: Buffer, hashBytes: number): GitIndex {
  const index: GitIndex = { bytes, offsets: [], hashBytes };
  const isCompressed = bytes.readUInt32BE(4) === 4;
  const expanded: Buffer[] = [];
  let [at, name] = [HEADER_BYTES, Buffer.alloc(0)];
  for (let left = bytes.readUInt32BE(8); left > 0; left--) {
    const start = nameStart(index, at);
    const length = flagsAt(index, at) & LENGTH;
    if (isCompressed) {
      // Each name is so many bytes less than the one before, and then its own ending.
      let [cut, next] = [-1, start];
      do cut = (cut + 1) * 128 + (bytes.readUInt8(next) & 127);
      while (bytes.readUInt8(next++) & 128);
      const end = bytes.indexOf(0, next);
      name = Buffer.concat([name.subarray(0, name.length - cut), bytes.subarray(next, end)]);
      if (Math.min(name.length, LENGTH) !== length) throw new RangeError();
      expanded.push(padded(bytes.subarray(at, start), name));
      at = end + 1;
    } else {
      const end = length < LENGTH ? start + length : bytes.indexOf(0, start);
      if (length === 0 || bytes[end] !== 0) throw new RangeError();
      index.offsets.push(at);
      at += (end - at + 8) & ~7;
    }
  }
  // An extension that starts in lower case changes what the entries mean.
  for (; at < bytes.length - hashBytes; at += 8 + bytes.readUInt32BE(at + 4)) {
    if (!/^[A-Z]/.test(bytes.toString("latin1", at, at + 1))) throw new RangeError();
  }
  if (at !== bytes.length - hashBytes) throw new RangeError();
  return isCompressed ? parse(serialise(expanded, hashBytes), hashBytes) : index;
}

function flagsAt({ bytes, hashBytes }: GitIndex, at: number): number {
  return bytes.readUInt16BE(at + FIELD.hash + hashBytes);
}

function nameStart(index: GitIndex, at: number): number {
  return at + FIELD.hash + index.hashBytes + (flagsAt(index, at) & EXTENDED ? 4 : 2);
}

/** In Latin-1, which sorts as git does. */
export function nameAt(index: GitIndex, at: number): string {
  const start = nameStart(index, at);
  return index.bytes.toString("latin1", start, index.bytes.indexOf(0, start));
}

/** Whether it is an ordinary entry: no conflict, and no flag that has git overlook the file. */
export function isPlainEntry(index: GitIndex, at: number): boolean {
  return flagsAt(index, at) <= LENGTH;
}

function keyAt(index: GitIndex, at: number): string {
  return `${(flagsAt(index, at) & STAGE) >> 12}/${nameAt(index, at)}`;
}

function valueAt(index: GitIndex, at: number): string {
  const hex = (from: number, to: number): string => index.bytes.toString("hex", at + from, at + to);
  const flags = FIELD.hash + index.hashBytes;
  return `${hex(FIELD.mode, FIELD.mode + 4)} ${hex(FIELD.hash, flags)} ${hex(flags, nameStart(index, at) - at)}`;
}

export function stagedIn(index: GitIndex, offsets = index.offsets): Staged {
  return new Map(offsets.map((at) => [keyAt(index, at), valueAt(index, at)]));
}

/** The entries of each that the other may lack. Most are the same, and are passed over unparsed. */
export function compareIndexes(one: GitIndex, other: GitIndex): [Staged, Staged] {
  const [mine, theirs]: [number[], number[]] = [[], []];
  let [i, j] = [0, 0];
  while (i < one.offsets.length && j < other.offsets.length) {
    const [a, b] = [one.offsets[i] as number, other.offsets[j] as number];
    if (isSameEntry(one, a, other, b)) [i, j] = [i + 1, j + 1];
    else if (nameAt(one, a) <= nameAt(other, b)) mine.push(one.offsets[i++] as number);
    else theirs.push(other.offsets[j++] as number);
  }
  return [stagedIn(one, mine.concat(one.offsets.slice(i))), stagedIn(other, theirs.concat(other.offsets.slice(j)))];
}

function isSameEntry(one: GitIndex, a: number, other: GitIndex, b: number): boolean {
  const start = nameStart(one, a) - a;
  for (let at = FIELD.hash; at <= start || one.bytes[a + at - 1]; at++) {
    if (one.bytes[a + at] !== other.bytes[b + at]) return false;
  }
  return one.bytes.readUInt32BE(a + FIELD.mode) === other.bytes.readUInt32BE(b + FIELD.mode);
}

/** The index with these entries set or removed. Undefined if none is left. Git fills in the new ones' times. */
export function withStaged(index: GitIndex, changes: Map<string, string | undefined>): Buffer | undefined {
  const heads = new Map(index.offsets.map((at) => [keyAt(index, at), index.bytes.subarray(at, nameStart(index, at))]));
  let { hashBytes } = index;
  for (const [key, value] of changes) {
    const [mode = "", hash = "", flags = ""] = value?.split(" ") ?? [];
    const head = `${"00".repeat(FIELD.mode)}${mode}${"00".repeat(12)}${hash}${flags}`;
    if (value === undefined) heads.delete(key);
    else heads.set(key, Buffer.from(head, "hex"));
    hashBytes = hash.length / 2 || hashBytes;
  }
  const entries = [...heads]
    .map(([key, head]) => ({ order: `${key.slice(2)}\0${key[0]}`, head, name: Buffer.from(key.slice(2), "latin1") }))
    .sort((a, b) => (a.order < b.order ? -1 : 1))
    .map(({ head, name }) => padded(head, name));
  return entries.length > 0 ? serialise(entries, hashBytes) : undefined;
}

function padded(head: Buffer, name: Buffer): Buffer {
  return Buffer.concat([head, name], (head.length + name.length + 8) & ~7);
}

function serialise(entries: Buffer[], hashBytes: number): Buffer {
  const header = Buffer.from("DIRC\0\0\0\0\0\0\0\0");
  const isExtended = entries.some((entry) => entry.readUInt16BE(FIELD.hash + hashBytes) & EXTENDED);
  header.writeUInt32BE(isExtended ? 3 : 2, 4);
  header.writeUInt32BE(entries.length, 8);
  const body = Buffer.concat([header, ...entries]);
  const checksum = createHash(hashBytes === 20 ? "sha1" : "sha256").update(body);
  return Buffer.concat([body, checksum.digest()]);
}
