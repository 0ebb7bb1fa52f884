// What each turn came to, read back from its record.
import { changesOf, gapsOf, type StoredTurn, turnsOf, type UndoArchive } from "./archive.js";
import { isNote, takenBack } from "./git/names.js";
import { type Change, groupBy, isSame } from "./state.js";

/** A path's whole story in one turn. */
export interface NetChange extends Change {
  /** Someone else changed it between two calls, so `before` is their version. */
  mixed: boolean;
}

export interface TurnRecord extends StoredTurn {
  /** Outside git's data, parents before children. */
  files: NetChange[];
  git: Map<string, NetChange[]>;
  /** The dependency and build folders that it removed. */
  regenerable: string[];
  gaps: string[];
}

/** Newest first, without the turns that put everything back as it was. */
export function* recordsOf(
  { db, scope: { workspace } }: UndoArchive,
  isWanted: (turn: StoredTurn) => boolean,
): Generator<TurnRecord> {
  for (const turn of turnsOf(db, workspace).filter(isWanted)) {
    const changes = netChanges(changesOf(db, turn));
    const folders = changes.filter(({ path }) => path.endsWith("/"));
    const [made, removed] = (["after", "before"] as const).map((side) =>
      folders.filter((change) => change[side].kind === "regenerable").map(({ path }) => path.slice(0, -1)),
    ) as [string[], string[]];
    const uncopied = new Set([...made, ...removed]);
    const isUncopied = ({ path, before, after }: Change): boolean =>
      path.endsWith("/") || (uncopied.has(path) && (before.kind === "absent" || after.kind === "absent"));
    const files = changes.filter((change) => !change.repository && !isUncopied(change));
    const git = groupBy(changes, ({ repository }) => repository);
    const isInGit = [...git.values()].some((own) => !takenBack(own).every(isNote));
    const gaps = gapsOf(db, turn);
    if (isInGit || files.length + removed.length + gaps.length > 0)
      yield { ...turn, files, git, regenerable: removed, gaps };
  }
}

/** One change for each path that ended up different. */
function netChanges(changes: Change[]): NetChange[] {
  const byPath = new Map<string, NetChange>();
  for (const change of changes) {
    const earlier = byPath.get(change.path);
    // Calls that overlap start from the same state.
    const goesOn = earlier && [earlier.after, earlier.before].some((state) => isSame(state, change.before));
    const story = goesOn ? { before: earlier.before, mixed: earlier.mixed } : { mixed: !!earlier };
    byPath.set(change.path, { ...change, ...story });
  }
  const net = [...byPath.values()].filter(({ before, after }) => !isSame(before, after));
  return net.sort((a, b) => (a.path < b.path ? -1 : 1));
}
