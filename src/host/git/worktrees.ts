// Second checkouts of the repository around the working folder. No hook runs, and no branch or index changes.
import { existsSync, lstatSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { messageOf, ToolError } from "../../core/index.js";
import type { Swap } from "../files/edit.js";
import type { Host } from "../host.js";
import { locateRepository } from "./locate.js";
import { namesChanged, type Worktree, type WorktreeGit, withGit } from "./worktree-git.js";

const SUBMODULE_MODE = "160000";

/** Starts from the present files, committed or not, except those that git ignores. */
export function createWorktree({ shell, settings: { cwd } }: Host, top: string): Promise<Worktree> {
  return withGit(shell, top, async ({ run, snapshot }) => {
    const origin = locateRepository(cwd)?.top;
    if (!origin)
      throw new ToolError(`An isolated agent needs a git repository, and ${cwd} is not in one. Run git init.`);
    const { tree } = await snapshot(origin);
    // A new repository has no commit yet.
    const head = (await run(origin, ["rev-list", "--ignore-missing", "-1", "HEAD"])).trim();
    const commit = ["commit-tree", "--no-gpg-sign", "-m", "The files as the task found them", tree];
    const base = (await run(origin, head ? [...commit, "-p", head] : commit)).trim();
    // Without the lock, a sandboxed `git gc`, which cannot see the folder, would take the worktree for deleted.
    await run(origin, ["worktree", "add", "--quiet", "--detach", "--lock", top, base]);
    return { origin, top, base };
  });
}

export function changedInWorktree({ shell }: Host, { top, base }: Worktree): Promise<string[]> {
  return withGit(shell, top, async (git) => namesChanged(git, top, base, (await git.snapshot(top)).tree));
}

/** Keeps it, and gives false, if it holds files that no merge takes: they could be the only copy of some work. */
export function removeWorktree({ shell }: Host, { origin, top }: Worktree): Promise<boolean> {
  return withGit(shell, top, async ({ run }) => {
    const ignored = await run(top, ["ls-files", "--others", "--ignored", "--exclude-standard", "--directory"]);
    const submodules = (await run(top, ["ls-files", "--stage", "-z"]))
      .split("\0")
      .filter((entry) => entry.startsWith(SUBMODULE_MODE))
      .map((entry) => join(top, entry.slice(entry.indexOf("\t") + 1)));
    if (ignored || submodules.some((folder) => existsSync(folder) && readdirSync(folder).length > 0)) return false;
    await run(origin, ["worktree", "remove", "--force", "--force", top]);
    return true;
  });
}

/** What would bring its changes into the present files. Throws on a conflict. */
export function planMerge({ shell }: Host, worktree: Worktree): Promise<Swap[]> {
  return withGit(shell, worktree.top, (git) => mergeInScratch(git, worktree));
}

/** A three-way merge that happens in a scratch index, so that no file changes whatever comes of it. */
async function mergeInScratch(git: WorktreeGit, { origin, top, base }: Worktree): Promise<Swap[]> {
  const refuse = (why: string): ToolError => new ToolError(`Nothing was merged: ${why}. The work is kept in ${top}.`);
  const theirs = (await git.snapshot(top)).tree;
  const names = await namesChanged(git, top, base, theirs);
  if (names.length === 0) return [];
  const odd = names.find((name) => !isPlain(join(top, name)) || !isPlain(join(origin, name)));
  if (odd) throw refuse(`${odd} is a link, a folder or a submodule on one side, and only files can be merged`);

  // Read before the snapshot: the write is refused if a file changes from here on.
  const present = new Map(names.map((name) => [name, fileAt(join(origin, name))]));
  const { tree: ours, index } = await git.snapshot(origin);
  const endings = await git.run(origin, ["ls-files", "--eol", "-z"], { index });
  const normalised = new Set([...endings.matchAll(/(?:^|\0)i\/lf +w\/crlf [^\t]*\t([^\0]+)/g)].map(([, name]) => name));
  const patch = join(git.scratch, "patch");
  await git.run(top, ["diff-tree", "--patch", "--binary", "--full-index", `--output=${patch}`, base, theirs]);
  await git
    .run(origin, ["apply", "--cached", "--3way", "--whitespace=nowarn", patch], { index })
    .catch(async (error) => {
      const unmerged = await git.run(origin, ["diff-files", "-z", "--name-only", "--diff-filter=U"], { index });
      const where = unmerged.split("\0").filter(Boolean).join(", ");
      throw refuse(`there is a conflict with later changes ${where ? `to ${where}` : `(${messageOf(error)})`}`);
    });

  const merged = (await git.run(origin, ["write-tree"], { index })).trim();
  const listed = await git.run(origin, ["diff-tree", "-r", "-z", "--name-status", ours, merged]);
  const changes = [...listed.matchAll(/(\w)\0([^\0]+)\0/g)].map(([, status, name = ""]) => ({ status, name }));
  const hidden = changes.find(({ status, name }) => status === "A" && present.get(name));
  if (hidden) throw refuse(`there is a conflict with ${hidden.name}, which exists here and which git ignores`);

  const result = join(git.scratch, "result/");
  const stdin = changes.map(({ status, name }) => (status === "D" ? "" : `${name}\0`)).join("");
  await git.run(origin, ["checkout-index", `--prefix=${result}`, "-z", "--stdin"], { index, stdin });
  return changes.map(({ name }) => {
    const [before, after] = [present.get(name), fileAt(join(result, name))];
    // Git may store a CRLF file with LF, and then check it out so.
    const bytes = after && normalised.has(name) ? withCrlf(after.bytes) : after?.bytes;
    return { path: join(origin, name), before: before?.bytes, after: bytes, mode: modeFor(before, after) };
  });
}

interface File {
  bytes: Buffer;
  mode: number;
}

function withCrlf(bytes: Buffer): Buffer {
  return bytes.includes(0) ? bytes : Buffer.from(bytes.toString("latin1").replace(/\r?\n/g, "\r\n"), "latin1");
}

function isPlain(path: string): boolean {
  return lstatSync(path, { throwIfNoEntry: false })?.isFile() ?? true;
}

function fileAt(path: string): File | undefined {
  const stats = lstatSync(path, { throwIfNoEntry: false });
  return stats && { bytes: readFileSync(path), mode: stats.mode };
}

/** Git knows only whether a file is executable, so the rest of its mode stays. */
function modeFor(before?: File, after?: File): number | undefined {
  if (!before || !after) return (before ?? after)?.mode;
  if ((before.mode & 0o100) === (after.mode & 0o100)) return before.mode;
  return after.mode & 0o100 ? before.mode | ((before.mode & 0o444) >> 2) : before.mode & ~0o111;
}
