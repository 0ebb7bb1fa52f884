// A workspace as of its last checkpoint. It lives in the archive, so that every process compares the disk with the
// same tree, and one that is killed leaves it behind. A folder is one whole listing, and then a row for each patch.
import { basename, dirname } from "node:path";
import { LRUCache } from "lru-cache";
import type { Sqlite } from "../store/sqlite.js";
import { raw } from "./names.js";
import { ABSENT, type FileState, OBJECT, type SavedFile } from "./state.js";

export type Entries = Map<string, FileState>;

export interface Listing {
  entries: Entries;
  lastRow: number;
  patches: number;
}

/** What a tree holds copies of. A scan keeps these up to date. */
export interface Totals {
  /** Changes when pruning has dropped the tree. */
  id: number;
  bytes: number;
  entries: number;
}

export interface Tree {
  /** Comes first in each checkpoint. */
  open(): Totals;
  /** Undefined for a folder whose content is unknown. */
  get(folder: string): Listing | undefined;
  stateAt(path: string): FileState;
  /** With no `old` listing, the patch is the whole. */
  write(folder: string, patch: Entries, old?: Listing): void;
  drop(folder: string): void;
  writeTotals(): void;
}

/** From here on a listing is patched and kept in memory. A smaller one is as quickly written, or read, whole. */
const LARGE_ENTRIES = 32;

export function createTree(db: Sqlite, workspace: string): Tree {
  const large = new LRUCache<string, Listing>({ max: 16 });
  let totals: Totals;

  function get(folder: string): Listing | undefined {
    let listing = large.get(folder);
    const rows = db.all<{ id: number; is_whole: number; entries: string | null }>(
      `SELECT id, is_whole, iif(id > ?3, entries, NULL) AS entries FROM listings
       WHERE tree = ?1 AND folder = ?2 AND id >= ?3 ORDER BY id`,
      ...[totals.id, raw(folder), listing?.lastRow ?? 0],
    );
    for (const { id, is_whole, entries } of rows) {
      if (entries === null) continue;
      if (is_whole || !listing) listing = { entries: new Map(), lastRow: id, patches: -1 };
      decode(entries, listing.entries);
      listing.lastRow = id;
      listing.patches++;
    }
    if (rows.length === 0) return undefined;
    if (listing && (listing.entries.size >= LARGE_ENTRIES || large.has(folder))) large.set(folder, listing);
    return listing;
  }

  function drop(folder: string): void {
    db.run("DELETE FROM listings WHERE tree = ? AND folder = ?", totals.id, raw(folder));
  }

  return {
    open() {
      const find = (): Totals | undefined =>
        db.get("SELECT id, bytes, entries FROM trees WHERE workspace = ?", workspace);
      const found = find();
      if (!found) db.run("INSERT OR IGNORE INTO trees (workspace, at) VALUES (?, ?)", workspace, Date.now());
      totals = found ?? (find() as Totals);
      return totals;
    },
    get,
    stateAt: (path) => get(dirname(path))?.entries.get(basename(path)) ?? ABSENT,
    write(folder, patch, old) {
      const isWhole = !old || old.patches >= old.entries.size / LARGE_ENTRIES - 1;
      const entries = old && isWhole ? new Map(old.entries) : patch;
      if (entries !== patch) for (const [name, state] of patch) put(entries, name, state);
      if (isWhole) drop(folder);
      const insert = "INSERT INTO listings (tree, folder, is_whole, entries) VALUES (?, ?, ?, ?)";
      db.run(insert, totals.id, raw(folder), Number(isWhole), encode(entries));
    },
    drop,
    writeTotals() {
      const { id, bytes, entries } = totals;
      db.run("UPDATE trees SET at = ?, bytes = ?, entries = ? WHERE id = ?", Date.now(), bytes, entries, id);
    },
  };
}

function put(entries: Entries, name: string, state: FileState): void {
  if (state.kind === "absent") entries.delete(name);
  else entries.set(name, state);
}

/** Nearly every entry is a plain file or an object, and these short forms halve the time to write and read them. */
type StoredEntry =
  | [name: string, mode: number, ctime: number, ino: number, size: number, hash: string, inGit: 0 | 1]
  | [name: string, state: FileState]
  | string;

function encode(entries: Entries): string {
  const stored: StoredEntry[] = [];
  entries.forEach((state, name) => {
    if (state.kind === "file" && !state.racy && !state.stale)
      stored.push([name, state.mode, state.ctime, state.ino, state.size, state.hash, state.inGit ? 1 : 0]);
    else stored.push(state === OBJECT ? name : [name, state]);
  });
  return JSON.stringify(stored);
}

/** Applies a stored listing, or patch, to `entries`. */
export function decode(text: string, entries: Entries = new Map()): Entries {
  for (const entry of JSON.parse(text) as StoredEntry[]) {
    if (typeof entry === "string") entries.set(entry, OBJECT);
    else if (entry.length === 2) put(entries, entry[0], entry[1]);
    else {
      const file: SavedFile = {
        kind: "file",
        mode: entry[1],
        hash: entry[5],
        ctime: entry[2],
        ino: entry[3],
        size: entry[4],
      };
      if (entry[6]) file.inGit = true;
      entries.set(entry[0], file);
    }
  }
  return entries;
}
