// What a scan makes of one path. A file is read only if neither the tree nor git has its bytes.
import type { Stats } from "node:fs";
import { attempt, codeOf } from "../../core/index.js";
import type { BusyFiles } from "./busy.js";
import type { Contents } from "./contents.js";
import { hasRoom, type UndoScope } from "./coverage.js";
import type { Pace } from "./pace.js";
import {
  ABSENT,
  type FileState,
  hasStamp,
  isFileError,
  isSame,
  outlineOf,
  type SavedFile,
  savedFile,
  TOO_LARGE,
  UNREADABLE,
  unsaved,
} from "./state.js";
import type { Totals } from "./tree.js";

export interface EntryReader {
  scope: UndoScope;
  contents: Contents;
  busy: BusyFiles;
  totals: Totals;
  pace: Pace;
  /** None of this process's commands has run since the last checkpoint. */
  isBetweenCalls: boolean;
  /** Nothing waits for this scan. */
  isIdle: boolean;
}

/** The hash of a file's bytes, if git has them. */
export type BlobOf = (stats: Stats) => string | undefined;

/** The share of the budget that large files may fill, so that they never crowd out the sources. */
const LARGE_SHARE = 0.8;

/** Gives `known` itself if nothing has changed. */
export function readEntry(
  reader: EntryReader,
  path: string,
  stats: Stats | undefined,
  known: FileState,
  blobOf?: BlobOf,
): FileState | Promise<FileState> {
  if (!stats?.isFile()) return orKnown(known, attempt(() => outlineOf(path, stats)) ?? ABSENT);
  if (known.kind === "file" && !known.racy && !known.stale && hasStamp(known, stats)) return known;
  const blob = blobOf?.(stats);
  if (blob) return Object.assign(savedFile(stats, blob), { inGit: true } as const);
  if (!fits(reader, stats.size, weightOf(known))) return orKnown(known, unsaved(stats, TOO_LARGE));

  const isLargeInPlace =
    known.kind === "file" && known.ino === stats.ino && stats.size >= reader.scope.limits.largeBytes;
  const copy = (): Promise<FileState> => copyFile(reader, path, stats);
  const state = isLargeInPlace ? reader.busy.stateOf({ path, stats, known }, reader, copy) : copy();
  return state.catch((error) => {
    if (!isFileError(error)) throw error;
    return codeOf(error) === "ENOENT" ? ABSENT : orKnown(known, unsaved(stats, UNREADABLE));
  });
}

async function copyFile({ contents, pace }: EntryReader, path: string, stats: Stats): Promise<SavedFile> {
  const readAt = Date.now();
  const state = await contents.saveFile(path, stats, pace);
  // File times come from a clock that ticks every few milliseconds, or on some disks every second or two.
  const tickMs = state.ctime % 1000 === 0 ? 2000 : 20;
  return Math.abs(readAt - state.ctime) < tickMs ? { ...state, racy: true } : state;
}

/** Whether a file of this size may be copied, in place of a copy of `oldSize`. */
export function fits({ scope, totals }: EntryReader, size: number, oldSize = 0): boolean {
  const { treeBytes, largeBytes } = scope.limits;
  const growth = size - oldSize;
  if (size < largeBytes) return growth <= 0 || totals.bytes + growth <= treeBytes;
  return (growth <= 0 || totals.bytes + growth <= treeBytes * LARGE_SHARE) && hasRoom(scope.settings.home, size);
}

/** What a state counts for in the budget. */
export function weightOf(state: FileState): number {
  return state.kind === "object" || (state.kind === "file" && !state.inGit) ? (state.size ?? 0) : 0;
}

function orKnown(known: FileState, state: FileState): FileState {
  return known.kind === state.kind && isSame(known, state) ? known : state;
}
