import { plural } from "../../core/index.js";
import { type Change, statsAt } from "./state.js";

const CLOCK_TICK_MS = 20;
const MAX_NAMED = 5;

/**
 * Marks the files that were moved in from a place that no checkpoint covers, as in `mv .env notes.txt`.
 * They look newly made, but removing them would destroy the only copy.
 */
export function markMovedIn(changes: Change[], since: number): Change[] {
  const saved = new Set(changes.map(({ before }) => (before.kind === "file" ? before.ino : undefined)));
  return changes.map((change) => {
    const { path, before, after } = change;
    if (!("ino" in after) || saved.has(after.ino) || before.kind === "unsaved") return change;
    const stats = statsAt(path);
    const isOlder = stats?.nlink === 1 && stats.birthtimeMs > 0 && stats.birthtimeMs < since - CLOCK_TICK_MS;
    const why = "moved here from a place that has no copy";
    return isOlder ? { path, before: { ...after, kind: "unsaved", why }, after } : change;
  });
}

/** A phrase for each reason why some of these changes cannot be taken back. */
export function describeUnsaved(changes: Change[], show: (path: string) => string): string[] {
  const byReason = new Map<string, string[]>();
  for (const { path, before } of changes) {
    if (before.kind !== "unsaved") continue;
    const paths = byReason.get(before.why) ?? [];
    paths.push(path);
    byReason.set(before.why, paths);
  }
  return [...byReason].map(([why, paths]) => `${nameSome(paths.map(show), MAX_NAMED)} (${why})`);
}

export function describeUnlisted(folders: string[], show: (path: string) => string): string[] {
  if (folders.length === 0) return [];
  return [`what is in ${nameSome(folders.map(show), MAX_NAMED)} (too many files, or not readable)`];
}

export function nameSome(names: string[], most: number): string {
  const rest = names.length > most ? ` and ${plural(names.length - most, "other")}` : "";
  return names.slice(0, most).join(", ") + rest;
}

export const LIMITS = {
  /** The largest file that a checkpoint copies. */
  fileBytes: 10e6,
  /** The largest file that is copied before a file tool changes it. */
  namedFileBytes: 100e6,
  /** Past any of these three, a checkpoint takes on no further files. */
  treeBytes: 250e6,
  treeEntries: 100_000,
  scanMs: 10_000,
  /** For all workspaces together. */
  archiveBytes: 1e9,
  archiveDays: 30,
};

export type UndoLimits = typeof LIMITS;
