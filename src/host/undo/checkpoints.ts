import { randomUUID } from "node:crypto";
import { formatBytes, lazy } from "../../core/index.js";
import type { Sqlite } from "../store/sqlite.js";
import { storeContent } from "./archive.js";
import type { UndoLimits } from "./coverage.js";
import { scanTree } from "./scan.js";
import { ABSENT, type Change, type FileState, hashOf, stateOf, statsAt, unsaved } from "./state.js";
import { compareTrees, type Tree } from "./tree.js";

export interface Checkpoint {
  /** Since the checkpoint before. Empty unless a command was running. */
  changes: Change[];
  /** The folders that were left out, now or when the running command began. */
  unlisted: string[];
  /** When the checkpoint before was taken. */
  since: number;
}

/** Copies files into the archive. Only for use while a call is registered there, which holds off pruning. */
export interface Checkpoints {
  ofTree(isRunning: boolean): Promise<Checkpoint>;
  ofPath(path: string): FileState;
  /** Stores the copies and the tree, in one transaction with whatever refers to them. */
  store(alongside?: () => void): void;
}

export interface CheckpointScope {
  /** The working folder, under which turns are filed. */
  workspace: string;
  roots: string[];
  limits: UndoLimits;
  isPrivate(path: string): boolean;
}

const BATCH_BYTES = 8e6;
/** The stored tree only saves the next process some reading, so it may lag behind a run of quick commands. */
const STORE_TREE_EVERY_MS = 1000;

export function createCheckpoints(db: Sqlite, scope: CheckpointScope): Checkpoints {
  const { workspace, limits } = scope;
  const pending = new Map<string, Buffer>();
  let pendingBytes = 0;
  let tree: Tree = new Map();
  let stored = tree;
  let storedAt = 0;
  let edition: string | undefined;
  let takenAt = 0;
  let unlisted: string[] = [];

  function save(bytes: Buffer): string {
    const hash = hashOf(bytes);
    pending.set(hash, bytes);
    pendingBytes += bytes.length;
    return hash;
  }

  function storeContents(): void {
    for (const [hash, bytes] of pending) storeContent(db, hash, bytes);
  }

  function write(...steps: ((() => void) | undefined)[]): void {
    try {
      db.transaction(() => {
        for (const step of steps) step?.();
      });
    } catch (error) {
      // The tree in memory now refers to copies that were never stored.
      edition = undefined;
      throw error;
    } finally {
      pending.clear();
      pendingBytes = 0;
    }
  }

  function relieve(): void {
    if (pendingBytes > BATCH_BYTES) write(storeContents);
  }

  /** Pruning starts a new edition, since it may have dropped copies that only a tree in memory refers to. */
  function loadTree(): void {
    const current = db.get<{ edition: string }>(
      "INSERT INTO trees VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET at = excluded.at RETURNING edition",
      ...[workspace, randomUUID(), Date.now()],
    );
    if (current?.edition === edition) return;
    type Row = { path: string; summary: string; entries: Uint8Array };
    // As bytes, the entries stay out of the garbage collector's way. Few are ever parsed.
    const query = "SELECT path, summary, CAST(entries AS BLOB) AS entries FROM folders WHERE workspace = ?";
    tree = new Map();
    for (const { path, summary, entries } of db.all<Row>(query, workspace)) {
      tree.set(path, { ...JSON.parse(summary), entries: lazy(() => JSON.parse(Buffer.from(entries).toString())) });
    }
    stored = tree;
    edition = current?.edition;
  }

  function storeTree(): void {
    if (tree === stored || Math.abs(Date.now() - storedAt) < STORE_TREE_EVERY_MS) return;
    for (const [path, folder] of tree) {
      if (folder === stored.get(path)) continue;
      const { entries, ...summary } = folder;
      const columns = [JSON.stringify(summary), JSON.stringify(entries())];
      db.run("INSERT OR REPLACE INTO folders VALUES (?, ?, ?, ?)", workspace, path, ...columns);
    }
    for (const path of stored.keys()) {
      if (!tree.has(path)) db.run("DELETE FROM folders WHERE workspace = ? AND path = ?", workspace, path);
    }
    [stored, storedAt] = [tree, Date.now()];
  }

  return {
    async ofTree(isRunning) {
      if (!isRunning) loadTree();
      const [old, since, startedAt] = [tree, takenAt, Date.now()];
      const scanned = await scanTree({ ...scope, old, isRunning, save, relieve });
      tree = scanned.tree;
      takenAt = startedAt;
      unlisted = [...new Set([...(isRunning ? unlisted : []), ...scanned.unlisted])];
      return { changes: isRunning ? compareTrees(old, tree) : [], unlisted, since };
    },

    ofPath(path) {
      const stats = statsAt(path);
      if (!stats) return ABSENT;
      if (stats.size > limits.namedFileBytes)
        return unsaved(stats, `larger than ${formatBytes(limits.namedFileBytes)}`);
      relieve();
      return stateOf(path, stats, save);
    },

    store: (alongside) => write(storeContents, storeTree, alongside),
  };
}
