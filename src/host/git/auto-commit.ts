import { existsSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { join, relative } from "node:path";
import { info, messageOf, nameSome, plural, summarise, type Turn } from "../../core/index.js";
import { type Settings, tempFolderOf } from "../../settings/settings.js";
import type { Host } from "../host.js";
import type { Shell } from "../shell/types.js";
import { readPlainFile, statsAt } from "../undo/state.js";
import type { FileChange } from "../undo/turns.js";
import { type Git, gitIn } from "./git.js";
import { locateRepository } from "./locate.js";
import { trailerFor } from "./trailer.js";

/** A path that differs from HEAD and is not ignored. */
interface Dirty {
  head?: { blob: string; mode: string };
  isUntracked: boolean;
  /** The index holds a third version, neither HEAD's nor the working tree's, which a commit would overwrite. */
  hasStagedWork: boolean;
}

const UNFINISHED = ["MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "BISECT_LOG", "rebase-merge", "rebase-apply"];
const MAX_NAMED = 10;

/** Commits the files that only the agent changed in a turn, and tells the user. */
export async function commitTurn({ undo, settings, shell }: Host, turn: Turn): Promise<void> {
  const { changes, watch } = await undo();
  const files = (await changes(turn.id)).filter(({ isLarge }) => !isLarge);
  // The commit is part of the turn, so that undo takes it back too.
  const outcome = files.length > 0 && (await watch(turn, () => commitChanges(files, settings, shell, turn)));
  if (outcome) turn.emit(info(outcome));
}

async function commitChanges(
  changes: FileChange[],
  settings: Settings,
  shell: Shell,
  turn: Turn,
): Promise<string | undefined> {
  const repository = locateRepository(settings.cwd);
  if (!repository) return "Nothing was committed: this folder is not in a git repository.";
  if (UNFINISHED.some((name) => existsSync(join(repository.gitDir, name)))) {
    return "Nothing was committed: a merge, rebase or the like is in progress.";
  }
  const git = gitIn(shell, { cwd: repository.top }, { signal: turn.signal, turn });
  const scratch = mkdtempSync(join(tempFolderOf(settings.env), "handloom-commit-"));
  try {
    const dirty = await readStatus(git);
    const ours: string[] = [];
    const shared: string[] = [];
    for (const change of changes) {
      const name = relative(repository.top, change.path);
      const status = dirty.get(name);
      if (!status) continue;
      const isOurs = isUntouchedSince(change) && (await wasClean(git, scratch, name, change, status));
      (isOurs ? ours : shared).push(name);
    }
    const sentences = [];
    if (ours.length > 0) {
      const untracked = ours.filter((name) => dirty.get(name)?.isUntracked);
      const hash = await commit(
        git,
        scratch,
        ours,
        untracked,
        messageFor(turn.title, trailerFor(settings, turn.model)),
      );
      sentences.push(`Committed ${plural(ours.length, "file")} as ${hash}.`);
    }
    if (shared.length > 0) sentences.push(`Not committed, to keep your changes out: ${nameSome(shared, MAX_NAMED)}.`);
    return sentences.join(" ") || undefined;
  } catch (error) {
    return `Nothing was committed: ${messageOf(error)}`;
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

async function readStatus(git: Git): Promise<Map<string, Dirty>> {
  const output = await git(["--no-optional-locks", "status", "--porcelain=v2", "-z", "--no-renames", "-uall"]);
  const dirty = new Map<string, Dirty>();
  for (const line of output.split("\0")) {
    const [type, states = "", , mode = "", , , blob = "", , ...name] = line.split(" ");
    if (type === "1") {
      const head = mode === "000000" ? undefined : { blob, mode };
      dirty.set(name.join(" "), { head, isUntracked: false, hasStagedWork: !states.includes(".") });
    }
    // A path is listed twice after `git rm --cached`.
    if (type === "?") dirty.set(line.slice(2), { isUntracked: true, hasStagedWork: dirty.has(line.slice(2)) });
  }
  return dirty;
}

function isUntouchedSince({ path, after, mixed }: FileChange): boolean {
  const stats = statsAt(path);
  if (mixed) return false;
  return after ? !!stats?.isFile() && stats.size === after.length && readPlainFile(path).equals(after) : !stats;
}

/** Whether the file was as in HEAD when the turn began. Git is asked, since line endings and filters count. */
async function wasClean(git: Git, scratch: string, name: string, change: FileChange, status: Dirty): Promise<boolean> {
  const { head, hasStagedWork } = status;
  if (hasStagedWork) return false;
  if (!head || !change.before) return !head && !change.before;
  if ((head.mode === "100755") !== !!change.wasExecutable && (await tracksModes(git))) return false;
  const copy = join(scratch, "before");
  writeFileSync(copy, change.before);
  return (await git(["hash-object", `--path=${name}`, copy])).trim() === head.blob;
}

async function tracksModes(git: Git): Promise<boolean> {
  return (await git(["config", "--type=bool", "--default=true", "core.fileMode"])).trim() === "true";
}

function messageFor(title: string, trailer?: string): string {
  const subject = summarise(title.trim().split("\n")[0] ?? "", 72) || "Apply the agent's changes";
  return trailer ? `${subject}\n\n${trailer}` : subject;
}

/** `--only` leaves whatever else is staged as it is, but takes no file that git has not heard of. */
async function commit(
  git: Git,
  scratch: string,
  names: string[],
  untracked: string[],
  message: string,
): Promise<string> {
  function pathspecs(paths: string[]): string[] {
    const file = join(scratch, "paths");
    writeFileSync(file, paths.map((path) => `:(literal)${path}\0`).join(""));
    return [`--pathspec-from-file=${file}`, "--pathspec-file-nul"];
  }
  if (untracked.length > 0) await git(["add", "--intent-to-add", ...pathspecs(untracked)]);
  try {
    await git(["commit", "--quiet", "--only", `--message=${message}`, ...pathspecs(names)]);
  } catch (error) {
    if (untracked.length > 0) await git(["rm", "--quiet", "--cached", "--force", ...pathspecs(untracked)]);
    throw error;
  }
  return (await git(["rev-parse", "--short", "HEAD"])).trim();
}
