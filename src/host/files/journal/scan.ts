import { lstatSync, readdirSync, type Stats } from "node:fs";
import { setImmediate as breathe } from "node:timers/promises";
import { formatBytes } from "../../../core/text.js";
import { type Rules, rulesAbove, rulesIn } from "./ignore-rules.js";
import type { Limits } from "./limits.js";
import { hasStamp, isSame, type Save, type State, stampOf, stateOf, statsAt, unsaved } from "./state.js";
import type { Entry, Folder, Tree } from "./tree.js";

export interface ScanOptions {
  roots: string[];
  /** Whatever still has its stamp is taken from here, unread. */
  old: Tree;
  /** While a command runs, a file that is covered stays so, whatever the command does to the ignore rules. */
  isRunning: boolean;
  limits: Limits;
  isPrivate(path: string): boolean;
  save: Save;
  /** Called between files, to write out what `save` has gathered. */
  relieve(): void;
}

interface Scan extends ScanOptions {
  startedAt: number;
  /** Both begin at the old tree's totals, so that what is covered keeps its place when a limit is reached. */
  entries: number;
  bytes: number;
  /** Breadth first: the deepest folders are the ones left out. */
  queue: { path: string; stats: Stats; inherited: Rules }[];
}

const MARKERS = [".git", ".gitignore"];
const BREATHE_EVERY_MS = 30;

/** Lists the roots and saves every file that is new or changed. `unlisted` are the folders that it had to leave out. */
export async function scanTree(options: ScanOptions): Promise<{ tree: Tree; unlisted: string[] }> {
  const scan: Scan = { ...options, startedAt: Date.now(), entries: 0, bytes: 0, queue: [] };
  for (const folder of scan.old.values()) {
    scan.entries += folder.entries.length;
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
  const isListed = old && !old.racy && hasStamp(old, stats);
  const names = isListed ? old.entries.map((entry) => entry.name) : listNames(path);
  if (!names || names.length > scan.limits.treeEntries) return undefined;

  const markers = isListed ? old.markers : MARKERS.filter((name) => names.includes(name));
  const rules = rulesIn(path, markers, inherited);
  const isJudged = isListed && old.rules === rules.key;
  const byName = new Map(isListed ? [] : old?.entries.map((entry) => [entry.name, entry]));
  const prefix = path === "/" ? path : `${path}/`;
  const entries: Entry[] = [];
  for (const [index, name] of names.entries()) {
    const known = isListed ? old.entries[index] : byName.get(name);
    const isStillIgnored = isJudged && known?.kind === "ignored";
    const entry = isStillIgnored ? known : scanEntry(scan, prefix + name, name, known, rules, old?.rules === rules.key);
    if (entry) entries.push(entry);
  }
  if (isJudged && old.entries.every((entry, index) => entry === entries[index])) return old;

  scan.entries += entries.length - (old?.entries.length ?? 0);
  const bytes = entries.reduce((sum, entry) => sum + (entry.kind === "file" ? entry.size : 0), 0);
  // Entries that were spared new rules must face them in the next scan.
  const key = scan.isRunning && old && old.rules !== rules.key ? "" : rules.key;
  return { ...stampOf(stats), racy: isRacy(scan, stats), rules: key, markers, entries, bytes };
}

function scanEntry(
  scan: Scan,
  path: string,
  name: string,
  known: Entry | undefined,
  rules: Rules,
  hasSameRules: boolean,
): Entry | undefined {
  const stats = lstat(path);
  if (stats === "unreachable") return { name, kind: "ignored" };
  if (!stats) return undefined;
  const staysCovered = known && known.kind !== "ignored" && (hasSameRules || scan.isRunning);
  if (!staysCovered && (name === ".git" || rules.ignores(path, stats.isDirectory()) || scan.isPrivate(path))) {
    return { name, kind: "ignored" };
  }
  if (known?.kind === "file" && !known.racy && hasStamp(known, stats)) return known;
  if (stats.isDirectory()) scan.queue.push({ path, stats, inherited: rules });

  const state = readState(scan, path, stats, known?.kind === "file" ? known.size : undefined);
  if (state.kind === "file") return { name, ...state, racy: isRacy(scan, stats) };
  return known?.kind === state.kind && isSame(known, state) ? known : { name, ...state };
}

function readState(scan: Scan, path: string, stats: Stats, savedSize: number | undefined): State {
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

function listNames(folder: string): string[] | undefined {
  try {
    return readdirSync(folder);
  } catch {
    return undefined;
  }
}

const MAY_BE_ABSENT = { throwIfNoEntry: false };

function lstat(path: string): Stats | "unreachable" | undefined {
  try {
    return lstatSync(path, MAY_BE_ABSENT);
  } catch {
    return "unreachable";
  }
}
