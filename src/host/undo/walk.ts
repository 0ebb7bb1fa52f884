// One scan's way through the folders. It goes breadth first, so that the deepest are the ones past a limit.
import type { Stats } from "node:fs";
import { dirname } from "node:path";
import { attempt, codeOf, lazy } from "../../core/index.js";
import { isDraft } from "../files/atomic.js";
import type { Sqlite } from "../store/sqlite.js";
import { addRepository } from "./archive.js";
import { isRegenerable } from "./coverage.js";
import { type EntryReader, readEntry, weightOf } from "./entry.js";
import { type Tracked, trackedIn } from "./git/tracked.js";
import { isGitData, objectKeeper } from "./git/vault.js";
import { namesIn } from "./names.js";
import {
  ABSENT,
  type Change,
  type FileState,
  isFileError,
  isRealFolder,
  isSame,
  lstat,
  SPECIAL,
  UNREADABLE,
  unsaved,
} from "./state.js";
import type { Entries, Listing, Tree } from "./tree.js";
import type { Dirty, Watcher } from "./watcher.js";

export interface ScanRequest extends Pick<EntryReader, "isBetweenCalls" | "isIdle"> {
  roots: string[];
  isFull: boolean;
  /** The changes will be filed under a call, so the tree must not be stored without them. */
  wantsChanges: boolean;
  /** A command or a job may have been at work. */
  isOwned: boolean;
  signal: AbortSignal;
}

export interface Walk extends ScanRequest, EntryReader {
  db: Sqlite;
  tree: Tree;
  watcher: Watcher;
  /** The files and folders of which there is no copy, though they are not regenerable. */
  uncopied: Set<string>;
  /** The folders of git's data, and those of them that this scan found gone. */
  repositories: Set<string>;
  gone: string[];
  changes: Change[];
  /** What is still to be stored, and how many entries that is. */
  writes: (() => void)[];
  unstored: number;
  /** A file with hard links has changed, and no event says where its other names are. */
  hasOtherNames?: boolean;
}

interface Visit {
  path: string;
  /** Only these entries. Without them the folder is listed. */
  names?: Set<string>;
  /** Absent where the watcher pointed, until the visit. */
  stats?: Stats;
  /** `made` since the last checkpoint, so its content is a change; or `found` for the first time, so it is none. */
  origin?: "made" | "found";
  tracked?: Tracked;
}

/** The folder whose entries are the roots, under their whole paths. */
const ROOTS = "";
/** The only entry of a folder that is not copied. */
const CONTENT = "";
const NONE: Entries = new Map();
const STORE_EVERY_ENTRIES = 1000;

export async function walkTree(walk: Walk, dirty: Dirty = new Map()): Promise<void> {
  const { watcher } = walk;
  const queue: Visit[] = [{ path: ROOTS, names: new Set(walk.roots) }];
  for (const [path, names] of [...dirty].sort(([a], [b]) => a.length - b.length)) queue.push({ path, names });
  const visited = new Set<string>();
  // Taken off the queue, so that the stats of a large tree's folders are not all held at once.
  for (let folder = queue.shift(); folder; folder = queue.shift()) {
    const { path } = folder;
    if (path !== ROOTS && !folder.stats) {
      folder.stats = attempt(() => (watcher.has(path) && isRealFolder(path) ? lstat(path) : undefined));
      // Its parent's visit deals with a folder that has gone, or been replaced.
      if (!folder.stats || !watcher.has(path, folder.stats)) continue;
    }
    if (visited.has(path)) continue;
    visited.add(path);
    await visit(walk, folder, queue);
    if (walk.unstored > STORE_EVERY_ENTRIES && !walk.wantsChanges) store(walk);
    await walk.pace();
  }
  for (const change of walk.changes) change.repository = repositoryOf(walk, change.path);
}

export function store(walk: Walk, alongside?: () => void): void {
  const writes = walk.writes.splice(0);
  walk.unstored = 0;
  walk.contents.commit(() => {
    for (const write of writes) write();
    if (writes.length > 0) walk.tree.writeTotals();
    alongside?.();
  });
}

