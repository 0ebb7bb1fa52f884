import { mkdir, mkdtemp, readdir, readFile, rename, rm, symlink, writeFile } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import type { Settings } from "../../settings/settings.js";
import { writeAtomically } from "../files/atomic.js";
import { createPaths } from "../files/paths.js";
import { GIT_HOOKS } from "../files/protected.js";
import type { Shell } from "../shell/types.js";
import { gitIn } from "./git.js";
import { locateRepository } from "./locate.js";
import {
  bytesOf,
  entryAt,
  type GitFileChange,
  type GitSurvey,
  isWorktreeData,
  type PathEntry,
  survey,
} from "./survey.js";

type GitHost = { settings: Settings; shell: Shell };

/** The little that it takes, since a job's guard has neither settings nor a shell. */
export interface Mender {
  home: string;
  workspace: string[];
  show(path: string): string;
  git(args: string[]): Promise<string>;
}

export function menderOf({ settings, shell }: GitHost): Mender {
  const git = gitIn(shell, { cwd: "/", grant: { isUnconfined: true }, env: { GIT_DIR: undefined } });
  return { home: settings.home, workspace: settings.workspace, show: createPaths(settings).show, git };
}

const NONE: PathEntry = { kind: "none" };
const WORKTREE_POINTER: PathEntry = { kind: "file", bytes: Buffer.from("../..\n") };

/** Takes back what would make git run a program, and names each key or file. */
export async function putBack(before: GitSurvey, mender: Mender): Promise<string[]> {
  const { workspace, show } = mender;
  const named: string[] = [];
  // Pointers first, since they decide which configs and hooks there are.
  for (const [path, old] of before.pointers) if (await restorePointer(path, old)) named.push(show(path));
  for (const path of survey(workspace).pointers.keys()) {
    if (before.pointers.has(path) || basename(path) !== "commondir") continue;
    if (await restorePointer(path, isWorktreeData(path) ? WORKTREE_POINTER : NONE)) named.push(show(path));
  }
  const after = survey(workspace);
  for (const [path, bytes] of after.configs) {
    const old = before.configs.get(path) ?? Buffer.alloc(0);
    if (!old.equals(bytes)) named.push(...((await restoreConfig(path, old, bytes, mender)) ?? [show(path)]));
  }
  for (const [path, entry] of after.hookFolders) {
    if (!isDeepStrictEqual(entry, before.hookFolders.get(path)))
      named.push(...(await disableHooks(path, entry)).map(show));
  }
  return named;
}

/** The same for the repositories that lie deeper in the workspace, of which only undo's checkpoints learn. */
export async function putBackNested(changes: GitFileChange[], host: GitHost): Promise<string[]> {
  const mender = menderOf(host);
  const { show } = mender;
  const named: string[] = [];
  for (const { path, before } of changes) {
    if (!GIT_HOOKS.test(path)) {
      const now = bytesOf(path);
      const keys = now ? await restoreConfig(path, before?.bytes ?? Buffer.alloc(0), now, mender) : [];
      named.push(...(keys?.map((key) => `${key} in ${show(path)}`) ?? [show(path)]));
      continue;
    }
    await disableHook(path);
    if (before) await writeAtomically(path, before.bytes, before.mode);
    named.push(show(path));
  }
  return named;
}

async function restorePointer(path: string, old: PathEntry): Promise<boolean> {
  const now = entryAt(path);
  if (now.kind === "none" || now.kind === "folder" || isDeepStrictEqual(now, old)) return false;
  const target = locateRepository(dirname(path))?.gitDir;
  await rm(path);
  if (old.kind === "file") await writeAtomically(path, old.bytes);
  else if (old.kind === "link") await symlink(old.target, path);
  else if (old.kind === "folder" && target && isDeepStrictEqual(entryAt(target), old)) await rename(target, path);
  return true;
}

/** Hooks are renamed, so that nothing is lost. A link in place of the folder is removed, never followed. */
async function disableHooks(folder: string, { kind }: PathEntry): Promise<string[]> {
  if (kind === "link") await rm(folder);
  if (kind !== "folder") return kind === "link" ? [folder] : [];
  const hooks = (await readdir(folder)).filter((name) => !name.includes(".")).map((name) => join(folder, name));
  for (const hook of hooks) await disableHook(hook);
  return hooks;
}

async function disableHook(hook: string): Promise<void> {
  await rm(`${hook}.disabled`, { recursive: true, force: true });
  await rename(hook, `${hook}.disabled`);
}

