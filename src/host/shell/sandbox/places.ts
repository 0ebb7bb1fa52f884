import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Settings } from "../../../settings/settings.js";
import { createPaths } from "../../files/paths.js";
import { locateRepository } from "../../git/locate.js";
import { cacheRoot } from "./caches.js";

/** The git data of a working folder, which lies outside it for a subfolder or a linked worktree. */
export function gitData(folder: string): string[] {
  const repository = locateRepository(folder);
  // A `.git` file can name any folder at all.
  const isReal =
    repository && ["HEAD", "objects", "refs"].every((name) => existsSync(join(repository.commonDir, name)));
  return isReal ? [repository.commonDir] : [];
}

/** All that a confined command, and so a model, can write without asking. */
export function writableFolders(settings: Settings): string[] {
  const paths = createPaths(settings);
  const extra = [
    ...settings.workspace.flatMap(gitData),
    cacheRoot(settings),
    ...macCache(settings),
    ...settings.sandbox.writable,
  ];
  return [...new Set([...paths.writableRoots(), ...extra.map((path) => paths.resolve(path))])];
}

export function under(folder: string, names: string[]): string[] {
  return names.map((name) => join(folder, name));
}

/** `DARWIN_USER_CACHE_DIR`, which the system's own frameworks write. It lies beside the user's temp folder. */
function macCache({ env }: Settings): string[] {
  const [, base] = /^((?:\/private)?\/var\/folders\/.+)\/T\/?$/.exec(env.TMPDIR ?? "") ?? [];
  return base ? [join(base, "C")] : [];
}
