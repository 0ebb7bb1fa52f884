import { lstatSync, readFileSync, readlinkSync, type Stats, statSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { attempt } from "../../core/index.js";
import { entriesOf } from "../files/regular.js";
import { locateRepository } from "./locate.js";

/** What stands at a path. A folder's `identity` tells it from another that took its name. */
export type PathEntry =
  | { kind: "file"; bytes: Buffer }
  | { kind: "link"; target: string }
  | { kind: "folder"; identity: string }
  | { kind: "none" };

/** Everything in the workspace's repositories that decides which programs git runs, by path. */
export interface GitSurvey {
  configs: Map<string, Buffer>;
  /** `.git` entries and `commondir` files, which say where the config and hooks are. */
  pointers: Map<string, PathEntry>;
  hookFolders: Map<string, PathEntry>;
}

/** A hook or a config that a call has written. */
export interface GitFileChange {
  path: string;
  /** Absent if there was no such file. */
  before?: { bytes: Buffer; mode: number };
}

const PROGRAM_FILE = /\/\.git\/(modules\/.+\/)?(hooks(\/[^/.]+)?|config(\.worktree)?)$/i;

/** Whether git reads this path to learn which programs to run. */
export const namesPrograms = (path: string): boolean => PROGRAM_FILE.test(path);

const MAX_MODULE_DEPTH = 12;

export function survey(workspace: string[]): GitSurvey {
  const found: GitSurvey = { configs: new Map(), pointers: new Map(), hookFolders: new Map() };
  const addPointer = (path: string): void => void found.pointers.set(path, entryAt(path));

  function addConfig(path: string): void {
    const bytes = bytesOf(path);
    if (bytes) found.configs.set(path, bytes);
  }

  /** The `.git` file of a linked worktree or submodule, which its git data names. */
  function addCheckout(path: string): void {
    const entry = entryAt(path);
    if (entry.kind === "file" && basename(path) === ".git") found.pointers.set(path, entry);
  }

  function addGitDir(folder: string, depth: number): void {
    const worktrees = foldersIn(join(folder, "worktrees"));
    addConfig(join(folder, "config"));
    found.hookFolders.set(join(folder, "hooks"), entryAt(join(folder, "hooks")));
    for (const each of [folder, ...worktrees]) {
      addConfig(join(each, "config.worktree"));
      addPointer(join(each, "commondir"));
    }
    for (const each of worktrees) addCheckout(resolve(each, String(bytesOf(join(each, "gitdir")) ?? "").trimEnd()));
    const checkout = /^\tworktree = (.+)$/m.exec(String(found.configs.get(join(folder, "config"))))?.[1];
    if (checkout) addCheckout(resolve(folder, checkout, ".git"));
    addModules(join(folder, "modules"), depth + 1);
  }

  /** A submodule's name may hold slashes, so its git data can lie at any depth. */
  function addModules(parent: string, depth: number): void {
    for (const folder of depth > MAX_MODULE_DEPTH ? [] : foldersIn(parent)) {
      if (entryAt(join(folder, "HEAD")).kind === "none") addModules(folder, depth + 1);
      else addGitDir(folder, depth);
    }
  }

  for (const root of workspace) {
    const repository = locateRepository(root);
    for (const folder of new Set([root, repository?.top ?? root])) addPointer(join(folder, ".git"));
    // A `.git` folder that is not yet a repository can become one in a later call.
    for (const folder of new Set([repository?.commonDir, join(root, ".git")])) {
      if (folder && entryAt(folder).kind === "folder") addGitDir(folder, 0);
    }
  }
  return found;
}

export function entryAt(path: string): PathEntry {
  const stats = look(lstatSync, path);
  if (stats?.isDirectory()) return { kind: "folder", identity: `${stats.dev}:${stats.ino}:${stats.birthtimeMs}` };
  if (stats?.isSymbolicLink()) return { kind: "link", target: readlinkSync(path) };
  const bytes = stats && bytesOf(path);
  return bytes ? { kind: "file", bytes } : { kind: "none" };
}

/** Whether a `commondir` file belongs to a linked worktree, which needs one. */
export const isWorktreeData = (path: string): boolean => basename(dirname(dirname(path))) === "worktrees";

export function bytesOf(path: string): Buffer | undefined {
  return look(statSync, path)?.isFile() ? attempt(() => readFileSync(path)) : undefined;
}

function foldersIn(parent: string): string[] {
  const entries = look(lstatSync, parent)?.isDirectory() ? entriesOf(parent) : [];
  return entries.filter((entry) => entry.isDirectory()).map(({ name }) => join(parent, name));
}

function look(stat: typeof statSync, path: string): Stats | undefined {
  return attempt(() => stat(path, { throwIfNoEntry: false }));
}
