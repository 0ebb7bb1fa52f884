// Changes that take folders too. The gate judges every path below one, and undo records them.

import { existsSync, lstatSync, readdirSync } from "node:fs";
import { cp, mkdir, rm } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { type Call, ToolError } from "../../core/index.js";
import type { Host } from "../host.js";
import { consentOf } from "../undo/consent.js";
import { changeMode, isFileOrFolder } from "./modes.js";
import { isWithin } from "./paths.js";
import { notFound, notRegular } from "./regular.js";

export interface TreeChange {
  host: Host;
  call: Call;
  /** Everything is checked, and nothing is changed. */
  dryRun?: boolean;
}

export async function makeFolder(path: string, mode: string | undefined, change: TreeChange): Promise<void> {
  const folder = change.host.paths.resolve(path);
  await change.call.authorize({ writes: [folder] });
  await carryOut([folder], change, () => mkdir(folder, { recursive: true, mode }));
}

export async function setMode(path: string, mode: string, change: TreeChange): Promise<void> {
  const file = change.host.paths.resolve(path);
  await change.call.authorize({ writes: [file] });
  refuseSpecial([file], change);
  await carryOut([file], change, async () => {
    if (!changeMode(file, mode)) throw notRegular(path);
  });
}

/** False if nothing was there. */
export async function removeTree(path: string, change: TreeChange): Promise<boolean> {
  const removal = await planRemoval(path, change);
  await removal?.();
  return removal !== undefined;
}

export async function copyTree(source: string, path: string, change: TreeChange): Promise<void> {
  const { host, call } = change;
  const from = await host.files.locate(source, call);
  if (!existsSync(from)) throw notFound(from, source);
  const to = host.paths.resolve(path);
  const names = treeOf(from);
  await call.authorize({ reads: names.map((name) => join(from, name)) });
  const writes = names.map((name) => join(to, name));
  await call.authorize({ writes });
  refuseSpecial(writes, change);
  await carryOut(writes, change, () => cp(from, to, { recursive: true, verbatimSymlinks: true }));
}

/** A copy and a removal, which works across disks. The gate passes both before either starts. */
export async function moveTree(source: string, path: string, change: TreeChange): Promise<void> {
  const removal = await planRemoval(source, change);
  await copyTree(source, path, change);
  await removal?.();
}

/** Undefined if nothing is there. A link is removed itself, and its target stays. */
async function planRemoval(name: string, change: TreeChange): Promise<(() => Promise<void>) | undefined> {
  const { paths, settings } = change.host;
  const root = join(paths.resolve(dirname(name)), basename(name));
  const stats = lstatSync(root, { throwIfNoEntry: false });
  if (!stats) return undefined;
  if ([...settings.workspace, settings.userHome].some((folder) => isWithin(root, folder)))
    throw new ToolError(`${name} holds the workspace or the home folder. Name something inside it.`);
  const all = treeOf(root).map((inner) => join(root, inner));
  await change.call.authorize({ writes: stats.isSymbolicLink() ? [root, dirname(root)] : all });
  return () => carryOut(all, change, () => rm(root, { recursive: true }));
}

async function carryOut(
  files: string[],
  { host, call, dryRun }: TreeChange,
  work: () => Promise<unknown>,
): Promise<void> {
  call.signal.throwIfAborted();
  if (!dryRun) await (await host.undo()).track(call.turn, files, work, { consent: consentOf(host, call) });
}

/** Undo could not put back a pipe or a device, and other programs depend on it. */
function refuseSpecial(paths: string[], { host }: TreeChange): void {
  for (const path of paths.filter((each) => existsSync(each))) {
    const stats = lstatSync(path);
    if (!isFileOrFolder(stats) && !stats.isSymbolicLink()) throw notRegular(host.paths.show(path));
  }
}

function isFolder(path: string): boolean {
  return lstatSync(path).isDirectory();
}

/** A path itself, as "", and all below it. */
function treeOf(root: string): string[] {
  return ["", ...(isFolder(root) ? namesUnder(root, Number.POSITIVE_INFINITY) : [])];
}

const MAX_ENTRIES_WALKED = 100_000;

/** The files and folders below a folder, in name order. Links are not followed. */
export function namesUnder(root: string, depth: number): string[] {
  const names: string[] = [];
  function walk(folder: string, levels: number): void {
    for (const entry of readdirSync(join(root, folder), { withFileTypes: true })) {
      const name = join(folder, entry.name);
      if (names.push(name) > MAX_ENTRIES_WALKED)
        throw new ToolError(`${root} holds over ${MAX_ENTRIES_WALKED} entries. Name a smaller folder.`);
      if (entry.isDirectory() && levels > 1) walk(name, levels - 1);
    }
  }
  walk("", depth);
  return names.sort();
}
