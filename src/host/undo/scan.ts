import { lstatSync, readdirSync, type Stats } from "node:fs";
import { join } from "node:path";
import { setImmediate as breathe } from "node:timers/promises";
import { formatBytes } from "../../core/index.js";
import type { UndoLimits } from "./coverage.js";
import { type Rules, rulesAbove, rulesIn } from "./ignore-rules.js";
import { lookAhead } from "./look-ahead.js";
import { type FileState, hasStamp, type Save, stateOf, statsAt, unsaved } from "./state.js";
import type { Folder, Tree, TreeEntry } from "./tree.js";

export interface ScanOptions {
  roots: string[];
  /** Whatever still has its stamp is taken from here, unread. */
  old: Tree;
  /** While a command runs, a file that is covered stays so, whatever the command does to the ignore rules. */
  isRunning: boolean;
  limits: UndoLimits;
  isPrivate(path: string): boolean;
  save: Save;
  /** Called between files, to write out what `save` has gathered. */
  relieve(): void;
}

interface Scan extends ScanOptions {
  startedAt: number;
  isVouchedFor(folder: string): boolean;
  /** Both begin at the old tree's totals, so that what is covered keeps its place when a limit is reached. */
  entries: number;
  bytes: number;
  /** Breadth first: the deepest folders are the ones left out. */
  queue: { path: string; stats: Stats; inherited: Rules }[];
}

const MARKERS = [".git", ".gitignore"];
const BREATHE_EVERY_MS = 30;
const MAY_BE_ABSENT = { throwIfNoEntry: false };

/** Lists the roots and saves every file that is new or changed. `unlisted` are the folders that it had to leave out. */
export async function scanTree(options: ScanOptions): Promise<{ tree: Tree; unlisted: string[] }> {
  const scan: Scan = {
    ...options,
    startedAt: Date.now(),
    entries: 0,
    bytes: 0,
    queue: [],
    isVouchedFor: lookAhead(options.old),
  };
  for (const folder of scan.old.values()) {
    scan.entries += folder.names.length;
    scan.bytes += folder.bytes;
  }
  for (const path of scan.roots) {
    const stats = statsAt(path);
    if (stats?.isDirectory()) scan.queue.push({ path, stats, inherited: rulesAbove(path) });
  }

  const tree: Tree = new Map();
  const unlisted: string[] = [];
  let breathedAt = scan.startedAt;
  for (const { path, stats, inherited } of scan.queue) {
    if (tree.has(path)) continue;
    const folder = scanFolder(scan, path, stats, inherited);
    if (folder) tree.set(path, folder);
    else unlisted.push(path);
    // Synchronous calls are several times faster than the thread pool, but the screen must not freeze.
    if (Date.now() - breathedAt > BREATHE_EVERY_MS) breathedAt = await breathe().then(Date.now);
  }
  return { tree, unlisted };
}

function scanFolder(scan: Scan, path: string, stats: Stats, inherited: Rules): Folder | undefined {
  const old = scan.old.get(path);
  if (!old && (scan.entries >= scan.limits.treeEntries || isLate(scan))) return undefined;
  const prefix = join(path, "/");
  if (old?.ctime === stats.ctimeMs && old.ino === stats.ino) {
    const rules = rulesIn(path, old.markers, inherited);
    if (rules.key === old.rules && (scan.isVouchedFor(path) || isUnchanged(scan, prefix, old, rules))) return old;
  }

  const listing = list(prefix, scan.limits.treeEntries);
  return listing && readFolder(scan, path, stats, listing, inherited);
}

