import { existsSync, readFileSync, statSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { attempt } from "../../core/index.js";
import { realPath, targetOf } from "../files/paths.js";
import { readRegular } from "../files/regular.js";

export interface Repository {
  /** The top of the working tree. */
  top: string;
  /** This working tree's own git data: HEAD and the index. */
  gitDir: string;
  /** What all working trees share: objects, refs, config and hooks. */
  commonDir: string;
}

/** Finds the repository around a resolved folder without starting git. `$GIT_DIR` is not consulted. */
export function locateRepository(folder: string): Repository | undefined {
  const gitDir = followPointer(join(folder, ".git"), "gitdir: ") ?? join(folder, ".git");
  if (!existsSync(join(gitDir, "HEAD"))) {
    return dirname(folder) === folder ? undefined : locateRepository(dirname(folder));
  }
  const [own, common] = [realPath(gitDir), followPointer(join(gitDir, "commondir"), "")];
  return { top: folder, gitDir: own, commonDir: common ? realPath(common) : own };
}

/** Worktrees and submodules name their git data in a one-line file. */
function followPointer(file: string, prefix: string): string | undefined {
  const line = targetOf(file)?.isFile() ? attempt(() => readFileSync(file, "utf8").trimEnd()) : undefined;
  return line?.startsWith(prefix) ? resolve(dirname(file), line.slice(prefix.length)) : undefined;
}

const ORIGIN_URL = /^\s*\[remote "origin"\][^[]*?^\s*url\s*=\s*"?([^\s"]+)/im;
/** `https://user@host:port/path`, or `user@host:path`. */
const REMOTES = [/^[\w+]+:\/\/(?:[^/]*@)?([^/:]+)(?::\d+)?\/+(.+)/, /^(?:[^/]*@)?([^/:]+):(?!\/\/)\/?(.+)/];

/** Where a repository was cloned from, as `host/path`: the same over SSH and HTTPS, and free of credentials. */
export function originOf({ commonDir }: Repository): string | undefined {
  const file = join(commonDir, "config");
  if (!statSync(file, { throwIfNoEntry: false })?.isFile()) return undefined;
  const url = ORIGIN_URL.exec(readFileSync(file, "utf8"))?.[1] ?? "";
  const [, host, path] = REMOTES.map((form) => form.exec(url)).find(Boolean) ?? [];
  return path && `${host}/${path.replace(/(\.git)?\/*$/, "")}`.toLowerCase();
}

/** The branch that is checked out, or else the start of the commit's id. */
export function headName({ gitDir }: Repository): string | undefined {
  const head = readRegular(join(gitDir, "HEAD"), "HEAD", 1000)?.start.toString() ?? "";
  // A repository that keeps its refs in a table has only a placeholder here.
  return /^ref: refs\/heads\/(?!\.invalid)(.+)/.exec(head)?.[1] ?? /^[\da-f]{7}/.exec(head)?.[0];
}