async function visit(walk: Walk, folder: Visit, queue: Visit[]): Promise<void> {
  const { tree, watcher, uncopied, scope } = walk;
  const { path, origin } = folder;
  const stored = origin ? undefined : tree.get(path);
  const old = stored?.entries.has(CONTENT) ? undefined : stored;
  const known = old?.entries ?? NONE;
  const named = old || path === ROOTS ? folder.names : undefined;
  const present = named ?? list(walk, folder, known.size > 0);
  if (!(present instanceof Set)) return leaveOut(walk, folder, present, stored);
  if (!named) uncopied.delete(path);
  const names = [...present];
  if (!named) for (const name of known.keys()) if (!present.has(name)) names.push(name);

  noteRepository(walk, path, (name) => present.has(name) || known.has(name));
  const repository = repositoryOf(walk, path);
  const isTop = (present.has(".git") || walk.roots.includes(path)) && (walk.isFull || !old);
  const tracked = repository ? undefined : isTop ? trackedIn(path, walk.roots, scope) : folder.tracked;
  const blobOf = old ? undefined : await tracked?.blobs();
  const keepObject = repository ? objectKeeper(walk, repository, path) : undefined;
  // Objects never change, so their names are enough, unless a call may have harmed one.
  const trustsNames = !named && !(old && walk.isOwned);
  const prefix = path === ROOTS || path === "/" ? path : `${path}/`;
  const isKnown = path !== ROOTS && (!!old || origin === "made");
  const patch: Entries = new Map();

  for (const name of names) {
    const pause = walk.pace();
    if (pause) await pause;
    const inner = prefix + name;
    if (isDraft(name) || scope.isPrivate(inner)) continue;
    const before = known.get(name) ?? ABSENT;
    const object = keepObject?.(name, before, trustsNames && present.has(name));
    const stats = object ? undefined : statsOf(inner);
    if (stats === "hidden") {
      uncopied.add(path);
      continue;
    }
    const reading = object ?? readEntry(walk, inner, stats, before, blobOf);
    const after = reading instanceof Promise ? await reading : reading;

    if (after.kind === "unsaved" && after.why !== SPECIAL) uncopied.add(inner);
    else if (before.kind === "unsaved") uncopied.delete(inner);
    if (after.kind === "file" && after.stale) watcher.touch(inner);
    if (after.kind === "folder") {
      const isWatched = before.kind === "folder" && watcher.has(inner, stats);
      const cause = before.kind === "folder" ? undefined : isKnown ? "made" : "found";
      if (!isWatched) watcher.remove(inner);
      if (!isWatched || walk.isFull) queue.push({ path: inner, stats, origin: cause, tracked });
    }
    if (after === before) continue;

    patch.set(name, after);
    count(walk, before, after);
    if (isKnown || before.kind !== "absent") await noteChange(walk, inner, before, after);
    if (after.kind === "file" && stats && stats.nlink > 1 && !isSame(before, after)) walk.hasOtherNames = true;
  }
  walk.unstored += patch.size;
  if (patch.size > 0 || !old) walk.writes.push(() => tree.write(path, patch, old));
}

/** The names in a folder, or what stands for them if it is not to be copied. */
function list(walk: Walk, { path, stats, tracked }: Visit, isCovered: boolean): Set<string> | FileState {
  const names = lazy(() => {
    if (stats) walk.watcher.add(path, stats);
    return namesIn(path);
  });
  try {
    // What is covered stays so, whatever a command puts beside it.
    if (isCovered) return new Set(names());
    const isMade = !walk.roots.includes(path) && !repositoryOf(walk, path) && isRegenerable(path, names);
    if (isMade && !tracked?.holds(path)) return { kind: "regenerable" };
    const isTooMany = walk.totals.entries + names().length > walk.scope.limits.treeEntries;
    return isTooMany ? unsaved(undefined, "too many files to copy") : new Set(names());
  } catch (error) {
    if (!isFileError(error)) throw error;
    // If it has just gone, the next checkpoint hears of that.
    return codeOf(error) === "ENOENT" ? new Set() : unsaved(undefined, UNREADABLE);
  }
}

function leaveOut(walk: Walk, { path, origin }: Visit, state: FileState, stored: Listing | undefined): void {
  walk.watcher.remove(path);
  if (state.kind === "unsaved") walk.uncopied.add(path);
  const before = stored?.entries.get(CONTENT) ?? ABSENT;
  // A folder that can no longer be read still holds what it did.
  if (isSame(before, state) || (stored?.entries.size && before === ABSENT)) return;
  count(walk, before, state);
  if (walk.wantsChanges && before === ABSENT && (stored || origin === "made"))
    walk.changes.push({ path: `${path}/`, before, after: state });
  walk.writes.push(() => walk.tree.write(path, new Map([[CONTENT, state]])));
}

async function noteChange(walk: Walk, path: string, known: FileState, after: FileState): Promise<void> {
  if (known.kind === "folder" && after.kind !== "folder") await removeFolder(walk, path);
  const isLetGo = known.kind === "file" && !("ino" in after && after.ino === known.ino);
  const before = isLetGo ? await walk.busy.lastOf(path, known, walk.pace) : known;
  if (walk.wantsChanges && !isSame(before, after)) walk.changes.push({ path, before, after });
}

async function removeFolder(walk: Walk, path: string): Promise<void> {
  const entries = walk.tree.get(path)?.entries ?? NONE;
  walk.watcher.remove(path);
  walk.uncopied.delete(path);
  noteRepository(walk, path, (name) => entries.has(name));
  if (walk.repositories.has(path)) walk.gone.push(path);
  walk.writes.push(() => walk.tree.drop(path));
  for (const [name, before] of entries) {
    count(walk, before, ABSENT);
    walk.uncopied.delete(`${path}/${name}`);
    await noteChange(walk, `${path}/${name}`, before, ABSENT);
  }
  await walk.pace();
}

function count({ totals }: Walk, before: FileState, after: FileState): void {
  totals.bytes += weightOf(after) - weightOf(before);
  totals.entries += Number(after.kind !== "absent") - Number(before.kind !== "absent");
}

function noteRepository(walk: Walk, path: string, has: (name: string) => boolean): void {
  if (walk.repositories.has(path) || !isGitData(path, has)) return;
  walk.repositories.add(path);
  addRepository(walk.db, walk.scope.workspace, path);
}

function repositoryOf(walk: Walk, path: string): string | undefined {
  if (walk.repositories.has(path)) return path;
  return path.length > 1 ? repositoryOf(walk, dirname(path)) : undefined;
}

function statsOf(path: string): Stats | undefined | "hidden" {
  try {
    return lstat(path);
  } catch (error) {
    return codeOf(error) === "ENOTDIR" ? undefined : "hidden";
  }
}
