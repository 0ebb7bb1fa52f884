// Decides what undo does to one repository, and says it as changes to plain files.
import { existsSync } from "node:fs";
import { dirname } from "node:path";
import { isWithin } from "../../files/paths.js";
import type { Contents } from "../contents.js";
import type { UndoScope } from "../coverage.js";
import { namesIn } from "../names.js";
import { type Judge, type Step, stepAt } from "../restore.js";
import { ABSENT, type Change, type FileState, groupBy, lstat, OBJECT, statsAt, textAt } from "../state.js";
import { type GitIndex, parseIndex, stagedIn, withStaged } from "./index-file.js";
import {
  branchOf,
  checkoutOf,
  describeName,
  isIndexName,
  isNote,
  isRefName,
  isValue,
  nameIn,
  refsOnDisk,
  splitEntry,
} from "./names.js";
import { missingObjects, wasPushed } from "./reach.js";
import { isObjectAt, keptAt } from "./vault.js";

export interface GitPlan {
  steps: Step[];
  /** What becomes of the repository itself, if the turn made it or did away with it. */
  whole?: "restored" | "removed";
  /** Such as `branch main`, and `tag v1 (pushed)`. */
  restored: string[];
  leftAlone: string[];
}

export interface GitRequest {
  scope: UndoScope;
  contents: Contents;
  judge: Judge;
  repository: string;
  /** Each is to go from `after` to `before`. */
  changes: Change[];
  /** The remote-tracking refs that the turn moved. Undefined for a redo, which no push stands against. */
  tracking?: string[];
}

interface Planning extends GitRequest {
  refs: ReturnType<typeof refsOnDisk>;
  /** Why, by name. */
  left: Map<string, string>;
  steps: Map<string, Step>;
}

const STASH_LOG = "logs/refs/stash";
const gitValue = (state: FileState): string | undefined => (state.kind === "git" ? state.value : undefined);

