import { existsSync, lstatSync, mkdirSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import picomatch from "picomatch";
import { attempt, type CommandGrant, lazy } from "../../../core/index.js";
import type { Settings } from "../../../settings/settings.js";
import { isWithin, type Paths, realPath } from "../../files/paths.js";
import {
  CREDENTIALS,
  GIT_LOGINS,
  LOGINS,
  PROJECT_FILES,
  PUBLIC_SSH_FILE,
  PUBLIC_STATE,
  START_UP,
} from "../../files/protected.js";
import { entriesOf } from "../../files/regular.js";
import { locateRepository } from "../../git/locate.js";
import { SHIMS } from "../../git/trailer.js";
import { type Area, arrange } from "./areas.js";
import { cacheRoot } from "./caches.js";
import { gitData, under, writableFolders } from "./places.js";
import { controlSockets, openSockets, serviceSockets } from "./sockets.js";

/** What a confined command may touch, on any system. */
export interface SandboxPolicy {
  /** As the disk is now. */
  areas(leeway: Leeway): Area[];
  /** The protected paths that a command could create. */
  absent(): string[];
}

export interface Leeway extends Pick<CommandGrant, "hasLogins" | "changesSettings"> {
  /** Only caches and the temp folder may be written: in `plan`, and by a language server in `read-only`. */
  isReadOnly?: boolean;
  /** The user's own command keeps their logins and this machine's services, though not their keys. */
  isDirect?: boolean;
}

export function createPolicy(settings: Settings, paths: Paths, uncopied = new Set<string>()): SandboxPolicy {
  const { workspace, userHome, env } = settings;
  const [state, ssh] = [realPath(settings.home), realPath(join(userHome, ".ssh"))];
  // Resolved once, so that no command can widen them with a link or a `.git` file.
  const writable = writableFolders(settings);
  const isWritable = (path: string): boolean => writable.some((root) => isWithin(root, path));
  const [credentials, startUp] = [under(userHome, CREDENTIALS), under(userHome, START_UP)];
  const [publicState, control] = [under(state, PUBLIC_STATE), controlSockets(settings)];
  const agent = env.SSH_AUTH_SOCK ? [realPath(env.SSH_AUTH_SOCK)] : [];
  const projectFiles = workspace.flatMap((root) => under(root, PROJECT_FILES));
  const creatable = new Map<string, string[]>();
  for (const path of [...projectFiles, ...startUp.filter(isWritable)])
    creatable.set(dirname(path), [...(creatable.get(dirname(path)) ?? []), basename(path)]);

  /** Only what exists can be an area. */
  const makeFolders = lazy(() => {
    // Where a command could make the state itself, and put settings there, it must exist first.
    if (isWritable(state)) mkdirSync(state, { recursive: true, mode: 0o700 });
    ensureFolder(cacheRoot(settings), 0o700);
    return true;
  });

  function publicFiles(): string[] {
    const sshFiles = entriesOf(ssh).flatMap(({ name }) => (PUBLIC_SSH_FILE.test(name) ? name : []));
    const files = existing([...under(ssh, sshFiles), ...publicState]);
    return [...files.filter((path) => !paths.isClosed(realPath(path))), ...existing([join(state, SHIMS)])];
  }

  function closed({ hasLogins, isDirect }: Leeway): string[] {
    const services = isDirect || settings.sandbox.network === true ? [] : serviceSockets(settings);
    const opened = [
      ...(isDirect ? under(userHome, LOGINS) : []),
      ...(hasLogins ? under(userHome, [".ssh", ...GIT_LOGINS]) : []),
      ...(isDirect || hasLogins ? agent : []),
      ...openSockets(settings),
    ];
    const sockets = existing([...agent, ...services]).map(realPath);
    return [...[...credentials, ...sockets].filter((path) => !opened.includes(path)), ...control];
  }

  function areas(leeway: Leeway): Area[] {
    makeFolders();
    const settingsFiles = leeway.changesSettings
      ? []
      : [...workspace.map((root) => join(root, ".handloom")), ...projectFiles];
    const secrets = [state, ...findCovered(paths.closedPatterns(), workspace, paths)];
    const frozen = leeway.isReadOnly
      ? [...workspace, ...workspace.flatMap(gitData)]
      : findCovered(paths.frozenPatterns(), workspace, paths);
    // Git must be able to check these out, and the file tools may write them too.
    const prompts = workspace
      .flatMap((root) => under(join(root, ".handloom"), ["skills", "agents"]))
      .filter((path) => ![...secrets, ...frozen].some((folder) => isWithin(folder, path)));
    return arrange({
      // A link was not there when the path was resolved.
      writable: existing([...writable, ...prompts]).filter((path) => realPath(path) === path),
      guarded: existing([...settingsFiles, ...workspace.flatMap(gitGuarded), ...frozen, ...startUp, ...uncopied]).map(
        realPath,
      ),
      shown: publicFiles(),
      hidden: existing([...secrets, ...closed(leeway)]).map(realPath),
    });
  }

  return { areas, absent: () => [...creatable].flatMap(([folder, names]) => absentIn(folder, names)) };
}

function absentIn(folder: string, names: string[]): string[] {
  const stats = attempt(() => lstatSync(folder, { throwIfNoEntry: false }));
  if (!stats) return under(folder, names);
  // A `.handloom` that exists is read-only, so whatever appears in it is the user's.
  if (stats.isDirectory() && basename(folder) === ".handloom") return [];
  return under(stats.isSymbolicLink() ? realPath(folder) : folder, names).filter((path) => !existsSync(path));
}

function existing(paths: string[]): string[] {
  return paths.filter((path) => existsSync(path));
}

/** A folder that Handloom cannot make, a command cannot make either. */
function ensureFolder(path: string, mode?: number): void {
  attempt(() => mkdirSync(path, { recursive: true, mode }));
}

/** The files and folders that rules' patterns cover. A bare name is looked for in the workspace only. */
function findCovered(patterns: string[], workspace: string[], paths: Paths): string[] {
  const bases = patterns.flatMap((pattern) => {
    const isBareName = !/\/./.test(pattern);
    const base = isBareName ? "" : picomatch.scan(pattern, { unescape: true }).base;
    return workspace.map((root) => paths.resolve(base, root));
  });
  const isCovered = (path: string): boolean => patterns.some((pattern) => paths.matches(pattern, path));
  const found: string[] = [];

  function visit(path: string, isFolder: boolean): void {
    if (isCovered(path)) found.push(path);
    else if (isFolder) {
      // Rules judge resolved paths, so a link counts only through its target.
      const entries = entriesOf(path).filter((entry) => !entry.isSymbolicLink() && entry.name !== ".git");
      for (const entry of entries) visit(join(path, entry.name), entry.isDirectory());
    }
  }

  for (const base of new Set(bases)) if (existsSync(base)) visit(base, true);
  return found;
}

/** The hooks of a repository and its submodules, and the files that tell git where to find them. */
function gitGuarded(folder: string): string[] {
  const repository = locateRepository(folder);
  if (!repository) return [];
  const { top, gitDir } = repository;
  const pointers = gitDir === join(top, ".git") ? [] : [join(top, ".git"), join(gitDir, "commondir")];
  return [...pointers, ...gitData(folder).flatMap(hooksUnder)];
}

function hooksUnder(folder: string): string[] {
  if (!existsSync(join(folder, "HEAD"))) {
    return entriesOf(folder).flatMap((entry) => (entry.isDirectory() ? hooksUnder(join(folder, entry.name)) : []));
  }
  // Only a folder that exists can be guarded, and `git init` makes this one too.
  ensureFolder(join(folder, "hooks"));
  return [join(folder, "hooks"), ...hooksUnder(join(folder, "modules"))];
}
