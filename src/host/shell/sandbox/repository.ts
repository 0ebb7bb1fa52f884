import { existsSync } from "node:fs";
import { join } from "node:path";
import { entriesOf } from "../../files/folders.js";
import { locateRepository } from "../../git/locate.js";
import { ensureFolder } from "./disk.js";

/** The git data of a working folder, which lies outside it for a subfolder or a linked worktree. */
export function gitData(folder: string): string[] {
  const repository = locateRepository(folder);
  // A `.git` file can name any folder at all.
  const isReal =
    repository && ["HEAD", "objects", "refs"].every((name) => existsSync(join(repository.commonDir, name)));
  return isReal ? [repository.commonDir] : [];
}

/** The hooks of a repository and its submodules, and the files that tell git where to find them. */
export function gitGuarded(folder: string): string[] {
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
