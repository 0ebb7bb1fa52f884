import { existsSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import picomatch from "picomatch";
import { lazy } from "../../../core/index.js";
import type { Settings } from "../../../settings/settings.js";
import type { Paths } from "../../files/paths.js";
import { CREDENTIALS, isWithin, PUBLIC_SSH_FILE, PUBLIC_STATE, realPath, START_UP } from "../../files/paths.js";
import { entriesOf } from "../../files/regular.js";
import { locateRepository } from "../../git/locate.js";
import { SHIMS } from "../../git/trailer.js";
import { type Area, arrange } from "./areas.js";
import { controlSockets, gitData, packageCaches, under, writableFolders } from "./places.js";

/** What a confined command may touch, on any system. */
export interface SandboxPolicy {
  /** As the disk is now. A language server runs in `read-only` too, and may then write only caches. */
  areas(isReadOnly?: boolean): Area[];
}

export function createPolicy(settings: Settings, paths: Paths): SandboxPolicy {
  const { workspace, userHome } = settings;
  const [state, ssh] = [realPath(settings.home), realPath(join(userHome, ".ssh"))];
  const caches = packageCaches(settings);
  // Resolved once, so that no command can widen them with a link or a `.git` file.
  const writable = writableFolders(settings);
  const [credentials, startUp] = [under(userHome, CREDENTIALS), under(userHome, START_UP)];
  const [publicState, sockets] = [under(state, PUBLIC_STATE), controlSockets(settings)];

  /** Only what exists can be an area, and a confined command could not make a cache in a read-only folder. */
  const makeFolders = lazy(() => {
    // Where a command could make the state itself, and put settings there, it must exist first.
    if (writable.some((root) => isWithin(root, state))) mkdirSync(state, { recursive: true, mode: 0o700 });
    else ensureFolder(state, 0o700);
    return caches.map((cache) => ensureFolder(cache));
  });

  function publicFiles(): string[] {
    const sshFiles = entriesOf(ssh).flatMap(({ name }) => (PUBLIC_SSH_FILE.test(name) ? name : []));
    const files = existing([...under(ssh, sshFiles), ...publicState]);
    return [...files.filter((path) => !paths.isClosed(realPath(path))), ...existing([join(state, SHIMS)])];
  }

  function areas(isReadOnly = false): Area[] {
    makeFolders();
    const project = workspace.flatMap((root) => [join(root, ".handloom"), ...gitGuarded(root)]);
    const secrets = [state, ...credentials, ...findCovered(paths.closedPatterns(), workspace, paths)];
    const frozen = isReadOnly
      ? [...workspace, ...workspace.flatMap(gitData)]
      : findCovered(paths.frozenPatterns(), workspace, paths);
    // Git must be able to check these out, and the file tools may write them too.
    const prompts = workspace
      .flatMap((root) => under(join(root, ".handloom"), ["skills", "agents"]))
      .filter((path) => ![...secrets, ...frozen].some((folder) => isWithin(folder, path)));
    return arrange({
      // A link was not there when the path was resolved.
      writable: existing([...writable, ...prompts]).filter((path) => realPath(path) === path),
      guarded: existing([...project, ...frozen, ...startUp]).map(realPath),
      shown: publicFiles(),
      hidden: existing([...secrets, ...sockets]).map(realPath),
    });
  }

  return { areas };
}

function existing(paths: string[]): string[] {
  return paths.filter((path) => existsSync(path));
}

function ensureFolder(path: string, mode?: number): void {
  try {
    mkdirSync(path, { recursive: true, mode });
  } catch {
    // A folder that Handloom cannot make, a command cannot make either.
  }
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
