import {
  closeSync,
  constants,
  type Dirent,
  existsSync,
  fstatSync,
  openSync,
  readdirSync,
  readFileSync,
  readSync,
  statSync,
} from "node:fs";
import { basename, dirname, join } from "node:path";
import { attempt, codeOf, didYouMean, formatBytes, ToolError } from "../../core/index.js";
import type { Source } from "./lines.js";

/** The largest file that is loaded whole, and so the largest that can be edited. */
export const MAX_EDIT_BYTES = 32 * 1024 * 1024;
export const SAMPLE_BYTES = 256 * 1024;

/** Opens a regular file, whole if it has at most `wholeUpTo` bytes. A pipe or a device would block, and is refused. */
export function readRegular(path: string, name: string, wholeUpTo: number): Source | undefined {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats) return undefined;
  if (stats.isDirectory()) throw new ToolError(`${name} is a folder. Use list_files to see what is in it.`);
  if (!stats.isFile()) throw notRegular(name);
  const file = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK | constants.O_NOFOLLOW);
  try {
    const { size } = fstatSync(file);
    if (size <= wholeUpTo) {
      const start = readFileSync(file);
      return { path, size: start.length, start };
    }
    const sample = Buffer.alloc(SAMPLE_BYTES);
    return { path, size, start: sample.subarray(0, readSync(file, sample)) };
  } finally {
    closeSync(file);
  }
}

export function notRegular(name: string): ToolError {
  return new ToolError(`${name} is a pipe, socket or device, not a regular file.`);
}

export function notFound(path: string, name: string): ToolError {
  let siblings: string[] = [];
  try {
    siblings = readdirSync(dirname(path));
  } catch (error) {
    if (codeOf(error) === "ENOENT")
      return new ToolError(`${name} does not exist, nor does its folder. Try list_files.`);
  }
  return new ToolError(`${name} does not exist.${didYouMean(basename(path), siblings) || " Try list_files."}`);
}

/** Nothing, for what is not a folder that can be read. */
export function entriesOf(folder: string): Dirent[] {
  return (existsSync(folder) && attempt(() => readdirSync(folder, { withFileTypes: true }))) || [];
}

/** The paths of the entries whose names match, sorted. */
export function entriesMatching(folder: string, pattern: RegExp): string[] {
  return entriesOf(folder)
    .map(({ name }) => name)
    .filter((name) => pattern.test(name))
    .sort()
    .map((name) => join(folder, name));
}

const MAX_DEPTH = 4;

/** The matching entries of a folder and of its subfolders, a few levels down, the nearest first. One that matches is not entered. */
export function filesUnder(folder: string, pattern: RegExp, depth = MAX_DEPTH): string[] {
  const entries = entriesOf(folder).filter(({ name }) => !name.startsWith(".") && name !== "node_modules");
  const inner = entries.filter((entry) => depth > 0 && !entry.isFile() && !pattern.test(entry.name));
  const below = inner.map(({ name }) => join(folder, name)).sort();
  return [
    ...entries
      .filter(({ name }) => pattern.test(name))
      .map(({ name }) => join(folder, name))
      .sort(),
    ...below.flatMap((each) => filesUnder(each, pattern, depth - 1)),
  ];
}

export function readWhole(path: string, name: string): Buffer | undefined {
  const source = readRegular(path, name, MAX_EDIT_BYTES);
  if (source && source.size > MAX_EDIT_BYTES) throw tooLarge(name);
  return source?.start;
}

export function tooLarge(name: string): ToolError {
  return new ToolError(
    `${name} is over the ${formatBytes(MAX_EDIT_BYTES)} that the file tools can write. Use the shell.`,
  );
}
