import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { ToolError } from "../../core/errors.js";
import type { Swap } from "../files/writer.js";
import type { Host } from "../host.js";
import { locateRepository } from "./locate.js";
import { namesChanged, type Worktree, type WorktreeGit, withGit } from "./worktree-git.js";
import { planMerge } from "./worktree-merge.js";

const SUBMODULE_MODE = "160000";

/** Second checkouts of the repository around the working folder. No hook runs, and no branch or index changes. */
export interface Worktrees {
  /** Starts from the present files, committed or not, except those that git ignores. */
  create(top: string): Promise<Worktree>;
  changedFiles(worktree: Worktree): Promise<string[]>;
  /** What would bring its changes into the present files. Throws on a conflict. */
  planMerge(worktree: Worktree): Promise<Swap[]>;
  /** Keeps it, and gives false, if it holds files that no merge takes: they could be the only copy of some work. */
  remove(worktree: Worktree): Promise<boolean>;
}

export function createWorktrees({ settings, shell }: Pick<Host, "settings" | "shell">): Worktrees {
  return {
    create: (top) => withGit(shell, top, (git) => create(git, settings.cwd, top)),
    changedFiles: ({ top, base }) =>
      withGit(shell, top, async (git) => namesChanged(git, top, base, (await git.snapshot(top)).tree)),
    planMerge: (worktree) => withGit(shell, worktree.top, (git) => planMerge(git, worktree)),
    remove: (worktree) => withGit(shell, worktree.top, (git) => remove(git, worktree)),
  };
}

async function create({ run, snapshot }: WorktreeGit, cwd: string, top: string): Promise<Worktree> {
  const origin = locateRepository(cwd)?.top;
  if (!origin) throw new ToolError(`An isolated agent needs a git repository, and ${cwd} is not in one. Run git init.`);
  const { tree } = await snapshot(origin);
  // A new repository has no commit yet.
  const head = (await run(origin, ["rev-list", "--ignore-missing", "-1", "HEAD"])).trim();
  const commit = ["commit-tree", "--no-gpg-sign", "-m", "The files as the task found them", tree];
  const base = (await run(origin, head ? [...commit, "-p", head] : commit)).trim();
  // Without the lock, a sandboxed `git gc`, which cannot see the folder, would take the worktree for deleted.
  await run(origin, ["worktree", "add", "--quiet", "--detach", "--lock", top, base]);
  return { origin, top, base };
}

async function remove({ run }: WorktreeGit, { origin, top }: Worktree): Promise<boolean> {
  const ignored = await run(top, ["ls-files", "--others", "--ignored", "--exclude-standard", "--directory"]);
  const submodules = (await run(top, ["ls-files", "--stage", "-z"]))
    .split("\0")
    .filter((entry) => entry.startsWith(SUBMODULE_MODE))
    .map((entry) => join(top, entry.slice(entry.indexOf("\t") + 1)));
  if (ignored || submodules.some((folder) => existsSync(folder) && readdirSync(folder).length > 0)) return false;
  await run(origin, ["worktree", "remove", "--force", "--force", top]);
  return true;
}
