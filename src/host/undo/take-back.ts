// Undo and redo are one walk over a turn's changes, in either direction. Neither overwrites what has no copy.
import { attempt, HandloomError, messageOf, nameSome, summarise } from "../../core/index.js";
import { sweepDrafts } from "../files/atomic.js";
import { changeMode } from "../files/modes.js";
import { locateRepository } from "../git/locate.js";
import { amend, markTurn, repositoriesOf, type UndoArchive } from "./archive.js";
import { isAs } from "./contents.js";
import { fitsAlone, type UndoScope } from "./coverage.js";
import type { UndoReport } from "./describe.js";
import { nameIn, takenBack } from "./git/names.js";
import { type GitPlan, planGit } from "./git/plan.js";
import { fetchBlobs } from "./git/vault.js";
import type { NetChange, TurnRecord } from "./history.js";
import { findInUse, mainFileOf } from "./in-use.js";
import { raw } from "./names.js";
import { paceOf } from "./pace.js";
import { createJudge, type Judge, openFolders, restore, type Step, stepAt } from "./restore.js";
import { type Change, type FileState, isFileError, outlineOf, type SavedFile, SPECIAL, TOO_LARGE } from "./state.js";

export interface MoveOptions {
  /** Also restores the files that have changed since, and goes on past a copy that is missing. */
  force?: boolean;
  /** Only says what would be done. */
  dryRun?: boolean;
}

/** In a plan, every change is to go from `after` to `before`. */
interface Plan {
  turn: TurnRecord;
  action: UndoReport["action"];
  files: NetChange[];
  /** For those of the files that are not left alone. */
  steps: Map<string, Step>;
  inUse: Set<string>;
  git: Map<string, GitPlan>;
  notCovered: string[];
}

export async function moveTurn(
  archive: UndoArchive,
  turn: TurnRecord,
  action: UndoReport["action"],
  { force = false, dryRun = false }: MoveOptions,
): Promise<UndoReport> {
  const { contents, scope } = archive;
  const isHalfway = turn.state === "halfway";
  const files = directed(turn.files, action);
  if (!dryRun) {
    if (isHalfway) sweepDrafts([...files, ...[...turn.git.values()].flat()].map(({ path }) => path));
    openFolders(files);
  }
  const judge = createJudge(scope.settings.home, isHalfway);
  const notCovered = action === "undo" ? [...turn.gaps] : [];
  const plan: Plan = { turn, action, files, ...planFiles(files, judge, force), git: new Map(), notCovered };
  for (const [repository, all] of turn.git) {
    const moved = all.filter(({ after }) => after.kind === "git").map(nameIn);
    const tracking = action === "undo" ? moved.filter((ref) => ref.startsWith("refs/remotes/")) : undefined;
    const changes = directed(takenBack(all), action);
    plan.git.set(repository, await planGit({ scope, contents, judge, repository, changes, tracking }));
  }
  if (!dryRun) await carryOut(archive, plan, force);
  return reportOf(plan, scope);
}

function directed<Each extends Change>(changes: Each[], action: UndoReport["action"]): Each[] {
  return action === "undo" ? changes : changes.map((each) => ({ ...each, before: each.after, after: each.before }));
}

async function carryOut(archive: UndoArchive, plan: Plan, force: boolean): Promise<void> {
  const { db, contents, scope } = archive;
  const { turn, action, steps } = plan;
  const name = JSON.stringify(summarise(turn.title, 60));
  const done = action === "undo" ? "undone" : "redone";
  const named = (paths: string[]): string => nameSome(paths.map(scope.show), 5);
  function drop(paths: string[], why: string): void {
    for (const path of paths) steps.delete(path);
    if (paths.length > 0) plan.notCovered.push(`${named(paths)} (${why})`);
  }

  const inGit = [...plan.git.values()].flatMap((each) => each.steps);
  const lost = await findLost(archive, [...steps.values(), ...inGit]);
  if (lost.size > 0 && !force) {
    throw new HandloomError(
      `Cannot ${action} ${name}: the saved copy of ${named([...lost])} is missing or damaged. ` +
        `No file was changed. With --force, ${action} does the rest.`,
    );
  }
  drop([...lost], "its copy is missing or damaged");
  const { amended, uncopied } = await saveOverwritten(archive, plan);
  drop(uncopied, `${TOO_LARGE}, so it was kept`);
  try {
    contents.commit(() => {
      amend(db, turn, directed(amended, action));
      markTurn(db, scope.workspace, turn, "halfway");
    });
  } catch (error) {
    // A full home need not stop it, unless something would be overwritten that is not yet saved.
    if (amended.length > 0) throw error;
  }

  const all = [...steps.values(), ...inGit.filter(({ path }) => !lost.has(path))];
  const { leftAlone, failures } = await restore(all, scope.settings.home, contents);
  for (const path of leftAlone) steps.delete(path);
  if (failures.length > 0)
    throw new HandloomError(
      `Only part of ${name} was ${done} (${nameSome(failures, 3)}). Fix that and ${action} again.`,
    );
  try {
    markTurn(db, scope.workspace, turn, action === "undo" ? "undone" : "done");
  } catch (error) {
    const why = messageOf(error);
    throw new HandloomError(`${name} was ${done}, but stays in the history until you ${action} again. ${why}`);
  }
}

