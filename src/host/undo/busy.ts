// A large log or database that someone else writes all the time would cost a copy in every round.
import { closeSync, type Stats } from "node:fs";
import { basename } from "node:path";
import type { Contents } from "./contents.js";
import type { Pace } from "./pace.js";
import { type FileState, openPlainFile, type SavedFile } from "./state.js";

export interface BusyFiles {
  /** For a large file that changed in place: its last copy under the new stamp, or else the result of `copy`. */
  stateOf(
    file: { path: string; stats: Stats; known: SavedFile },
    moment: { isBetweenCalls: boolean; isIdle: boolean },
    copy: () => Promise<FileState>,
  ): Promise<FileState>;
  /** For a file that was removed or replaced: its last bytes if it was busy, since it has been held open. */
  lastOf(path: string, known: FileState, pace: Pace): Promise<FileState>;
  /** Comes before each look at what has changed while no call ran. */
  beginGap(): void;
  /** The next look copies each busy file that this command names, since it may be about to overwrite it. */
  expect(command: string): void;
  /** A file tool has written it, which is no sign of another writer. */
  forget(path: string): void;
  close(): void;
}

interface Busy {
  ino: number;
  /** In how many gaps between calls it has changed, one after another, and the last of them. */
  gaps: number;
  lastGap: number;
  copiedAt: number;
  costMs: number;
  file?: number;
}

/** One save by the user is not a stream of them. */
const LEAST_GAPS = 3;
/** A file that has been left alone for this long is copied. */
const QUIET_MS = 2000;
const MOST_STALE_MS = 60_000;
/** Copying takes at most one part in this many of the time. */
const DUTY = 20;

export function createBusyFiles(contents: Contents): BusyFiles {
  const files = new Map<string, Busy>();
  let gap = 0;

  function forget(path: string): void {
    const file = files.get(path)?.file;
    if (file !== undefined) closeSync(file);
    files.delete(path);
  }

  return {
    async stateOf({ path, stats, known }, { isBetweenCalls, isIdle }, copy) {
      const isHot = Math.abs(Date.now() - stats.ctimeMs) < QUIET_MS;
      if (!isHot || files.get(path)?.ino !== stats.ino) forget(path);
      if (!isHot) return copy();
      const busy = files.get(path) ?? { ino: stats.ino, gaps: 0, lastGap: gap, copiedAt: 0, costMs: 0 };
      files.set(path, busy);
      if (isBetweenCalls && stats.ctimeMs !== known.ctime) {
        const goesOn = gap - busy.lastGap <= 1 || busy.gaps >= LEAST_GAPS;
        Object.assign(busy, { gaps: goesOn ? busy.gaps + 1 : 1, lastGap: gap });
      }
      const began = performance.now();
      const isDue = began - busy.copiedAt > Math.max(busy.costMs * DUTY, isIdle ? 0 : MOST_STALE_MS);
      if (busy.gaps >= LEAST_GAPS && !isDue) {
        busy.file ??= openPlainFile(path);
        return { ...known, ctime: stats.ctimeMs, stale: true };
      }
      const state = await copy();
      Object.assign(busy, { copiedAt: performance.now(), costMs: performance.now() - began });
      return state;
    },

    async lastOf(path, known, pace) {
      const file = files.get(path)?.file;
      const last = file !== undefined && known.kind === "file" ? await contents.saveOpenFile(file, pace) : known;
      forget(path);
      return last;
    },

    expect(command) {
      for (const [path, busy] of files) if (command.includes(basename(path))) busy.copiedAt = -Infinity;
    },

    beginGap: () => void gap++,
    forget,
    close() {
      for (const path of files.keys()) forget(path);
    },
  };
}