export async function planGit(request: GitRequest): Promise<GitPlan> {
  const { repository, changes, judge } = request;
  const plan: Planning = { ...request, refs: refsOnDisk(repository), left: new Map(), steps: new Map() };
  const refs = changes.filter((change) => isValue(change) && isRefName(nameIn(change)));
  const entries = changes.filter((change) => isValue(change) && splitEntry(nameIn(change)));
  // Objects that a turn added may be all that later commits stand on.
  const isAdded = (change: Change): boolean => change.before.kind === "absent" && /^objects\//.test(nameIn(change));
  const files = changes.filter((change) => !isValue(change) && !isAdded(change));

  const verdicts = new Map(files.map((change) => [change, judge(change)]));
  for (const [change, step] of verdicts) if (!step && !isNote(change)) plan.left.set(nameIn(change), "changed since");
  for (const change of refs) await judgeRef(plan, change);
  const isHeld = holder(plan, refs);
  const isGoing = (change: Change): boolean => !isHeld(nameIn(change));
  for (const [change, step] of verdicts) if (step && isGoing(change)) plan.steps.set(change.path, step);
  writeRefs(plan, refs.filter(isGoing));
  for (const [name, own] of groupBy(entries.filter(isGoing), (change) => splitEntry(nameIn(change))?.index))
    writeIndex(plan, name, own);

  const head = refs.find((change) => nameIn(change) === "HEAD");
  const whole = head?.before.kind === "absent" ? "removed" : head?.after.kind === "absent" ? "restored" : undefined;
  if (whole === "removed" && (plan.left.size > 0 || !removeTheRest(plan, repository)))
    return { steps: [], restored: [], leftAlone: ["the new repository (used since)"] };
  if (!whole) for (const path of await missingObjects(request)) put(plan, path, OBJECT);

  const done = whole ? [] : [...refs, ...entries, ...files].filter((change) => !isNote(change) && isGoing(change));
  const removed = new Set(
    refs.filter((ref) => ref.before.kind === "absent" && /^refs\/(heads|tags)\//.test(nameIn(ref))),
  );
  const leftAlone = new Map([...plan.left].map(([name, why]) => [describeName(name), why]));
  return {
    steps: [...plan.steps.values()],
    whole,
    restored: [
      ...new Set(done.map((change) => describeName(nameIn(change)) + (removed.has(change) ? " (removed)" : ""))),
    ],
    leftAlone: [...leftAlone].map(([name, why]) => `${name} (${why})`),
  };
}

async function judgeRef(plan: Planning, change: Change): Promise<void> {
  const { refs, left, changes, repository } = plan;
  const name = nameIn(change);
  const [target, expected, now] = [gitValue(change.before), gitValue(change.after), refs.get(name)];
  if (now === target) return;
  const was = target ? `; it was ${branchOf(target) ?? target.slice(0, 12)}` : "";
  // A turn that moves the branch which it is on also writes to HEAD's log.
  const isCheckedOutSince =
    branchOf(refs.get("HEAD")) === name &&
    existsSync(`${repository}/logs/HEAD`) &&
    !target &&
    !changes.some((each) => /^(logs\/)?HEAD$/.test(nameIn(each)));
  if (now !== expected || change.isLate || (name === "refs/stash" && left.has(STASH_LOG)))
    left.set(name, `moved since${was}`);
  else if (isCheckedOutSince) left.set(name, "checked out since");
  else if (await wasPushed(plan, name, target, expected)) left.set(name, `pushed${was}`);
}

/** What must stay as it is, since it goes with something that does. */
function holder({ left, refs }: Planning, changes: Change[]): (name: string) => boolean {
  const targets = new Map(changes.map((change) => [nameIn(change), gitValue(change.before)]));
  const hasNewTables = left.has("reftable/tables.list");
  const isHeadLeft = (head: string): boolean =>
    hasNewTables || left.has(head) || left.has(branchOf(targets.get(head) ?? refs.get(head)) ?? "");
  const checkouts = new Map<string, boolean>();
  return (name) => {
    if (left.has(name) || left.has(name.replace(/^logs\//, ""))) return true;
    if (name.startsWith("reftable/")) return hasNewTables;
    const checkout = checkoutOf(name);
    if (checkout === undefined || name === `${checkout}HEAD`) return false;
    if (!checkouts.has(checkout)) checkouts.set(checkout, isHeadLeft(`${checkout}HEAD`));
    return !!checkouts.get(checkout);
  };
}

/** Plans a file, and the folders above it. False if something else stands where one of those must be. */
function put(plan: Planning, path: string, target: FileState): boolean {
  const { steps, repository } = plan;
  const folders: string[] = [];
  for (let folder = dirname(path); target !== ABSENT && isWithin(repository, folder); folder = dirname(folder)) {
    const [planned, stats] = [steps.get(folder), statsAt(folder)];
    if (planned?.target.kind === "folder" || (!planned && stats?.isDirectory())) break;
    if (stats && !planned) return false;
    folders.push(folder);
  }
  for (const folder of folders) steps.set(folder, stepAt(folder, { kind: "folder", mode: folderMode(plan) }));
  steps.set(path, { ...stepAt(path, target), repository });
  return true;
}

function folderMode({ repository }: Planning): number {
  return (lstat(repository)?.mode ?? 0o755) & 0o7777;
}

function putBytes(plan: Planning, name: string, bytes: Buffer | undefined): boolean {
  const path = `${plan.repository}/${name}`;
  if (!bytes) return !statsAt(path)?.isFile() || put(plan, path, ABSENT);
  const mode = folderMode(plan) & 0o666;
  return put(plan, path, { kind: "file", mode, hash: plan.contents.save(bytes), size: bytes.length, ctime: 0, ino: 0 });
}

function writeRefs(plan: Planning, changes: Change[]): void {
  const moving = changes.filter((change) => plan.refs.get(nameIn(change)) !== gitValue(change.before));
  const removed = new Set(moving.filter(({ before }) => before.kind === "absent").map(nameIn));
  // Removals first: a branch `a` cannot stand beside `a/b`.
  for (const name of removed) putBytes(plan, name, undefined);
  for (const change of moving.filter((each) => !removed.has(nameIn(each)))) {
    const bytes = Buffer.from(`${gitValue(change.before)}\n`, "latin1");
    if (!putBytes(plan, nameIn(change), bytes)) plan.left.set(nameIn(change), "another ref is in its way");
  }
  if (![...removed].some((name) => plan.refs.packed.has(name) || name === "HEAD")) return;
  // A line that starts with ^ belongs to the tag before it.
  const rest = textAt(`${plan.repository}/packed-refs`).replace(/^\w+ (.+)\n(\^.*\n)?/gm, (lines, name) =>
    removed.has(Buffer.from(name, "latin1").toString()) ? "" : lines,
  );
  putBytes(plan, "packed-refs", /^\w/m.test(rest) ? Buffer.from(rest, "latin1") : undefined);
}

function indexAt(path: string): GitIndex | undefined {
  return parseIndex(Buffer.from(textAt(path, Infinity), "latin1"));
}

function writeIndex(plan: Planning, name: string, changes: Change[]): void {
  const index = indexAt(`${plan.repository}/${name}`);
  const staged = index && stagedIn(index);
  const keyOf = (change: Change): string => splitEntry(nameIn(change))?.key ?? "";
  const isOurs = (change: Change): boolean => {
    const now = staged?.get(keyOf(change));
    return !!staged && (now === gitValue(change.before) || (now === gitValue(change.after) && !change.isLate));
  };
  const going = new Map<string, string | undefined>();
  // The stages of one file go together.
  for (const stages of groupBy(changes, (change) => keyOf(change).slice(2)).values()) {
    const isRestaged = !stages.every(isOurs);
    for (const change of stages) {
      if (isRestaged) plan.left.set(nameIn(change), "in part, where it was changed since");
      else going.set(keyOf(change), gitValue(change.before));
    }
  }
  if (index && going.size > 0) putBytes(plan, name, withStaged(index, going));
}

/** Plans to remove git's notes and objects too. False if the repository holds more than those and the turn's work. */
function removeTheRest(plan: Planning, path: string): boolean {
  const { steps, repository, scope } = plan;
  const stats = lstat(path);
  const planned = steps.get(path);
  if (!stats) return true;
  if (stats.isDirectory() && !namesIn(path).every((name) => removeTheRest(plan, `${path}/${name}`))) return false;
  if (planned) return planned.target.kind === "absent";
  const change = { path, repository, before: ABSENT, after: ABSENT };
  const name = nameIn(change);
  const isKept = isObjectAt(repository, path)
    ? existsSync(keptAt(scope.settings.home, repository, path))
    : stats.isDirectory() || isNote(change) || (isIndexName(name) && indexAt(path)?.offsets.length === 0);
  steps.set(path, { path, target: ABSENT, stats, repository });
  return isKept;
}
