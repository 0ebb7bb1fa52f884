// Compares the disk with the stored tree: all of it, or only where the watcher points.
import { basename, dirname } from "node:path";
import type { Sqlite } from "../store/sqlite.js";
import { createBusyFiles } from "./busy.js";
import type { Contents } from "./contents.js";
import type { UndoScope } from "./coverage.js";
import { paceOf } from "./pace.js";
import type { Change } from "./state.js";
import { createTree } from "./tree.js";
import { type ScanRequest, store, type Walk, walkTree } from "./walk.js";
import { createWatcher, type Dirty } from "./watcher.js";

export interface Scanned {
  changes: Change[];
  /** Those of them that came with no event: writes through a memory map, or through a hard link from elsewhere. */
  unannounced: Set<Change>;
  wasFull: boolean;
  /** Stores the copies and the new tree, in one transaction with `alongside`. Until then `tree` is the old one. */
  commit(alongside: () => void): void;
}

export interface Scanner extends Pick<Walk, "tree" | "uncopied" | "busy"> {
  scan(request: ScanRequest): Promise<Scanned>;
  close(): void;
}

export function createScanner(db: Sqlite, contents: Contents, scope: UndoScope): Scanner {
  const [tree, watcher, busy] = [createTree(db, scope.workspace), createWatcher(), createBusyFiles(contents)];
  const [uncopied, repositories] = [new Set<string>(), new Set<string>()];
  const lasting = { db, contents, scope, tree, watcher, busy, uncopied, repositories };
  /** The tree that the watcher's events start from. There is none after a scan that was not stored. */
  let watched: number | undefined;

  async function scan(request: ScanRequest): Promise<Scanned> {
    const taken = await watcher.take();
    const totals = tree.open();
    const dirty = watched === totals.id ? taken : undefined;
    watched = undefined;
    const isFull = request.isFull || !dirty;
    if (request.isBetweenCalls) busy.beginGap();
    const pace = paceOf(request.signal);
    const walk: Walk = { ...lasting, ...request, isFull, totals, pace, changes: [], writes: [], gone: [], unstored: 0 };
    await walkTree(walk, isFull ? undefined : dirty);
    if (walk.hasOtherNames && !isFull) return scan(request);

    const since = dirty && isFull && walk.changes.length > 0 ? await watcher.peek() : undefined;
    const isUnannounced = ({ path, before, after }: Change): boolean =>
      before.kind === "file" && after.kind === "file" && [dirty, since].every((each) => each && !holds(each, path));
    return {
      changes: walk.changes,
      unannounced: new Set(walk.changes.filter(isUnannounced)),
      wasFull: isFull,
      commit(alongside) {
        store(walk, alongside);
        for (const path of walk.gone) repositories.delete(path);
        watched = totals.id;
      },
    };
  }

  return {
    tree,
    uncopied,
    busy,
    scan,
    close() {
      watcher.close();
      busy.close();
    },
  };
}

/** Whether there was an event for a path, or for a folder above it. */
function holds(dirty: Dirty, path: string): boolean {
  const folder = dirname(path);
  if (folder === path) return false;
  return (dirty.has(folder) && (dirty.get(folder)?.has(basename(path)) ?? true)) || holds(dirty, folder);
}
