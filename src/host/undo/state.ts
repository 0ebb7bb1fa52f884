import {
  closeSync,
  constants,
  lstatSync,
  openSync,
  readFileSync,
  readlinkSync,
  realpathSync,
  type Stats,
} from "node:fs";
import { dirname } from "node:path";
import { codeOf } from "../../core/index.js";
import { fromRaw, raw } from "./names.js";

/** What the system says of a file without opening it. No program can write to a file and keep its `ctime`. */
export interface Stamp {
  ctime: number;
  ino: number;
  size: number;
}

export interface SavedFile extends Stamp {
  kind: "file";
  mode: number;
  hash: string;
  /** The bytes are a blob in a repository, and were not copied. */
  inGit?: true;
  /** The stamp was so new that a further change could have left it the same. */
  racy?: true;
  /** The file is written all the time. `hash` and `size` are those of its last copy, which is older than `ctime`. */
  stale?: true;
}

/** What is at a path. These values are stored as JSON, so their fields are part of the archive's format. */
export type FileState =
  | { kind: "absent" }
  | { kind: "folder"; mode: number }
  | { kind: "link"; target: string }
  | SavedFile
  | ({ kind: "unsaved"; why: string } & Stamp)
  /** All that a dependency or build folder holds. It stands at the folder's path and a slash. */
  | { kind: "regenerable" }
  /** A file of git's objects, which the vault has. It has a size if it was copied there, and not linked. */
  | { kind: "object"; size?: number; isDamaged?: true }
  /** A ref, or an entry of the index: see git/names.ts. */
  | { kind: "git"; value: string };

export interface Change {
  path: string;
  before: FileState;
  after: FileState;
  /** The folder of git's data that it lies in. */
  repository?: string;
  /** The path last changed after the call that it is filed under had ended, so someone else has changed it. */
  isLate?: boolean;
}

export const ABSENT: FileState = { kind: "absent" };
export const OBJECT: FileState = { kind: "object" };
export const SPECIAL = "not a regular file";
export const TOO_LARGE = "too large to copy";
export const UNREADABLE = "not readable";

/** Without those that have no key. */
export function groupBy<Each, Key>(all: Each[], keyOf: (each: Each) => Key | undefined): Map<Key, Each[]> {
  const groups = new Map<Key, Each[]>();
  for (const each of all) {
    const key = keyOf(each);
    if (key !== undefined && !groups.get(key)?.push(each)) groups.set(key, [each]);
  }
  return groups;
}

export function hasStamp(stamp: Stamp, stats: Stats): boolean {
  return stamp.ctime === stats.ctimeMs && stamp.ino === stats.ino && stamp.size === stats.size;
}

export function isSame(a: FileState, b: FileState): boolean {
  if (a.kind === "file" && b.kind === "file" && !a.stale && !b.stale) return a.hash === b.hash && a.mode === b.mode;
  if (a.kind === "folder" && b.kind === "folder") return a.mode === b.mode;
  if (a.kind === "link" && b.kind === "link") return a.target === b.target;
  if (a.kind === "git" && b.kind === "git") return a.value === b.value;
  if (a.kind === "object" && b.kind === "object") return a.isDamaged === b.isDamaged;
  if ("ctime" in a && "ctime" in b) return a.ctime === b.ctime && a.ino === b.ino;
  return a.kind === b.kind;
}

export function savedFile(stats: Stats, hash: string, size = stats.size): SavedFile {
  return { kind: "file", mode: stats.mode & 0o7777, hash, ctime: stats.ctimeMs, ino: stats.ino, size };
}

export function unsaved(stats: Stats | undefined, why: string): FileState {
  return { kind: "unsaved", why, ctime: stats?.ctimeMs ?? 0, ino: stats?.ino ?? 0, size: stats?.size ?? 0 };
}

/** The state of a path, short of reading a file. */
export function outlineOf(path: string, stats: Stats | undefined): FileState {
  if (!stats) return ABSENT;
  if (stats.isDirectory()) return { kind: "folder", mode: stats.mode & 0o7777 };
  if (stats.isSymbolicLink()) return { kind: "link", target: fromRaw(readlinkSync(raw(path), "buffer")) };
  return unsaved(stats, stats.isFile() ? "not read" : SPECIAL);
}

/** Neither follows a link nor waits on a pipe, should one have taken the file's place. */
export function openPlainFile(path: string): number {
  return openSync(raw(path), constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
}

export function readPlainFile(path: string): Buffer {
  const file = openPlainFile(path);
  try {
    return readFileSync(file);
  } finally {
    closeSync(file);
  }
}

/** Empty for whatever is not a small, plain file that can be read. */
export function textAt(path: string, maxBytes = 100e6): string {
  try {
    const stats = lstat(path);
    return stats?.isFile() && stats.size <= maxBytes ? readPlainFile(path).toString("latin1") : "";
  } catch {
    return "";
  }
}

const MAY_BE_ABSENT = { throwIfNoEntry: false };

export function lstat(path: string): Stats | undefined {
  return lstatSync(raw(path), MAY_BE_ABSENT);
}

/** Whether a folder exists, and neither it nor any above it is a link. */
export function isRealFolder(path: string): boolean {
  try {
    return fromRaw(realpathSync.native(raw(`${path}/`), "buffer")) === path && !!lstat(path)?.isDirectory();
  } catch (error) {
    if (["ENOENT", "ENOTDIR", "ELOOP"].includes(codeOf(error) ?? "")) return false;
    throw error;
  }
}

/** What lies behind a linked folder is another path's file, so it counts as absent. */
export function statsAt(path: string): Stats | undefined {
  return isRealFolder(dirname(path)) ? lstat(path) : undefined;
}

/** Whether a call on the user's files failed, as against the archive. */
export function isFileError(error: unknown): boolean {
  return error instanceof Error && "syscall" in error;
}
