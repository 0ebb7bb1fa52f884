import { createQueue, messageOf, ToolError, type Turn, warning } from "../../core/index.js";
import type { Settings } from "../../settings/settings.js";
import type { Paths } from "../files/paths.js";
import type { Sqlite } from "../store/sqlite.js";
import { closeAbandonedCalls } from "./abandoned.js";
import { changesOf, openArchive } from "./archive.js";
import { LIMITS } from "./coverage.js";
import type { UndoReport } from "./describe.js";
import { pruneArchive } from "./prune.js";
import { createRecorder, type PlannedWrites, type RecordedCall, type Recorder } from "./recorder.js";
import { netChanges } from "./restore.js";
import { changingTurns, requireContent, undoTurn } from "./take-back.js";

/** A regular file, by its resolved path. A side is missing where there was no such file. */
export interface FileChange {
  path: string;
  before?: Buffer;
  after?: Buffer;
  wasExecutable?: true;
  /** Someone else changed it too, between two calls of the turn. */
  mixed?: true;
}

/** Records what each turn changes on disk, and takes it back. */
export interface Undo {
  /**
   * For a file tool that is about to change these resolved paths. If they cannot be saved, `write` does not run.
   * With a plan, even a write that is killed halfway can be taken back.
   */
  track<T>(turn: Turn, files: string[], write: () => Promise<T>, plan?: PlannedWrites): Promise<T>;
  /** For a process that may change anything in the workspace. If the checkpoint fails, it runs with a warning. */
  watch<T>(turn: Turn, run: () => Promise<T>, onChanged?: (files: string[]) => void): Promise<T>;
  /** Takes back the newest turn that changed something. */
  undo(): Promise<UndoReport | undefined>;
  /** The turns that can be taken back, newest first. */
  list(): Promise<{ turn: string; title: string; at: number; files: string[] }[]>;
  /** The files that a turn changed; by default the newest turn. */
  changes(turnId?: string): Promise<FileChange[]>;
  /** Also runs by itself before each turn's first change. */
  prune(): Promise<void>;
  close(): Promise<void>;
}

export function createUndo(settings: Settings, paths: Paths, limits = LIMITS): Undo {
  const { cwd: workspace, workspace: roots } = settings;
  const isPrivate = (path: string): boolean => !!paths.protection(path, "read");
  let opened: { db: Sqlite; recorder: Recorder } | undefined;
  const inTurn = createQueue();
  let prunedFor: string | undefined;

  /** Runs `work` after all earlier work has ended. */
  function use<T>(work: (db: Sqlite, recorder: Recorder) => T | Promise<T>): Promise<T> {
    return inTurn(async () => {
      if (!opened) {
        const db = await openArchive(settings.home);
        opened = { db, recorder: createRecorder(db, { workspace, roots, limits, isPrivate }, paths.show) };
      }
      return work(opened.db, opened.recorder);
    });
  }

  function begin(turn: Turn, files?: string[], plan?: PlannedWrites): Promise<RecordedCall> {
    return use((db, recorder) => {
      const isNewTurn = prunedFor !== turn.id;
      prunedFor = turn.id;
      if (isNewTurn) {
        closeAbandonedCalls(db);
        pruneArchive(db, limits);
      }
      return recorder.begin(turn, files, plan);
    });
  }

  async function during<T>(call: RecordedCall, work: () => Promise<T>): Promise<T> {
    try {
      return await work();
    } finally {
      await use((_, recorder) => recorder.end(call)).catch((error) => warnOfFailure(call.turn, error));
    }
  }

  return {
    async track(turn, files, write, plan) {
      const call = await begin(turn, files, plan).catch((error) => {
        throw new ToolError(`Nothing was written, because no copy could be saved for undo: ${messageOf(error)}`);
      });
      return during(call, write);
    },

    async watch(turn, run, onChanged) {
      // A full disk must not block the command that would free it.
      const call = await begin(turn).catch((error) => warnOfFailure(turn, error));
      return call ? during(call, run).finally(() => onChanged?.([...call.changed])) : run();
    },

    undo: () =>
      use((db, recorder) =>
        recorder.aside(async () => {
          const [turn] = changingTurns(db, workspace);
          return turn && undoTurn(db, turn, paths.show);
        }),
      ),

    list: () =>
      use((db) =>
        [...changingTurns(db, workspace)].map((stored) => {
          const files = netChanges(changesOf(db, stored)).map(({ path }) => paths.show(path));
          return { turn: stored.turn, title: stored.title, at: stored.at, files };
        }),
      ),

    changes: (turnId) => use((db) => fileChanges(db, workspace, turnId)),
    prune: () => use((db) => pruneArchive(db, limits)),

    async close() {
      await inTurn(() => {});
      opened?.db.close();
      opened = undefined;
    },
  };
}

function fileChanges(db: Sqlite, workspace: string, turnId?: string): FileChange[] {
  for (const turn of changingTurns(db, workspace)) {
    if (turnId !== undefined && turn.turn !== turnId) continue;
    return netChanges(changesOf(db, turn))
      .filter(({ before, after }) => after.kind !== "unsaved" && (before.kind === "file" || after.kind === "file"))
      .map(({ path, before, after, mixed }) => ({
        path,
        before: before.kind === "file" ? requireContent(db, before.hash) : undefined,
        after: after.kind === "file" ? requireContent(db, after.hash) : undefined,
        wasExecutable: (before.kind === "file" && (before.mode & 0o100) !== 0) || undefined,
        mixed: mixed || undefined,
      }));
  }
  return [];
}

function warnOfFailure(turn: Turn, error: unknown): undefined {
  turn.emit(warning(`Undo does not cover this call: ${messageOf(error)}`));
}