/** Gives the keys that it put back; or nothing, when git could not read the file and all of it was put back. */
async function restoreConfig(path: string, old: Buffer, now: Buffer, mender: Mender): Promise<string[] | undefined> {
  const mended = await mendConfig(old, now, mender).catch(() => undefined);
  if (mended?.keys.length === 0) return [];
  // The file may have become a link to one of the user's, which must not be written.
  if (entryAt(path).kind === "link") await rm(path);
  await writeAtomically(path, mended?.bytes ?? old);
  return mended?.keys;
}

/** Git itself reads and edits a private copy, so no spelling means one thing here and another to git. */
async function mendConfig(old: Buffer, now: Buffer, { home, git }: Mender): Promise<{ keys: string[]; bytes: Buffer }> {
  await mkdir(home, { recursive: true, mode: 0o700 });
  const folder = await mkdtemp(join(home, "git-config-"));
  const copy = join(folder, "config");
  const config = (...args: string[]): Promise<string> => git(["config", "--file", copy, ...args]);
  const list = async (bytes: Buffer): Promise<Map<string, string[]>> => {
    await writeFile(copy, bytes);
    return parseList(await config("--list", "--null"));
  };
  try {
    const was = await list(old).catch(() => parseList(""));
    const keys = [...(await list(now))]
      .filter(([key, values]) => values.some((value) => runsProgram(key, value) && !was.get(key)?.includes(value)))
      .map(([key]) => key);
    for (const key of keys) {
      await config("--unset-all", "--", key);
      for (const value of was.get(key) ?? []) await config("--add", "--", key, value);
    }
    return { keys, bytes: await readFile(copy) };
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

function parseList(output: string): Map<string, string[]> {
  const entries = new Map<string, string[]>();
  for (const entry of output.split("\0").filter(Boolean)) {
    const [key = "", ...lines] = entry.split("\n");
    entries.set(key, [...(entries.get(key) ?? []), lines.length > 0 ? lines.join("\n") : "true"]);
  }
  return entries;
}

/** Keys whose value is a program, or says where git finds programs or more settings. `*` is any text. */
const PROGRAM_KEYS = `
  core.fsmonitor core.hookspath core.sshcommand core.gitproxy core.askpass core.pager core.editor
  core.alternaterefscommand sequence.editor pager.* interactive.difffilter include.path includeif.*.path
  init.templatedir hook.*.command filter.*.clean filter.*.smudge filter.*.process diff.external diff.*.command
  diff.*.textconv merge.*.driver difftool.*.cmd difftool.*.path mergetool.*.cmd mergetool.*.path guitool.*.cmd
  browser.*.cmd browser.*.path man.*.cmd man.*.path instaweb.httpd instaweb.modulepath
  credential.helper credential.*.helper gpg.program gpg.*.program gpg.ssh.defaultkeycommand remote.*.uploadpack
  remote.*.receivepack remote.*.vcs uploadpack.packobjectshook gc.recentobjectshook trailer.*.cmd trailer.*.command
  tar.*.command imap.tunnel sendemail.*cmd sendemail.*smtpserver protocol.allow protocol.ext.allow
  lfs.customtransfer.*.path lfs.extension.*.clean lfs.extension.*.smudge`;

const PROGRAM_KEY = new RegExp(
  `^(${PROGRAM_KEYS.trim().replaceAll(".", "\\.").replaceAll("*", ".*").replace(/\s+/g, "|")})$`,
  "is",
);
const SWITCH = /^(true|false|yes|no|on|off|never|0|1)$/i;

/** A shell alias, or one that passes git options or commands which run a program. */
const RUNNING_ALIAS = /^[\s"']*[!-]|--exec|\s-[xO]|-pack\b|^\s*(bisect|submodule|config|filter-branch|\w+tool)\b/;

/** Whether this line of a repository's config would make git run a program of the writer's choice. */
export function runsProgram(key: string, value: string): boolean {
  if (/^(core\.fsmonitor$|pager\.|protocol\.)/.test(key) && SWITCH.test(value)) return false;
  if (key.startsWith("alias.")) return RUNNING_ALIAS.test(value);
  if (/^submodule\..*\.update$/s.test(key)) return value.startsWith("!");
  if (key.startsWith("url.ext::") || (/(url|remote|pushdefault)$/.test(key) && value.startsWith("ext::"))) return true;
  return PROGRAM_KEY.test(key);
}
