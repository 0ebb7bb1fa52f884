import { existsSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { lazy } from "../../../core/lazy.js";
import type { Settings } from "../../../settings/settings.js";
import { entriesOf } from "../../files/folders.js";
import { isWithin, type Paths, realPath } from "../../files/paths.js";
import { CREDENTIALS, PUBLIC_SSH_FILE, PUBLIC_STATE, START_UP } from "../../files/protected.js";
import { SHIMS } from "../../git/trailer-shim.js";
import { type Area, arrange } from "./areas.js";
import { packageCaches } from "./caches.js";
import { findCovered } from "./covered.js";
import { ensureFolder, under } from "./disk.js";
import { gitData, gitGuarded } from "./repository.js";
import { controlSockets } from "./sockets.js";

/** What a confined command may touch, on any system. */
export interface Policy {
  /** Resolved once, so that no command can widen them with a link or a `.git` file. */
  writable: string[];
  /** As the disk is now. A language server runs in `read-only` too, and may then write only caches. */
  areas(isReadOnly?: boolean): Area[];
}

export function createPolicy(settings: Settings, paths: Paths): Policy {
  const { workspace, userHome } = settings;
  const [state, ssh] = [realPath(settings.home), realPath(join(userHome, ".ssh"))];
  const caches = packageCaches(settings);
  const extra = [...workspace.flatMap(gitData), ...caches, ...settings.sandbox.writable];
  const writable = [...new Set([...paths.writableRoots(), ...extra.map((path) => paths.resolve(path))])];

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

  return { writable, areas };
}

function existing(paths: string[]): string[] {
  return paths.filter((path) => existsSync(path));
}
