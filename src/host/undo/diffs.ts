// What some turns came to together, as whole diffs.
import { type FileDiff, type FileStatus, formatBytes } from "../../core/index.js";
import { diffOf } from "../files/diff.js";
import { decodeText } from "../files/encoding.js";
import { isWithin } from "../files/paths.js";
import { MAX_EDIT_BYTES } from "../files/regular.js";
import { turnsOf, type UndoArchive } from "./archive.js";
import { isNote, takenBack } from "./git/names.js";
import { type NetChange, recordsOf } from "./history.js";
import { type FileState, isSame } from "./state.js";
import { loadCopies } from "./take-back.js";

export interface DiffRequest {
  /** Their ids, oldest first. */
  turns: string[];
  /** Only these resolved paths, and what lies under them. */
  paths?: string[];
  /** Reads no file, so each `diff` is empty and its counts are 0. */
  namesOnly?: boolean;
  /** Also counts the turns that have been undone. */
  withUndone?: boolean;
  redact(text: string): string;
}

export interface WholeDiff extends FileDiff {
  status: FileStatus;
  /** What the lines do not show, such as "binary" or a change of mode. */
  notes: string[];
}

export interface TurnDiffs {
  files: WholeDiff[];
  /** Those of the turns that have been taken back. */
  undone: string[];
  /** Those that undo has no record of: they changed nothing, or are no longer kept. */
  unrecorded: string[];
  /** Whether any of them changed a branch, the index or other state of git's. */
  git: boolean;
  /** What the turns may have changed besides. */
  gaps: string[];
}

export async function diffsIn(archive: UndoArchive, request: DiffRequest): Promise<TurnDiffs> {
  const { turns, paths, namesOnly, withUndone, redact } = request;
  const states = new Map(turnsOf(archive.db, archive.scope.workspace).map(({ turn, state }) => [turn, state]));
  const counted = new Set(turns.filter((turn) => withUndone || states.get(turn) !== "undone"));
  const records = new Map([...recordsOf(archive, ({ turn }) => counted.has(turn))].map((each) => [each.turn, each]));
  const changes = joined(turns.flatMap((turn) => records.get(turn)?.files ?? [])).filter(
    ({ path }) => paths?.some((wanted) => isWithin(wanted, path)) ?? true,
  );
  const sides = namesOnly ? [] : changes.filter(isReadable).flatMap(({ before, after }) => [before, after]);
  const lost = new Set<FileState>(await loadCopies(archive, sides));

  async function textOf(state: FileState): Promise<string> {
    if (state.kind === "link") return `${state.target}\n`;
    return state.kind === "file" ? decodeText(Buffer.concat([...archive.contents.blocksOf(state.hash)])) : "";
  }

  async function describe(change: NetChange): Promise<WholeDiff> {
    const { before, after } = change;
    const status = isNothing(before) ? "added" : isNothing(after) ? "deleted" : "modified";
    const [path, notes] = [archive.scope.show(change.path), notesOn(change)];
    const bare = (...more: string[]): WholeDiff => ({
      ...{ path, status, diff: "", added: 0, removed: 0 },
      notes: [...more, ...notes],
    });
    if (!isReadable(change)) return bare(`not shown: over ${formatBytes(MAX_EDIT_BYTES)}, or undo has no copy`);
    if (namesOnly) return bare();
    if (lost.has(before) || lost.has(after)) return bare("not shown: undo's copy is missing or damaged");
    const [old, fresh] = [await textOf(before), await textOf(after)];
    if (old.includes("\0") || fresh.includes("\0")) return bare("binary");
    const lines = diffOf(path, redact(old), redact(fresh), Infinity);
    if (old && fresh && old.endsWith("\n") !== fresh.endsWith("\n")) notes.push("the last line's ending changed");
    if (old && fresh && old.includes("\r\n") !== fresh.includes("\r\n")) notes.push("line endings changed");
    if (lines.diff || status !== "modified" || notes.length > 0) return { ...lines, status, notes };
    return bare(old === fresh ? "only its encoding changed" : "only a masked secret changed");
  }

  const files: WholeDiff[] = [];
  for (const change of changes) files.push(await describe(change));
  return {
    files,
    undone: turns.filter((turn) => states.get(turn) === "undone"),
    unrecorded: turns.filter((turn) => !states.has(turn)),
    git: [...records.values()].some(({ git }) => [...git.values()].some((own) => !takenBack(own).every(isNote))),
    gaps: [...new Set([...records.values()].flatMap(({ gaps }) => gaps))],
  };
}

/** From each file's first state to its last. */
function joined(changes: NetChange[]): NetChange[] {
  const byPath = new Map<string, NetChange>();
  for (const change of changes) {
    const earlier = byPath.get(change.path);
    const isMixed =
      change.mixed || !!change.isLate || (!!earlier && (earlier.mixed || !isSame(earlier.after, change.before)));
    byPath.set(change.path, { ...change, before: (earlier ?? change).before, mixed: isMixed });
  }
  return [...byPath.values()]
    .filter(({ before, after }) => !isSame(before, after) && !(isNothing(before) && isNothing(after)))
    .sort((a, b) => (a.path < b.path ? -1 : 1));
}

function isNothing({ kind }: FileState): boolean {
  return kind === "absent" || kind === "folder";
}

function isReadable({ before, after }: NetChange): boolean {
  return [before, after].every(
    (state) => state.kind !== "unsaved" && (state.kind !== "file" || (state.size <= MAX_EDIT_BYTES && !state.stale)),
  );
}

function notesOn({ before, after, mixed }: NetChange): string[] {
  const modes = [before, after].flatMap((state) => (state.kind === "file" ? state.mode.toString(8) : []));
  return [
    ...(before.kind === "link" || after.kind === "link" ? ["a link"] : []),
    ...(new Set(modes).size > 1 ? [`mode ${modes.join(" → ")}`] : []),
    ...(mixed ? ["someone else changed it too"] : []),
  ];
}
