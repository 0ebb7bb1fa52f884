import { cpSync, existsSync, mkdtempSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { createQueue } from "../../core/index.js";
import type { Shell } from "../shell/types.js";
import { gitIn } from "./git.js";
import { locateRepository } from "./locate.js";

const TIMEOUT_MS = 10 * 60_000;
const CONFIG = [
  "core.hooksPath=/dev/null",
  "core.fsmonitor=false",
  "core.safecrlf=false",
  "user.name=handloom",
  "user.email=noreply@handloom.invalid",
];

/** Git, for the length of one operation on a worktree. */
export interface WorktreeGit {
  /** Gives the output, and throws if git fails. */
  run(top: string, args: string[], options?: { index?: string; stdin?: string }): Promise<string>;
  /** A checkout's present files as a tree, and an index that holds it. The checkout's own index is left alone. */
  snapshot(top: string): Promise<{ tree: string; index: string }>;
  scratch: string;
}

/** Git fails when two of its processes add or remove worktrees at once. */
const inTurn = createQueue();

/** Filters are the project's code, so git runs in the sandbox, which is opened for this worktree's folder too. */
export function withGit<T>(shell: Shell, worktree: string, work: (git: WorktreeGit) => Promise<T>): Promise<T> {
  const folder = dirname(worktree);
  return inTurn(() => operate(shell.within(folder), folder, work));
}

async function operate<T>(shell: Shell, folder: string, work: (git: WorktreeGit) => Promise<T>): Promise<T> {
  const scratch = mkdtempSync(join(folder, "scratch-"));
  // It cannot be cancelled, which would leave half a worktree.
  const git = gitIn(shell, {
    config: CONFIG,
    timeoutMs: TIMEOUT_MS,
    env: { GIT_DIR: undefined, GIT_WORK_TREE: undefined },
  });
  const run: WorktreeGit["run"] = (cwd, args, { index, stdin } = {}) =>
    git(args, { cwd, stdin, env: { GIT_INDEX_FILE: index } });

  async function snapshot(top: string): ReturnType<WorktreeGit["snapshot"]> {
    const index = join(mkdtempSync(join(scratch, "index-")), "index");
    const own = join(locateRepository(top)?.gitDir ?? top, "index");
    // Git trusts an entry only if the index is newer than the file.
    if (existsSync(own)) cpSync(own, index, { preserveTimestamps: true });
    await dropMarks(run, top, index);
    await run(top, ["add", "--all"], { index });
    return { index, tree: (await run(top, ["write-tree"], { index })).trim() };
  }

  try {
    return await work({ run, snapshot, scratch });
  } finally {
    await shell.close();
    rmSync(scratch, { recursive: true, force: true });
  }
}

/** Git does not look at a file that is marked as unchanged, so a merge would write over the edits in it. */
async function dropMarks(run: WorktreeGit["run"], top: string, index: string): Promise<void> {
  const entries = (await run(top, ["ls-files", "-v", "-z"], { index })).split("\0");
  const marked = entries.filter((entry) => /^[hsS] /.test(entry)).map((entry) => entry.slice(2));
  // What a sparse checkout leaves out is not deleted.
  const stdin = marked.filter((name) => existsSync(join(top, name))).join("\0");
  if (!stdin) return;
  for (const flag of ["--no-assume-unchanged", "--no-skip-worktree"])
    await run(top, ["update-index", flag, "-z", "--stdin"], { index, stdin });
}

export async function namesChanged(git: WorktreeGit, top: string, from: string, to: string): Promise<string[]> {
  return (await git.run(top, ["diff-tree", "-r", "-z", "--name-only", from, to])).split("\0").filter(Boolean);
}

/** A second checkout of the repository around the working folder. */
export interface Worktree {
  /** The top of the checkout that it was copied from. */
  origin: string;
  top: string;
  /** The commit that holds the files as they were when it was made. */
  base: string;
}
