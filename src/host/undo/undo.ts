import { join } from "node:path";
import type { Turn } from "../../core/index.js";
import {
  type FileStatus,
  info,
  lazy,
  messageOf,
  nameSome,
  PermissionError,
  race,
  ToolError,
  unlessAborted,
  warning,
} from "../../core/index.js";
import type { Settings } from "../../settings/settings.js";
import { isWithin, type Paths, realPath } from "../files/paths.js";
import { CREDENTIALS } from "../files/protected.js";
import type { GitFileChange } from "../git/survey.js";
import { createPrograms } from "../processes/programs.js";
import { gitData } from "../shell/sandbox/places.js";
import type { Job } from "../shell/types.js";
import type { Waiters } from "../store/waiting.js";
import { checkArchive, identityOf, type StoredTurn, setAsideIn, turnsOf } from "./archive.js";
import type { CallRow } from "./calls.js";
import { connect } from "./connection.js";
import { limitsOf, type UndoLimits, type UndoScope } from "./coverage.js";
import type { UndoReport } from "./describe.js";
import type { DiffRequest, TurnDiffs } from "./diffs.js";
import { programChanges, withOldBytes } from "./git/nested.js";
import { createGuard } from "./guard.js";
import { raw } from "./names.js";
import { pruneArchive } from "./prune.js";
import type { Consent, RecordedCall, WriteOptions } from "./recorder.js";
import type { Change } from "./state.js";
import type { MoveOptions } from "./take-back.js";
import type { FileChange, TurnSummary } from "./turns.js";
import { createUpkeep, type Upkeep } from "./upkeep.js";

export interface WatchOptions<T> {
  /** Its text, if it is a command. */
  command?: string;
  /** Ends the wait for a checkpoint. */
  signal?: AbortSignal;
  /** Asked if the checkpoint fails. Without it the command is the user's own, and runs with a warning. */
  consent?: Consent;
  /** The job that goes on after the call. */
  jobOf?(result: T): number | undefined;
  onChanged?(files: string[], statusOf: (file: string) => FileStatus): void;
  /** Hears of the hooks and configs that it wrote in nested repositories, if there are any. */
  onGitFiles?(changes: GitFileChange[]): void;
}

export interface UndoOptions extends MoveOptions {
  /** A turn's id. By default, the turn that was last done, or for a redo undone. */
  turn?: string;
}

/** Records what each turn changes on disk, and takes it back. */
export interface Undo extends Pick<Upkeep, "prepare" | "settle"> {
  /** For a file tool that is about to change these resolved paths. If they cannot be saved, `write` does not run. */
  track<T>(turn: Turn, files: string[], write: () => Promise<T>, options?: WriteOptions): Promise<T>;
  /** For a process that may change anything in the workspace. */
  watch<T>(turn: Turn, run: () => Promise<T>, options?: WatchOptions<T>): Promise<T>;
  /** What commands must not change, since there is no copy of it. It is up to date while `watch` runs one. */
  guarded: Set<string>;
  /** The user has agreed that commands may change these. */
  unguard(paths: string[]): void;
  undo(options?: UndoOptions): Promise<UndoReport | undefined>;
  redo(options?: UndoOptions): Promise<UndoReport | undefined>;
  /** The turns that can be taken back, newest first. */
  list(most?: number): Promise<TurnSummary[]>;
  /** The paths that a turn has changed so far, as they are shown. It waits for no checkpoint. */
  pathsOf(turnId: string): Promise<string[]>;
  /** The files that a turn changed; by default the turn that `undo` would take back. */
  changes(turnId?: string): Promise<FileChange[]>;
  diffs(request: DiffRequest): Promise<TurnDiffs>;
  /** By id, whether each turn that is kept has been taken back. It waits for no checkpoint. */
  states(): Promise<Map<string, StoredTurn["state"]>>;
  /** Sets the archive aside if it is damaged, and gives the folders of all that have been. */
  check(): Promise<string[]>;
  /** Also runs by itself before each turn's first change. */
  prune(): Promise<void>;
  close(): Promise<void>;
}

export interface UndoParts {
  limits?: UndoLimits;
  jobs?(): Promise<Job[]>;
  /** The set that the sandbox reads. */
  guarded?: Set<string>;
  waiters?: Waiters;
}

const SLOW_MS = 2000;
/** How long its checkpoint may hold up a cancelled call. */
const CANCEL_GRACE_MS = 200;

