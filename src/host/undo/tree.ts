import { join } from "node:path";
import { ABSENT, type Change, type FileState, isSame } from "./state.js";

/**
 * Ignored names are kept too: one that stops being ignored must not look as if it had just been created.
 * A file is `racy` when its stamp was so new that a further change could have left it the same.
 */
export type TreeEntry = (FileState | { kind: "ignored" }) & { name: string; racy?: true };

/** A folder's listing. Never changed once made, so two trees share the folders in which they agree. */
export interface Folder {
  /** Parsed on first use. The other fields are enough to tell that nothing changed. */
  entries(): TreeEntry[];
  /** Zero, here and in `ctimes`, where the time cannot vouch for what was read. */
  ctime: number;
  ino: number;
  /** The entries that are not ignored, and their times. */
  names: string[];
  ctimes: number[];
  /** The key of the rules that the entries were judged by. */
  rules: string;
  /** Which of `.git` and `.gitignore` it holds. */
  markers: string[];
  /** The size of its saved files. */
  bytes: number;
}

/** Listings by path. What a folder without one holds is unknown. */
export type Tree = Map<string, Folder>;

/** What differs between two trees, in the places where both know what was there. */
export function compareTrees(old: Tree, now: Tree): Change[] {
  const changes: Change[] = [];

  function compare(folder: string, oldEntries: TreeEntry[], newEntries: TreeEntry[]): void {
    const gone = new Map(oldEntries.map((entry) => [entry.name, entry]));
    for (const entry of newEntries) {
      const before = gone.get(entry.name);
      gone.delete(entry.name);
      if (before !== entry) note(join(folder, entry.name), before ?? ABSENT, entry);
    }
    for (const entry of gone.values()) note(join(folder, entry.name), entry, ABSENT);
  }

  function note(path: string, before: TreeEntry | FileState, after: TreeEntry | FileState): void {
    if (before.kind === "ignored" || after.kind === "ignored" || isSame(before, after)) return;
    changes.push({ path, before, after });
    if (before.kind === "folder" && after.kind !== "folder") compare(path, old.get(path)?.entries() ?? [], []);
    if (before.kind !== "folder" && after.kind === "folder") compare(path, [], now.get(path)?.entries() ?? []);
  }

  for (const [path, folder] of now) {
    const before = old.get(path);
    if (before && before !== folder) compare(path, before.entries(), folder.entries());
  }
  return changes;
}
