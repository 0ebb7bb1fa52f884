// A file that is as git last saw it needs no copy, and need not even be read: the index names its blob.
import { basename, join, relative } from "node:path";
import { attempt, lazy } from "../../../core/index.js";
import { isWithin, realPath } from "../../files/paths.js";
import { locateRepository, type Repository } from "../../git/locate.js";
import { blocksAt } from "../contents.js";
import type { UndoScope } from "../coverage.js";
import type { BlobOf } from "../entry.js";
import { raw } from "../names.js";
import { lstat, readPlainFile, textAt } from "../state.js";
import { FIELD, type GitIndex, isPlainEntry, nameAt, parseIndex } from "./index-file.js";
import { runGit } from "./vault.js";

export interface Tracked {
  /** Whether git tracks anything in this folder. */
  holds(folder: string): boolean;
  blobs(): Promise<BlobOf | undefined>;
}

/** A larger blob could not be read back in little memory. */
const MAX_BLOB_BYTES = 50e6;
const SEARCHED_BYTES = 256 * 1024;

/** Nothing is read until it is asked for. */
export function trackedIn(folder: string, roots: string[], scope: UndoScope): Tracked | undefined {
  const repository = locateRepository(folder);
  if (!repository) return undefined;
  const file = join(repository.gitDir, "index");
  const loaded = lazy(() => load(file));
  const mentions = new Map<string, boolean>();
  return {
    holds(path) {
      const name = `${basename(path)}/`;
      if (!mentions.has(name)) mentions.set(name, !!loaded.made || (attempt(() => mayMention(file, name)) ?? true));
      if (!mentions.get(name)) return false;
      const { index } = loaded();
      const prefix = Buffer.from(raw(`${relative(repository.top, path)}/`)).toString("latin1");
      return !!index && firstNameFrom(index, prefix).startsWith(prefix);
    },
    blobs: lazy(async () => {
      const { commonDir } = repository;
      // The vault gets only the objects that a scan comes by.
      const isKept = roots.some((root) => isWithin(root, commonDir)) && !textAt(`${commonDir}/objects/info/alternates`);
      const { index, writtenAt } = loaded();
      if (!isKept || index?.hashBytes !== 20 || !scope.git()) return undefined;
      const offsets = await exactEntries(index, repository, scope).catch(() => []);
      return lookUp(index, offsets, writtenAt);
    }),
  };
}

/** Spares a large index from being held in memory only to learn that git tracks no `node_modules`. */
function mayMention(indexFile: string, name: string): boolean {
  const wanted = Buffer.from(raw(name));
  let last: Buffer | undefined;
  for (const block of blocksAt(indexFile, SEARCHED_BYTES)) {
    // From version 4 on, a name is stored without the start that it shares with the one before.
    if (!last && block.readUInt32BE(4) >= 4) return true;
    if (block.includes(wanted) || (last && Buffer.concat([last, block.subarray(0, wanted.length)]).includes(wanted)))
      return true;
    last = Buffer.from(block.subarray(-wanted.length));
  }
  return false;
}

function load(path: string): { index?: GitIndex; writtenAt: number } {
  try {
    // The time comes first: if git writes in between, an older one only trusts less.
    return { writtenAt: lstat(path)?.mtimeMs ?? 0, index: parseIndex(readPlainFile(path)) };
  } catch {
    return { writtenAt: 0 };
  }
}

function firstNameFrom(index: GitIndex, name: string): string {
  let [low, high] = [0, index.offsets.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (nameAt(index, index.offsets[middle] as number) < name) low = middle + 1;
    else high = middle;
  }
  return low < index.offsets.length ? nameAt(index, index.offsets[low] as number) : "";
}

function lookUp(index: GitIndex, offsets: number[], writtenAt: number): BlobOf {
  const { bytes } = index;
  // An open hash table, which takes a tenth of a Map's memory. No entry starts at 0.
  const byInode = new Uint32Array(offsets.length * 2 + 1);
  function slotOf(ino: number): number {
    let slot = (Math.imul(ino, 0x9e3779b1) >>> 0) % byInode.length;
    while (byInode[slot] && bytes.readInt32BE((byInode[slot] as number) + FIELD.ino) !== ino)
      slot = (slot + 1) % byInode.length;
    return slot;
  }
  for (const at of offsets) if (isPlainEntry(index, at)) byInode[slotOf(bytes.readInt32BE(at + FIELD.ino))] = at;
  return ({ ino, size, ctimeMs }) => {
    const at = byInode[slotOf(ino | 0)];
    // A file that is as new as the index may have changed again within the clock's tick.
    if (!at || ctimeMs >= writtenAt || size > MAX_BLOB_BYTES) return undefined;
    const ctime = bytes.readUInt32BE(at + FIELD.ctime) * 1000 + bytes.readUInt32BE(at + FIELD.ctime + 4) / 1e6;
    const isClean = Math.abs(ctime - ctimeMs) < 0.001 && bytes.readUInt32BE(at + FIELD.size) === size;
    return isClean ? hashAt(index, at) : undefined;
  };
}

function hashAt({ bytes }: GitIndex, at: number): string {
  return bytes.toString("hex", at + FIELD.hash, at + FIELD.hash + 20);
}

/**
 * The entries whose blob has the file's own bytes. Git may have converted a file on its way in. For line endings,
 * `ident` and LFS the size then differs; what any other filter does cannot be known.
 */
async function exactEntries(index: GitIndex, repository: Repository, scope: UndoScope): Promise<number[]> {
  const rules = conversionRules(index, repository, scope);
  if (/\bfilter=(?!lfs\b)|working-tree-encoding/.test(rules)) return [];
  if (!/\b(text|eol|crlf|ident|filter=|autocrlf|attributesfile|include(if)?)\b/i.test(rules)) return index.offsets;
  const input = index.offsets.map((at) => `${hashAt(index, at)}\n`).join("");
  const objects = [join(repository.commonDir, "objects")];
  const output = await runGit(scope, { objects, input }, "cat-file", "--buffer", "--batch-check=%(objectsize)");
  const sizes = output.toString().split("\n");
  return index.offsets.filter((at, line) => sizes[line] === String(index.bytes.readUInt32BE(at + FIELD.size)));
}

/** The text of every file that could ask for a conversion. */
function conversionRules(index: GitIndex, { top, gitDir, commonDir }: Repository, { settings }: UndoScope): string {
  const { env, userHome } = settings;
  const user = join(env.XDG_CONFIG_HOME || join(userHome, ".config"), "git");
  const nested = index.bytes.includes("/.gitattributes\0") ? index.offsets.map((at) => nameAt(index, at)) : [];
  const files = [
    ...nested.flatMap((name) => (basename(name) === ".gitattributes" ? Buffer.from(name, "latin1").toString() : [])),
    ".gitattributes",
  ].map((name) => join(top, name));
  files.push(join(commonDir, "info/attributes"), join(user, "attributes"), "/etc/gitattributes");
  files.push(join(gitDir, "config.worktree"), join(commonDir, "config"), join(user, "config"));
  files.push(env.GIT_CONFIG_GLOBAL || join(userHome, ".gitconfig"), env.GIT_CONFIG_SYSTEM || "/etc/gitconfig");
  return files.map((file) => textAt(realPath(file))).join("\n");
}
