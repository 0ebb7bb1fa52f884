// The history, as callers see it. It loads only when someone looks at it, or undoes a turn.
import { HandloomError } from "../../core/index.js";
import { MAX_EDIT_BYTES } from "../files/regular.js";
import type { UndoArchive } from "./archive.js";
import type { UndoReport } from "./describe.js";
import { describeName, isNote, nameIn, takenBack } from "./git/names.js";
import { recordsOf } from "./history.js";
import type { FileState } from "./state.js";
import { loadCopies, type MoveOptions, moveTurn } from "./take-back.js";

export interface TurnSummary {
  turn: string;
  title: string;
  at: number;
  files: string[];
  /** What it changed in git, such as `branch main`. */
  git: string[];
}

/** A regular file, by its resolved path. A side is missing where there was no such file. */
export interface FileChange {
  path: string;
  before?: Buffer;
  after?: Buffer;
  /** It is too large to load, so both sides are missing. */
  isLarge?: true;
  wasExecutable?: true;
  /** Someone else changed it too, during the turn. */
  mixed?: true;
}

export async function moveNewest(
  archive: UndoArchive,
  action: UndoReport["action"],
  { turn: id, ...options }: MoveOptions & { turn?: string },
): Promise<UndoReport | undefined> {
  const passed = action === "undo" ? "undone" : "done";
  const [turn] = recordsOf(archive, ({ turn, state }) => state !== passed && turn === (id ?? turn));
  return turn && moveTurn(archive, turn, action, options);
}

export function listTurns(archive: UndoArchive, most = Infinity, id?: string): TurnSummary[] {
  const summaries: TurnSummary[] = [];
  const records = recordsOf(archive, ({ turn, state }) => state !== "undone" && turn === (id ?? turn));
  for (const { turn, title, at, files, git } of records) {
    const inGit = [...git.values()].flatMap(takenBack).filter((change) => !isNote(change));
    const names = new Set(inGit.map((change) => describeName(nameIn(change))));
    const shown = files.map(({ path }) => archive.scope.show(path));
    if (summaries.push({ turn, title, at, files: shown, git: [...names] }) === most) break;
  }
  return summaries;
}

export async function fileChanges(archive: UndoArchive, id?: string): Promise<FileChange[]> {
  const [turn] = recordsOf(archive, ({ turn, state }) => (id === undefined ? state !== "undone" : turn === id));
  const changes = (turn?.files ?? []).filter(({ before, after }) => before.kind === "file" || after.kind === "file");
  const isLarge = (state: FileState): boolean =>
    state.kind === "unsaved" || (state.kind === "file" && (state.size > MAX_EDIT_BYTES || !!state.stale));
  const sides = changes.map(({ before, after }) => [before, after]).filter((pair) => !pair.some(isLarge));
  if ((await loadCopies(archive, sides.flat())).length > 0)
    throw new HandloomError("A saved copy of a file is missing or damaged, so its turn cannot be read back.");
  const bytesOf = (state: FileState): Buffer | undefined =>
    state.kind === "file" ? Buffer.concat([...archive.contents.blocksOf(state.hash)]) : undefined;
  return changes.map(({ path, before, after, mixed, isLate }) => ({
    path,
    ...([before, after].some(isLarge) ? { isLarge: true } : { before: bytesOf(before), after: bytesOf(after) }),
    wasExecutable: (before.kind === "file" && (before.mode & 0o100) !== 0) || undefined,
    mixed: mixed || isLate || undefined,
  }));
}
