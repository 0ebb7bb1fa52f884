import { dirname } from "node:path";
import { Worker } from "node:worker_threads";
import { workerFile } from "../../core/index.js";
import type { Tree } from "./tree.js";

/** A folder to check, as its path, its entries' names and their change times. */
export type Leaf = [path: string, names: string[], ctimes: number[]];

export interface LookAheadRequest {
  leaves: Leaf[];
  /** Shared, one for each leaf. */
  verdicts: Int32Array;
}

export const OPEN = 0;
export const UNCHANGED = 1;
/** The scan has reached this folder, so the thread has met it and can stop. */
export const REACHED = 2;

/** Below this, a thread costs more than it saves. */
const LEAST_ENTRIES = 10_000;

let thread: Worker | undefined;

/**
 * Has a second thread check a large tree's folders from the end while the scan works from the start. The function
 * that it gives says whether a folder was found unchanged and without subfolders. The scan never waits for the thread.
 */
export function lookAhead(old: Tree): (path: string) => boolean {
  const parents = new Set([...old.keys()].map(dirname));
  const leaves = [...old]
    .filter(([path]) => !parents.has(path))
    .map(([path, { names, ctimes }]): Leaf => [path, names, ctimes]);
  if (leaves.reduce((sum, [, names]) => sum + names.length, 0) < LEAST_ENTRIES) return () => false;

  const verdicts = new Int32Array(new SharedArrayBuffer(leaves.length * 4));
  const indexes = new Map(leaves.map(([path], index) => [path, index]));
  thread ??= new Worker(workerFile("look-ahead"), { execArgv: [] }).on("error", () => {});
  thread.unref();
  thread.postMessage({ leaves, verdicts } satisfies LookAheadRequest);
  return (path) => {
    const index = indexes.get(path);
    return index !== undefined && Atomics.exchange(verdicts, index, REACHED) === UNCHANGED;
  };
}
