import { createHash } from "node:crypto";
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

/** What the system says of a file without opening it. No program can write to a file and keep its `ctime`. */
export interface Stamp {
  ctime: number;
  ino: number;
  size: number;
}

/** What is at a path. These values are stored as JSON, so their fields are part of the archive's format. */
export type FileState =
  | { kind: "absent" }
  | { kind: "folder"; mode: number }
  | { kind: "link"; target: string }
  | ({ kind: "file"; mode: number; hash: string } & Stamp)
  | ({ kind: "unsaved"; why: string } & Stamp);

export interface Change {
  path: string;
  before: FileState;
  after: FileState;
}

export const ABSENT: FileState = { kind: "absent" };

/** Takes a file's bytes and returns their hash. */
export type Save = (bytes: Buffer) => string;

export function hashOf(bytes: Buffer | string): string {
  return createHash("sha256").update(bytes).digest("base64url").slice(0, 22);
}

export function hasStamp(stamp: Stamp, stats: Stats): boolean {
  return stamp.ctime === stats.ctimeMs && stamp.ino === stats.ino && stamp.size === stats.size;
}

function stampOf(stats: Stats): Stamp {
  return { ctime: stats.ctimeMs, ino: stats.ino, size: stats.size };
}

export function isSame(a: FileState, b: FileState): boolean {
  if (a.kind === "file" && b.kind === "file") return a.hash === b.hash && a.mode === b.mode;
  if (a.kind === "folder" && b.kind === "folder") return a.mode === b.mode;
  if (a.kind === "link" && b.kind === "link") return a.target === b.target;
  if ("ctime" in a && "ctime" in b) return a.ctime === b.ctime && a.ino === b.ino && a.size === b.size;
  return a.kind === b.kind;
}

export function unsaved(stats: Stats, why: string): FileState {
  return { kind: "unsaved", why, ...stampOf(stats) };
}

export function stateOf(path: string, stats: Stats, save: Save): FileState {
  const mode = stats.mode & 0o7777;
  if (stats.isDirectory()) return { kind: "folder", mode };
  if (stats.isSymbolicLink()) return { kind: "link", target: readlinkSync(path) };
  if (!stats.isFile()) return unsaved(stats, "not a regular file");
  return { kind: "file", mode, hash: save(readPlainFile(path)), ...stampOf(stats) };
}

/** Neither follows a link nor waits on a pipe, should one have taken the file's place. */
export function readPlainFile(path: string): Buffer {
  const file = openSync(path, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
  try {
    return readFileSync(file);
  } finally {
    closeSync(file);
  }
}

/** Whether the folders above a path all exist, and none of them is a link. */
export function hasRealParent(path: string): boolean {
  try {
    return realpathSync.native(`${dirname(path)}/`) === dirname(path) && lstatSync(dirname(path)).isDirectory();
  } catch (error) {
    if (["ENOENT", "ENOTDIR", "ELOOP"].includes(codeOf(error) ?? "")) return false;
    throw error;
  }
}

/** What lies behind a linked folder is another path's file, so it counts as absent. */
export function statsAt(path: string): Stats | undefined {
  return hasRealParent(path) ? lstatSync(path, { throwIfNoEntry: false }) : undefined;
}
