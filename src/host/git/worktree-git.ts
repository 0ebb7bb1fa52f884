import { cpSync, existsSync, mkdtempSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { ToolError } from "../../core/errors.js";
import { summarise } from "../../core/text.js";
import { createPaths } from "../files/paths.js";
import { createShell } from "../shell/shell.js";
import type { ShellOptions } from "../shell/types.js";
import { storeVariables } from "../store/postgres/address.js";
import { locateRepository } from "./locate.js";

const TIMEOUT_MS = 10 * 60_000;
const CONFIG = [
  "core.hooksPath=/dev/null",
  "core.fsmonitor=false",
  "core.safecrlf=false",
  "user.name=handloom",
  "user.email=noreply@handloom.invalid",
].flatMap((setting) => ["-c", setting]);

export type Confinement = Omit<ShellOptions, "paths">;

/** Git, for the length of one operation on a worktree. */
export interface Git {
  /** Gives the output, and throws if git fails. */
  run(top: string, args: string[], options?: { index?: string; stdin?: string }): Promise<string>;
  /** A checkout's present files as a tree, and an index that holds it. The checkout's own index is left alone. */
  snapshot(top: string): Promise<{ tree: string; index: string }>;
  scratch: string;
}

/** Git fails when two of its processes add or remove worktrees at once. */
let queue: Promise<unknown> = Promise.resolve();

/** Filters are the project's code, so git runs in the sandbox, which is opened for this worktree's folder too. */
export function withGit<T>(confinement: Confinement, worktree: string, work: (git: Git) => Promise<T>): Promise<T> {
  const done = queue.then(() => operate(confinement, dirname(worktree), work));
  queue = done.catch(() => {});
  return done;
}

async function operate<T>(confinement: Confinement, folder: string, work: (git: Git) => Promise<T>): Promise<T> {
  const settings = { ...confinement.settings, workspace: [confinement.settings.cwd, folder] };
  const withheld = [...confinement.withheld, ...storeVariables(settings)];
  const shell = createShell({ ...confinement, settings, withheld, paths: createPaths(settings) });
  const scratch = mkdtempSync(join(folder, "scratch-"));

  const run: Git["run"] = async (top, args, { index, stdin } = {}) => {
    const env = { GIT_INDEX_FILE: index, GIT_DIR: undefined, GIT_WORK_TREE: undefined };
    const request = { argv: ["git", ...CONFIG, ...args], cwd: top, env, stdin, timeoutMs: TIMEOUT_MS };
    // Cancelling would leave half a worktree.
    const { code, stdout, stderr } = await shell.capture(request, { signal: new AbortController().signal });
    if (code !== 0) throw new ToolError(`git ${args[0]} failed: ${summarise(stderr, 600) || `exit code ${code}`}`);
    return stdout;
  };

  async function snapshot(top: string): ReturnType<Git["snapshot"]> {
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
async function dropMarks(run: Git["run"], top: string, index: string): Promise<void> {
  const entries = (await run(top, ["ls-files", "-v", "-z"], { index })).split("\0");
  const marked = entries.filter((entry) => /^[hsS] /.test(entry)).map((entry) => entry.slice(2));
  // What a sparse checkout leaves out is not deleted.
  const stdin = marked.filter((name) => existsSync(join(top, name))).join("\0");
  if (!stdin) return;
  for (const flag of ["--no-assume-unchanged", "--no-skip-worktree"])
    await run(top, ["update-index", flag, "-z", "--stdin"], { index, stdin });
}

export async function namesChanged(git: Git, top: string, from: string, to: string): Promise<string[]> {
  return (await git.run(top, ["diff-tree", "-r", "-z", "--name-only", from, to])).split("\0").filter(Boolean);
}
