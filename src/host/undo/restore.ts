import { chmodSync, lstatSync, mkdirSync, rmdirSync, symlinkSync, unlinkSync } from "node:fs";
import { codeOf, messageOf } from "../../core/index.js";
import { writeAtomically } from "../files/atomic.js";
import type { Change, FileState } from "./state.js";
import { ABSENT, hashOf, hasRealParent, isSame, stateOf, statsAt, unsaved } from "./state.js";

/** A path's whole story in one turn. It is `mixed` when someone else changed the path between two calls. */
export interface NetChange extends Change {
  mixed: boolean;
}

export interface RestoreOutcome {
  restored: string[];
  removed: string[];
  leftAlone: string[];
  failures: string[];
}

/** One change for each path that ended up different, parents before children. */
export function netChanges(changes: Change[]): NetChange[] {
  const byPath = new Map<string, NetChange>();
  for (const { path, before, after } of changes) {
    const earlier = byPath.get(path);
    const mixed = !!earlier && (earlier.mixed || !isSame(earlier.after, before));
    byPath.set(path, { path, before: earlier?.before ?? before, after, mixed });
  }
  const net = [...byPath.values()].filter(({ before, after, mixed }) => mixed || !isSame(before, after));
  return net.sort((a, b) => (a.path < b.path ? -1 : 1));
}

/** Puts back every path that is still as the turn left it. After a failure it can be run again. */
export async function restore(changes: NetChange[], read: (hash: string) => Buffer): Promise<RestoreOutcome> {
  const leftAlone = new Set<string>();
  const failures = new Map<string, string>();
  const isGoing = ({ path }: Change): boolean => !leftAlone.has(path) && !failures.has(path);

  async function pass(order: NetChange[], step: (change: NetChange) => boolean | Promise<boolean>): Promise<void> {
    for (const change of order.filter(isGoing)) {
      try {
        if (!(await step(change))) leftAlone.add(change.path);
      } catch (error) {
        failures.set(change.path, messageOf(error));
      }
    }
  }

  await pass(changes, isOurs);
  await pass(changes.toReversed(), clear);
  await pass(changes, (change) => rebuild(change, read));
  // Last, or a read-only folder could not be filled.
  await pass(changes.toReversed(), restoreFolderMode);

  const done = changes.filter(isGoing);
  return {
    restored: done.filter(({ before }) => before.kind !== "absent").map(({ path }) => path),
    removed: done.filter(({ before }) => before.kind === "absent").map(({ path }) => path),
    leftAlone: [...leftAlone].sort(),
    failures: [...failures.values()],
  };
}

function isOurs({ path, before, after, mixed }: NetChange): boolean {
  if (mixed) return false;
  const now = stateNow(path, before, after);
  if (!isSame(now, after) && !isSame(now, before)) return false;
  // A folder that the turn made read-only must let go of its files.
  if (now.kind === "folder" && (now.mode & 0o700) !== 0o700) chmodSync(path, now.mode | 0o700);
  return true;
}

/** A file is read only if it could be the expected one, since it may since have grown to any size. */
function stateNow(path: string, ...expected: FileState[]): FileState {
  const stats = statsAt(path);
  if (!stats) return ABSENT;
  const isCandidate = expected.some((state) => state.kind === "file" && state.size === stats.size);
  return stats.isFile() && !isCandidate ? unsaved(stats, "not read") : stateOf(path, stats, hashOf);
}

/** Removes what is in the way. A folder that holds someone else's files stays. */
function clear({ path, before }: Change): boolean {
  const stats = statsAt(path);
  if (!stats || (stats.isDirectory() && before.kind === "folder")) return true;
  // Writing to a hard link that the turn put here would change the other file too.
  const isOwnFile = stats.isFile() && before.kind === "file" && (stats.nlink === 1 || stats.ino === before.ino);
  if (isOwnFile) return true;
  try {
    if (stats.isDirectory()) rmdirSync(path);
    else unlinkSync(path);
    return true;
  } catch (error) {
    if (codeOf(error) === "ENOTEMPTY") return false;
    throw error;
  }
}

async function rebuild({ path, before }: Change, read: (hash: string) => Buffer): Promise<boolean> {
  if (before.kind === "absent") return true;
  if (!hasRealParent(path)) return false;
  if (before.kind === "folder") mkdirSync(path, { recursive: true, mode: 0o700 });
  if (before.kind === "link") symlinkSync(before.target, path);
  if (before.kind === "file") {
    // A file with hard links is written in place, and would keep the mode that it has.
    if (lstatSync(path, { throwIfNoEntry: false })?.isFile()) chmodSync(path, before.mode);
    await writeAtomically(path, read(before.hash), before.mode);
  }
  return true;
}

function restoreFolderMode({ path, before }: Change): boolean {
  if (before.kind !== "folder") return true;
  if (!statsAt(path)?.isDirectory()) return false;
  chmodSync(path, before.mode);
  return true;
}