function readFolder(scan: Scan, path: string, stats: Stats, listing: Map<string, Stats>, inherited: Rules): Folder {
  const old = scan.old.get(path);
  const prefix = join(path, "/");
  const markers = MARKERS.filter((name) => listing.has(name));
  const rules = rulesIn(path, markers, inherited);
  const hasNewRules = !!old && old.rules !== rules.key;
  const oldEntries = new Map(old?.entries().map((entry) => [entry.name, entry]));
  const entries: TreeEntry[] = [];
  const folder: Folder = {
    entries: () => entries,
    ctime: isRacy(scan, stats) ? 0 : stats.ctimeMs,
    ino: stats.ino,
    names: [],
    ctimes: [],
    // Entries that are spared new rules must face them in the next scan.
    rules: hasNewRules && scan.isRunning ? "" : rules.key,
    markers,
    bytes: 0,
  };
  for (const [name, found] of listing) {
    const [file, known] = [prefix + name, oldEntries.get(name)];
    const staysCovered = known && known.kind !== "ignored" && (scan.isRunning || !hasNewRules);
    if (!staysCovered && isIgnored(scan, file, found, rules)) {
      entries.push({ name, kind: "ignored" });
      continue;
    }
    const entry = readEntry(scan, file, name, found, known);
    entries.push(entry);
    folder.names.push(name);
    folder.ctimes.push(isRacy(scan, found) || entry.kind === "unsaved" ? 0 : found.ctimeMs);
    if (entry.kind === "file") folder.bytes += entry.size;
    if (entry.kind === "folder") scan.queue.push({ path: file, stats: found, inherited: rules });
  }
  scan.entries += folder.names.length - (old?.names.length ?? 0);
  return folder;
}

/** Nearly all of a checkpoint's time is spent here, on one system call a file. */
function isUnchanged(scan: Scan, prefix: string, { names, ctimes }: Folder, rules: Rules): boolean {
  const subfolders: Scan["queue"] = [];
  for (let index = 0; index < names.length; index++) {
    const path = prefix + names[index];
    const stats = lstat(path);
    if (!stats || stats.ctimeMs !== ctimes[index]) return false;
    if (stats.isDirectory()) subfolders.push({ path, stats, inherited: rules });
  }
  for (const subfolder of subfolders) scan.queue.push(subfolder);
  return true;
}

function isIgnored(scan: Scan, path: string, stats: Stats, rules: Rules): boolean {
  return path.endsWith("/.git") || rules.ignores(path, stats.isDirectory()) || scan.isPrivate(path);
}

function readEntry(scan: Scan, path: string, name: string, stats: Stats, known?: TreeEntry): TreeEntry {
  if (known?.kind === "file" && !known.racy && hasStamp(known, stats)) return known;
  const state = readState(scan, path, stats, known?.kind === "file" ? known.size : undefined);
  return { name, ...state, racy: state.kind === "file" ? isRacy(scan, stats) : undefined };
}

function readState(scan: Scan, path: string, stats: Stats, savedSize: number | undefined): FileState {
  if (stats.isFile()) {
    const { fileBytes, treeBytes } = scan.limits;
    if (stats.size > fileBytes) return unsaved(stats, `larger than ${formatBytes(fileBytes)}`);
    const growth = stats.size - (savedSize ?? 0);
    const isFull = (growth > 0 && scan.bytes + growth > treeBytes) || (savedSize === undefined && isLate(scan));
    if (isFull) return unsaved(stats, "the workspace is too large to copy whole");
    scan.bytes += growth;
    scan.relieve();
  }
  try {
    return stateOf(path, stats, scan.save);
  } catch {
    return unsaved(stats, "not readable");
  }
}

/** File times come from a clock that ticks every few milliseconds, or on some disks every second or two. */
function isRacy(scan: Scan, stats: Stats): true | undefined {
  const tickMs = stats.ctimeMs % 1000 === 0 ? 2000 : 20;
  return stats.ctimeMs > scan.startedAt - tickMs || undefined;
}

function isLate(scan: Scan): boolean {
  return Date.now() - scan.startedAt > scan.limits.scanMs;
}

/** Undefined for a folder that cannot be read, or holds more than `most` names. */
function list(prefix: string, most: number): Map<string, Stats> | undefined {
  try {
    const names = readdirSync(prefix);
    if (names.length > most) return undefined;
    const listing = new Map<string, Stats>();
    for (const name of names) {
      const stats = lstatSync(prefix + name, MAY_BE_ABSENT);
      if (stats) listing.set(name, stats);
    }
    return listing;
  } catch {
    return undefined;
  }
}

function lstat(path: string): Stats | undefined {
  try {
    return lstatSync(path, MAY_BE_ABSENT);
  } catch {
    return undefined;
  }
}
