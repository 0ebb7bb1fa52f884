// Puts paths back. It can be killed at any point and run again.
import {
  closeSync,
  fchmodSync,
  fchownSync,
  mkdirSync,
  openSync,
  renameSync,
  rmdirSync,
  rmSync,
  type Stats,
  symlinkSync,
  unlinkSync,
  writeFileSync,
} from "node:fs";
import { dirname } from "node:path";
import { codeOf, messageOf } from "../../core/index.js";
import { draftBeside, writeAtomically } from "../files/atomic.js";
import { changeMode } from "../files/modes.js";
import { type Contents, isAs } from "./contents.js";
import { copyWhole, isAsKept, isLinkSafe, keptAt, tryLink } from "./git/vault.js";
import { raw } from "./names.js";
import { type Pace, paceOf } from "./pace.js";
import { type Change, type FileState, isRealFolder, lstat, type SavedFile, statsAt } from "./state.js";

/** What a path is to become. */
export interface Step {
  path: string;
  target: FileState;
  /** What is there now. If that changes, the step is dropped. */
  stats: Stats | undefined;
  /** It is as it should be already. */
  isDone?: boolean;
  repository?: string;
}

/** The step from `after` back to `before`. Undefined if someone has changed the path since. */
export type Judge = (change: Change) => Step | undefined;

const OPEN = 0o700;

export function stepAt(path: string, target: FileState): Step {
  return { path, target, stats: statsAt(path) };
}

/** With `isHalfway`, it knows what a restore that was killed can leave. */
export function createJudge(home: string, isHalfway: boolean): Judge {
  const statsOf = createStatter();
  return ({ path, before: target, after, isLate, repository }) => {
    try {
      const stats = statsOf(path);
      const step = { path, target, stats, repository };
      if (target.kind === "unsaved") return undefined;
      if (target.kind === "object")
        return { ...step, isDone: !!stats && isAsKept(path, keptAt(home, repository ?? "", path)) };
      if (isAs(path, stats, target)) return { ...step, isDone: true };
      if (!isLate && isAs(path, stats, after)) return step;
      const isOpened = after.kind === "folder" && isAs(path, stats, { ...after, mode: after.mode | OPEN });
      const isOnItsWay = stats ? stats.isDirectory() && target.kind === "folder" : true;
      return (isOpened && !isLate) || (isHalfway && isOnItsWay) ? step : undefined;
    } catch {
      return undefined;
    }
  };
}

/** `statsAt` for paths in order, which asks about each folder once. */
function createStatter(): (path: string) => Stats | undefined {
  let last = { folder: "", isReal: false };
  return (path) => {
    const folder = dirname(path);
    if (folder !== last.folder) last = { folder, isReal: isRealFolder(folder) };
    return last.isReal ? lstat(path) : undefined;
  };
}

/** A folder that the turn closed must let go of its files. Its mode is set last. */
export function openFolders(changes: Change[]): void {
  for (const { path, after } of changes) {
    if (after.kind !== "folder" || (after.mode & OPEN) === OPEN) continue;
    if (isAs(path, statsAt(path), after)) changeMode(raw(path), after.mode | OPEN);
  }
}

export interface RestoreOutcome {
  leftAlone: Set<string>;
  failures: string[];
}

