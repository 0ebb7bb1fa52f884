// A repository's objects never change, so undo can keep them as hard links, which cost no room while git has them too.
import { execFile } from "node:child_process";
import {
  constants,
  copyFileSync,
  existsSync,
  linkSync,
  mkdirSync,
  readdirSync,
  renameSync,
  rmSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { copyFile } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { promisify } from "node:util";
import { codeOf, lazy } from "../../../core/index.js";
import { draftBeside } from "../../files/atomic.js";
import { blocksAt, type Contents, hashOf } from "../contents.js";
import { CLOCK_TICK_MS, type UndoScope } from "../coverage.js";
import { type EntryReader, fits } from "../entry.js";
import { raw } from "../names.js";
import { ABSENT, type FileState, lstat, OBJECT, type SavedFile, TOO_LARGE, UNREADABLE, unsaved } from "../state.js";

const OBJECT_FOLDER = /^\/objects\/([0-9a-f]{2}|pack)$/;
const OBJECT_NAME = /^([0-9a-f]{38,62}|(pack|loose)-\w+\.(pack|idx|rev|bitmap|promisor|mtimes))$/;

export function isGitData(folder: string, has: (name: string) => boolean): boolean {
  return basename(folder) === ".git" || (has("HEAD") && has("objects") && has("refs"));
}

export function isObjectAt(repository: string, path: string): boolean {
  return OBJECT_FOLDER.test(dirname(path).slice(repository.length)) && OBJECT_NAME.test(basename(path));
}

export const vaultsIn = (home: string): string => join(home, "undo", "git");

/** It mirrors the folder `objects`. */
export function vaultOf(home: string, repository: string): string {
  return join(vaultsIn(home), hashOf(Buffer.from(raw(repository))).slice(0, 16));
}

/** Where the vault has the object at this path. */
export function keptAt(home: string, repository: string, path: string): string {
  return vaultOf(home, repository) + path.slice(`${repository}/objects`.length);
}

/** The names of a vault's files, such as `pack/pack-1a.idx`. */
export function objectsIn(vault: string): string[] {
  const names = existsSync(vault) ? readdirSync(vault, { recursive: true, encoding: "utf8" }) : [];
  return names.filter((name) => OBJECT_NAME.test(basename(name)));
}

/** Undefined for what is no object. With `isListed`, the name alone is taken for it. */
type KeepObject = (name: string, known: FileState, isListed: boolean) => FileState | Promise<FileState> | undefined;

/** For a folder of objects, what puts each in the vault and gives its state. */
export function objectKeeper(reader: EntryReader, repository: string, folder: string): KeepObject | undefined {
  if (!OBJECT_FOLDER.test(folder.slice(repository.length))) return undefined;
  const { home } = reader.scope.settings;
  const kept = keptAt(home, repository, folder);
  const isEmpty = lazy(() => {
    makeBareRepositories(home);
    return mkdirSync(kept, { recursive: true, mode: 0o700 }) !== undefined;
  });

  async function copy(path: string, to: string): Promise<FileState> {
    const stats = lstat(path);
    if (!stats?.isFile()) return ABSENT;
    if (!fits(reader, stats.size)) return tryLink(path, to) ? OBJECT : unsaved(stats, TOO_LARGE);
    return copyWhole(path, to, stats.size).then(
      () => ({ kind: "object", size: stats.size }),
      (error) => {
        if (codeOf(error) !== "ENOENT" && codeOf(error) !== "EACCES") throw error;
        return codeOf(error) === "ENOENT" ? ABSENT : unsaved(stats, UNREADABLE);
      },
    );
  }

  return (name, known, isListed) => {
    // An undo may have mended a damaged one since.
    if (known.kind === "object" && isListed && !known.isDamaged) return known;
    if (!OBJECT_NAME.test(name)) return undefined;
    const [path, to] = [`${folder}/${name}`, `${kept}/${name}`];
    const stats = isListed ? undefined : lstat(path);
    if (!isListed && !stats?.isFile()) return undefined;
    if (known.kind === "object") {
      if (stats && stats.ino === lstat(to)?.ino && !isLinkSafe(path) && fits(reader, stats.size)) return copy(path, to);
      const isDamaged = !isAsKept(path, to) || undefined;
      return isDamaged === known.isDamaged ? known : { ...known, isDamaged };
    }
    if (!isEmpty() && existsSync(to)) return OBJECT;
    return isLinkSafe(path) && tryLink(path, to) ? OBJECT : copy(path, to);
  };
}

/** Whether an object has the bytes that the vault does. They are compared only if it has been touched since. */
export function isAsKept(path: string, kept: string): boolean {
  const [own, copy] = [lstat(path), lstat(kept)];
  if (!own?.isFile() || own.size !== copy?.size) return false;
  if (own.ino === copy.ino || own.mtimeMs < copy.mtimeMs) return true;
  const theirs = blocksAt(kept, copy.size);
  try {
    for (const block of blocksAt(path, own.size)) if (!block.equals(theirs.next().value)) return false;
  } finally {
    theirs.return(undefined);
  }
  // Git touches an object to keep it from a `gc`, and that need not cost a second reading.
  utimesSync(kept, copy.atime, new Date(Date.now() - CLOCK_TICK_MS));
  return true;
}

/** Whoever can write into an object writes into its link too. Git makes them read-only, which does not stop root. */
export function isLinkSafe(path: string): boolean {
  return process.getuid?.() !== 0 && ((lstat(path)?.mode ?? 0) & 0o222) === 0;
}

/** A link cannot be made to another disk, nor as a rule to another user's file. */
export function tryLink(from: string, to: string): boolean {
  try {
    linkSync(raw(from), raw(to));
    return true;
  } catch (error) {
    return codeOf(error) === "EEXIST";
  }
}

/** From here on a copy goes to the thread pool. A smaller one is several times faster without. */
const SLOW_COPY_BYTES = 1e6;
const CLONE = constants.COPYFILE_FICLONE | constants.COPYFILE_EXCL;

export async function copyWhole(from: string, to: string, size = Infinity): Promise<void> {
  const draft = raw(draftBeside(to));
  try {
    if (size < SLOW_COPY_BYTES) copyFileSync(raw(from), draft, CLONE);
    else await copyFile(raw(from), draft, CLONE);
    renameSync(draft, raw(to));
  } catch (error) {
    rmSync(draft, { force: true });
    throw error;
  }
}

/** Git runs on one of these empty repositories, since the workspace's own settings could name a program. */
function makeBareRepositories(home: string): void {
  for (const format of ["sha1", "sha256"]) {
    const folder = join(vaultsIn(home), format);
    if (existsSync(join(folder, "HEAD"))) continue;
    mkdirSync(join(folder, "refs"), { recursive: true, mode: 0o700 });
    const config = `[core]\nrepositoryformatversion = 1\nbare = true\n[extensions]\nobjectformat = ${format}\n`;
    writeFileSync(join(folder, "config"), config);
    writeFileSync(join(folder, "HEAD"), "ref: refs/heads/none\n");
  }
}

/** Runs git over these folders of objects. Each line of `input` names one. */
export async function runGit(
  { settings, git }: UndoScope,
  { objects, input }: { objects: string[]; input: string },
  ...args: string[]
): Promise<Buffer> {
  makeBareRepositories(settings.home);
  const [own, ...others] = objects.filter((folder) => existsSync(folder));
  const env = {
    GIT_DIR: join(vaultsIn(settings.home), /^\^?\w{64}/.test(input) ? "sha256" : "sha1"),
    GIT_OBJECT_DIRECTORY: own,
    GIT_ALTERNATE_OBJECT_DIRECTORIES: others.map((folder) => JSON.stringify(folder)).join(":"),
    GIT_CONFIG_NOSYSTEM: "1",
  };
  const options = { env, cwd: dirname(env.GIT_DIR), encoding: "buffer", maxBuffer: Infinity } as const;
  const running = promisify(execFile)(git() ?? "git", args, options);
  running.child.stdin?.on("error", () => {}).end(input);
  return (await running).stdout;
}

const FETCH_BYTES = 16e6;

/** Brings the blobs of files that were never copied into the archive. One that cannot be found stays missing. */
export async function fetchBlobs(
  scope: UndoScope,
  contents: Contents,
  repositories: string[],
  files: SavedFile[],
): Promise<void> {
  const objects = repositories.flatMap((each) => [vaultOf(scope.settings.home, each), join(each, "objects")]);
  const batches: SavedFile[][] = [];
  let bytes = Infinity;
  for (const file of new Map(files.map((each) => [each.hash, each])).values()) {
    bytes += file.size;
    if (bytes > FETCH_BYTES) {
      batches.push([]);
      bytes = file.size;
    }
    batches.at(-1)?.push(file);
  }
  const blobSizes = new Map<string, number>();
  for (const batch of batches) {
    const input = batch.map(({ hash }) => `${hash}\n`).join("");
    const output = await runGit(scope, { objects, input }, "cat-file", "--buffer", "--batch=%(objectsize)").catch(
      (error) => Buffer.from(error.stdout ?? ""),
    );
    for (let at = 0; at < output.length; ) {
      const start = output.indexOf("\n", at) + 1 || output.length;
      const size = Number(output.toString("latin1", at, start));
      if (size >= 0) blobSizes.set(contents.save(output.subarray(start, start + size)), size);
      at = size >= 0 ? start + size + 1 : start;
    }
  }
  // Git took the CRs out of such a file, under a setting that has gone since.
  for (const file of files.filter(({ hash, size }) => (blobSizes.get(hash) ?? size) < size)) {
    const blob = Buffer.concat([...contents.blocksOf(file.hash)]).toString("latin1");
    const bytes = Buffer.from(blob.replaceAll("\n", "\r\n"), "latin1");
    if (bytes.length === file.size) file.hash = contents.save(bytes);
  }
}