export function createUndo(settings: Settings, paths: Paths, parts: UndoParts = {}): Undo {
  const { limits = limitsOf(settings), jobs = async () => [], guarded = new Set<string>() } = parts;
  const roots = rootsOf(settings);
  const scope = scopeOf(settings, paths, roots, limits);
  const guard = createGuard(guarded, roots);
  const connection = connect({ scope, roots, jobs, onFiled }, parts.waiters);
  const { use } = connection;
  const upkeep = createUpkeep(connection);
  const turns = lazy(() => import("./turns.js"));
  /** The running commands, each with the files that it has changed. */
  const commands = new Map<string, { turn: Turn; changed: Map<string, Change>; inGit: Change[] }>();
  const said = new Set<string>();

  function onFiled(call: CallRow, changes: Change[], gaps: string[]): void {
    const command = commands.get(call.id);
    for (const change of changes) {
      const { path, before, after } = change;
      if (before.kind === "absent" && after.kind === "unsaved") guard.lift(path.replace(/\/$/, ""), call.turn);
      if (!command || !isOfAFile(change)) continue;
      const shown = scope.show(path);
      command.changed.set(shown, { ...change, before: command.changed.get(shown)?.before ?? before });
    }
    command?.inGit.push(...programChanges(changes, settings.workspace));
    if (command) for (const gap of gaps) warnOnce(command.turn)(`Undo does not cover ${gap}.`);
  }

  const warnOnce = (turn: Turn) => (text: string) => {
    if (!said.has(text)) turn.emit(warning(text));
    said.add(text);
  };

  async function begin(
    turn: Turn,
    { command = "", signal, consent }: WatchOptions<never>,
  ): Promise<RecordedCall | undefined> {
    const beginning = use(async ({ recorder, checkpoints }) => {
      checkpoints.busy.expect(command);
      const call = await recorder.beginCommand(turn);
      guard.raise(turn.id, checkpoints.uncopied);
      const names = nameSome([...guarded].sort().map(scope.show), 5);
      if (names)
        warnOnce(turn)(
          `Undo has no copy of ${names} (past [undo] max_copy_mb, among too many files, or not readable), so a change asks first.`,
        );
      return call;
    }, warnOnce(turn));
    const slow = setTimeout(() => turn.emit(info("Copying the workspace's files for undo…")), SLOW_MS);
    try {
      return await (signal ? unlessAborted(beginning, signal) : beginning).finally(() => clearTimeout(slow));
    } catch (error) {
      if (signal?.aborted) {
        // The checkpoint goes on, for the next command.
        beginning.then((call) => use(() => call.end())).catch(() => {});
        throw error;
      }
      const why = messageOf(error);
      if (consent && !(await consent(`Undo cannot cover this call: ${why} Run it all the same?`)))
        throw new PermissionError(`undo cannot cover this call, and the user has not agreed to go without. ${why}`);
      turn.emit(warning(`Undo does not cover this call: ${why}`));
      return undefined;
    }
  }

  async function end(turn: Turn, call: RecordedCall, job?: number, signal?: AbortSignal): Promise<void> {
    const ending = use(() => call.end(job)).catch((error) =>
      turn.emit(warning(`Undo may not cover this call: ${messageOf(error)}`)),
    );
    if ((await race(ending, { stopped: signal })) === "stopped") await race(ending, { late: CANCEL_GRACE_MS });
    if (job !== undefined) upkeep.followJobs();
  }

  const move = (action: UndoReport["action"], options: UndoOptions = {}): Promise<UndoReport | undefined> =>
    upkeep.settled(async (archive) => (await turns()).moveNewest(archive, action, options), !options.dryRun);

  return {
    async track(turn, files, write, options = {}) {
      const call = await use(({ recorder }) => recorder.beginWrite(turn, files, options), warnOnce(turn)).catch(
        (error) => {
          throw new ToolError(`Nothing was written, because no copy could be saved for undo: ${messageOf(error)}`);
        },
      );
      try {
        return await write();
      } finally {
        await end(turn, call);
      }
    },

    async watch(turn, run, options = {}) {
      const call = await begin(turn, options);
      if (!call) return run();
      const changed = new Map<string, Change>();
      const inGit: Change[] = [];
      commands.set(call.id, { turn, changed, inGit });
      let job: number | undefined;
      try {
        const result = await run();
        job = options.jobOf?.(result);
        return result;
      } finally {
        await end(turn, call, job, options.signal);
        commands.delete(call.id);
        options.onChanged?.([...changed.keys()], (file) => statusOf(changed.get(file)));
        if (inGit.length > 0)
          options.onGitFiles?.(await use(({ contents }) => inGit.map((change) => withOldBytes(change, contents))));
      }
    },

    guarded,
    unguard(some) {
      for (const path of some) guard.lift(path);
    },
    prepare: upkeep.prepare,
    settle: upkeep.settle,
    undo: (options) => move("undo", options),
    redo: (options) => move("redo", options),
    list: (most) => upkeep.settled(async (archive) => (await turns()).listTurns(archive, most)),
    pathsOf: (turnId) => use(async (archive) => (await turns()).listTurns(archive, 1, turnId)[0]?.files ?? []),
    changes: (turnId) => upkeep.settled(async (archive) => (await turns()).fileChanges(archive, turnId)),
    diffs: (request) => upkeep.settled(async (archive) => (await import("./diffs.js")).diffsIn(archive, request)),
    states: () => use(({ db }) => new Map(turnsOf(db, scope.workspace).map(({ turn, state }) => [turn, state]))),

    async check() {
      if (identityOf(settings.home) !== undefined) await use(checkArchive, () => {});
      return setAsideIn(settings.home);
    },

    prune: () => use(pruneArchive),
    close: () => upkeep.close().then(connection.close),
  };
}

function statusOf(change?: Change): FileStatus {
  if (change?.after.kind === "absent") return "deleted";
  return change?.before.kind === "absent" ? "added" : "modified";
}

function isOfAFile({ path, before, after, repository }: Change): boolean {
  return !repository && !path.endsWith("/") && before.kind !== "folder" && after.kind !== "folder";
}

/** The workspace, and its git data where that lies outside it. */
function rootsOf({ workspace }: Settings): string[] {
  const all = [...new Set([...workspace, ...workspace.flatMap(gitData)])];
  return all.filter((root) => !all.some((other) => other !== root && isWithin(other, root)));
}

function scopeOf(settings: Settings, paths: Paths, roots: string[], limits: UndoLimits): UndoScope {
  const secret = [settings.home, ...CREDENTIALS.map((name) => join(settings.userHome, name))].map(realPath);
  const inReach = secret.filter((path) => roots.some((root) => root !== path && isWithin(root, path)));
  return {
    settings,
    workspace: settings.cwd,
    limits,
    isPrivate: (path) => inReach.includes(path),
    show: (path) => paths.show(raw(path).toString()),
    git: lazy(() => createPrograms(settings).findBasic("git")),
  };
}