function reportOf(
  { turn, action, files, steps, inUse, git, notCovered }: Plan,
  { show, workspace }: UndoScope,
): UndoReport {
  const shown = (changes: Change[]): string[] => changes.map(({ path }) => show(path));
  const going = files.filter(({ path }) => steps.has(path));
  const stale = nameSome(shown(going.filter(({ before }) => before.kind === "file" && before.stale)), 5);
  const main = locateRepository(workspace)?.commonDir ?? `${workspace}/.git`;
  const inGit = (list: "restored" | "leftAlone"): string[] =>
    [...git].flatMap(([path, plan]) => plan[list].map((what) => (path === main ? what : `${what} in ${show(path)}`)));
  const wholes = (whole: GitPlan["whole"]): string[] =>
    [...git].flatMap(([path, plan]) => (plan.whole === whole ? show(path) : []));
  return {
    action,
    turn: turn.turn,
    title: turn.title,
    restored: [...wholes("restored"), ...shown(going.filter(({ before }) => before.kind !== "absent"))],
    removed: [...wholes("removed"), ...shown(going.filter(({ before }) => before.kind === "absent"))],
    git: inGit("restored"),
    partly: shown(going.filter(({ mixed }) => mixed && action === "undo")),
    leftAlone: shown(files.filter(({ path }) => !steps.has(path) && !inUse.has(mainFileOf(path)))),
    inUse: [...inUse].map(show),
    gitLeftAlone: inGit("leftAlone"),
    regenerable: action === "undo" ? turn.regenerable.map(show) : [],
    notCovered: stale ? [...notCovered, `the last writes to ${stale} (it was being written all the time)`] : notCovered,
  };
}

function planFiles(files: Change[], judge: Judge, force: boolean): { steps: Map<string, Step>; inUse: Set<string> } {
  const steps = new Map<string, Step>();
  const changedSince: Step[] = [];
  for (const change of files) {
    const step = judge(change);
    const isForced = force && change.before.kind !== "unsaved";
    if (step || isForced) steps.set(change.path, step ?? stepAt(change.path, change.before));
    else changedSince.push(reachableStep(change));
  }
  const inUse = findInUse([...steps.values(), ...changedSince]);
  // A database and its log are restored together, or not at all.
  const kept = new Set([...inUse, ...changedSince.map(({ path }) => mainFileOf(path))]);
  for (const path of steps.keys()) if (kept.has(mainFileOf(path))) steps.delete(path);
  return { steps, inUse };
}

function reachableStep({ path, before }: Change): Step {
  return attempt(() => stepAt(path, before)) ?? { path, target: before, stats: undefined };
}

/** The paths whose copy is missing or damaged. */
async function findLost(archive: UndoArchive, steps: Step[]): Promise<Set<string>> {
  const targets = steps.flatMap(({ isDone, target }) => (isDone ? [] : target));
  const lost = new Set<FileState>(await loadCopies(archive, targets));
  return new Set(steps.filter(({ target }) => lost.has(target)).map(({ path }) => path));
}

/** Makes these states' bytes ready to read, and gives those that cannot be. */
export async function loadCopies({ db, contents, scope }: UndoArchive, states: FileState[]): Promise<SavedFile[]> {
  const files = states.filter((state) => state.kind === "file");
  const inGit = files.filter((file) => file.inGit);
  if (inGit.length > 0) await fetchBlobs(scope, contents, repositoriesOf(db, scope.workspace), inGit);
  return files.filter((file) => !contents.isIntact(file));
}

/** Sees to it that the archive has whatever the steps overwrite. `amended` are the changes that end elsewhere now. */
async function saveOverwritten(
  { contents, scope }: UndoArchive,
  { files, steps }: Plan,
): Promise<{ amended: Change[]; uncopied: string[] }> {
  const amended: Change[] = [];
  const uncopied: string[] = [];
  const pace = paceOf();
  for (const change of files) {
    const { path, after, isLate } = change;
    const step = steps.get(path);
    if (!step || step.isDone) continue;
    const { stats } = step;
    await pace();
    if (!stats?.isFile()) {
      const now = outlineOf(path, stats);
      const isSpecial = now.kind === "unsaved" && now.why === SPECIAL;
      const isOpened = now.kind === "folder" && after.kind === "folder";
      if (stats && !isSpecial && !isOpened && !isAs(path, stats, after))
        amended.push({ ...change, after: now, isLate: false });
      continue;
    }
    if (after.kind === "file" && !after.stale && !isLate && isAs(path, stats, after) && contents.isIntact(after))
      continue;
    try {
      const fits = fitsAlone(scope, stats.size);
      if (fits && !(stats.mode & 0o400)) changeMode(raw(path), stats.mode | 0o400);
      if (fits) amended.push({ ...change, after: await contents.saveFile(path, stats, pace), isLate: false });
      else uncopied.push(path);
    } catch (error) {
      if (!isFileError(error)) throw error;
      steps.delete(path);
    }
  }
  return { amended, uncopied };
}
