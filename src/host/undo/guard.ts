// Keeps the list of what the sandbox must not let a command change, since undo has no copy of it.
import { dirname } from "node:path";
import { isWithin } from "../files/paths.js";
import { raw } from "./names.js";

export interface Guard {
  /** Fills the list for a command of this turn. */
  raise(turn: string, uncopied: Set<string>): void;
  /** For the turn that made the path; or, once the user has agreed, for all. */
  lift(path: string, turn?: string): void;
}

/** Each is a mount, and a sandbox with more is slow to start. */
export const MOST_GUARDED = 200;
const EVERY_TURN = "*";
const MAX_PATH_LENGTH = 1024;

export function createGuard(guarded: Set<string>, roots: string[]): Guard {
  const liftedFor = new Map<string, string>();
  return {
    raise(turn, uncopied) {
      const isGuarded = (path: string): boolean => liftedFor.get(path) !== turn && liftedFor.get(path) !== EVERY_TURN;
      guarded.clear();
      for (const path of guardsFor([...uncopied].filter(isGuarded), roots).filter(isGuarded)) guarded.add(path);
    },
    lift(path, turn = EVERY_TURN) {
      liftedFor.set(path, turn);
      guarded.delete(path);
    },
  };
}

/** The paths to guard for these. Where they are too many, or cannot be named to a sandbox, folders stand for them. */
function guardsFor(uncopied: string[], roots: string[]): string[] {
  const nameable = (path: string): string =>
    raw(path) === path && path.length < MAX_PATH_LENGTH ? path : nameable(dirname(path));
  let paths = new Set(uncopied.map(nameable));
  while (paths.size > MOST_GUARDED) {
    const counts = new Map<string, number>();
    for (const path of paths) counts.set(dirname(path), (counts.get(dirname(path)) ?? 0) + 1);
    const inner = [...counts].filter(([folder]) => roots.some((root) => root !== folder && isWithin(root, folder)));
    if (inner.length === 0) break;
    // The most crowded folders first, so that few others lose their place for new files.
    const most = inner.reduce((highest, [, count]) => Math.max(highest, count), 0);
    const chosen = new Set(inner.flatMap(([folder, count]) => (count * 2 > most ? folder : [])));
    paths = new Set([...paths].map((path) => (chosen.has(dirname(path)) ? dirname(path) : path)));
  }
  return [...paths];
}