export async function restore(all: Step[], home: string, contents: Contents): Promise<RestoreOutcome> {
  const steps = all.filter(({ isDone }) => !isDone).sort((a, b) => (a.path < b.path ? -1 : 1));
  const leftAlone = new Set<string>();
  const failures = new Map<string, string>();
  const pace: Pace = paceOf();

  async function pass(order: Step[], work: (step: Step) => boolean | Promise<boolean>): Promise<void> {
    let checked: string | undefined;
    for (const step of order) {
      const { path } = step;
      if (leftAlone.has(path) || failures.has(path)) continue;
      try {
        // Nothing is ever written through a link that has taken a folder's place.
        if (checked !== dirname(path)) checked = isRealFolder(dirname(path)) ? dirname(path) : undefined;
        const isDone = !!checked && work(step);
        if (!(isDone instanceof Promise ? await isDone : isDone)) leftAlone.add(path);
      } catch (error) {
        failures.set(path, messageOf(error));
      }
      const pause = pace();
      if (pause) checked = await pause.then(() => undefined);
    }
  }

  await pass(steps.filter(({ stats }) => stats).reverse(), clear);
  await pass(
    steps.filter(({ target }) => target.kind !== "absent"),
    (step) => rebuild(step, home, contents),
  );
  // Last, or a read-only folder could not be filled.
  await pass(steps.filter(({ target }) => target.kind === "folder").reverse(), setFolderMode);
  return { leftAlone, failures: [...failures.values()] };
}

/** Whether a path is as it was when it was judged. Taking away one of a file's links changes only its `ctime`. */
function isUntouched({ path, stats }: Step): boolean {
  const now = lstat(path);
  if (!now || !stats || stats.isDirectory()) return now?.ino === stats?.ino;
  return now.ino === stats.ino && now.size === stats.size && now.mtimeMs === stats.mtimeMs;
}

/** Removes what is in the way. A folder that holds someone else's files stays. */
function clear(step: Step): boolean {
  const { path, target, stats } = step;
  if (stats?.isDirectory() ? target.kind === "folder" : stats?.isFile() && target.kind === "file") return true;
  if (!isUntouched(step)) return false;
  try {
    (stats?.isDirectory() ? rmdirSync : unlinkSync)(raw(path));
    step.stats = undefined;
    return true;
  } catch (error) {
    if (codeOf(error) === "ENOTEMPTY") return false;
    throw error;
  }
}

function rebuild(step: Step, home: string, contents: Contents): boolean | Promise<boolean> {
  const { path, target, stats, repository = "" } = step;
  if (target.kind === "file") return writeFile(step, target, contents);
  if (!isUntouched(step)) return false;
  if (target.kind === "folder" && !stats) mkdirSync(raw(path), target.mode | OPEN);
  if (target.kind === "link") symlinkSync(raw(target.target), raw(path));
  if (target.kind !== "object") return true;
  const kept = keptAt(home, repository, path);
  return (isLinkSafe(kept) && tryLink(kept, path)) || copyWhole(kept, path, target.size).then(() => true);
}

/** It is not synced, as git's own checkout is not: the archive still has the bytes. */
function writeFile(step: Step, target: SavedFile, contents: Contents): boolean | Promise<boolean> {
  const { path, stats } = step;
  // A file keeps its own hard links. One that the turn put here is another file's, which must not be written.
  if (stats && stats.nlink > 1 && stats.ino === target.ino && raw(path) === path)
    return writeLinked(step, target, contents);
  const draft = raw(draftBeside(path));
  const file = openSync(draft, "wx", 0o600);
  let isPlaced = false;
  try {
    for (const block of contents.blocksOf(target.hash)) writeFileSync(file, block);
    if (stats && process.getuid?.() === 0) fchownSync(file, stats.uid, stats.gid);
    fchmodSync(file, target.mode);
    if (!isUntouched(step)) return false;
    renameSync(draft, raw(path));
    isPlaced = true;
    return true;
  } finally {
    closeSync(file);
    if (!isPlaced) rmSync(draft, { force: true });
  }
}

async function writeLinked(step: Step, target: SavedFile, contents: Contents): Promise<boolean> {
  const { path } = step;
  if (!isUntouched(step) || !changeMode(path, target.mode | 0o200)) return false;
  await writeAtomically(path, Buffer.concat([...contents.blocksOf(target.hash)]));
  return changeMode(path, target.mode);
}

function setFolderMode({ path, target }: Step): boolean {
  return target.kind === "folder" && !!lstat(path)?.isDirectory() && changeMode(raw(path), target.mode);
}
