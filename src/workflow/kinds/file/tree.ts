// The operations that take folders too. The gate judges every path below one, and undo records every file.
import { existsSync, lstatSync } from "node:fs";
import { cp, mkdir as makeFolder, rm } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { ToolError } from "../../../core/errors.js";
import { isWithin } from "../../../host/files/paths.js";
import { notFound } from "../../../host/files/regular.js";
import { namesUnder } from "../../files.js";
import type { Facts, Task } from "./task.js";

export async function mkdir({ host, call, path, mode, dryRun }: Task): Promise<Facts> {
  const folder = host.paths.resolve(path);
  await call.authorize({ writes: [folder] });
  if (!dryRun) await makeFolder(folder, { recursive: true, mode });
  return { created: !dryRun };
}

export async function remove(task: Task): Promise<Facts> {
  const removal = await planRemoval(task.path, task);
  if (!removal) return { deleted: false, reason: "not_found" };
  await removal();
  return { deleted: !task.dryRun };
}

export async function copy(task: Task): Promise<Facts> {
  const { host, call, source } = task;
  const from = await host.files.locate(source, call);
  if (!existsSync(from)) throw notFound(from, source);
  const to = host.paths.resolve(task.path);
  const names = treeOf(from);
  await call.authorize({ reads: names.map((name) => join(from, name)) });
  await call.authorize({ writes: names.map((name) => join(to, name)) });
  const files = names.filter((name) => !isFolder(join(from, name))).map((name) => join(to, name));
  await carryOut(files, task, () => cp(from, to, { recursive: true, verbatimSymlinks: true }));
  return { source, copied: !task.dryRun };
}

/** A copy and a removal, which works across disks. The gate passes both before either starts. */
export async function move(task: Task): Promise<Facts> {
  const removal = await planRemoval(task.source, task);
  await copy(task);
  await removal?.();
  return { source: task.source, moved: !task.dryRun };
}

/** Undefined if nothing is there. A link is removed itself, and its target stays. */
async function planRemoval(name: string, task: Task): Promise<(() => Promise<void>) | undefined> {
  const { paths, settings } = task.host;
  const root = join(paths.resolve(dirname(name)), basename(name));
  const stats = lstatSync(root, { throwIfNoEntry: false });
  if (!stats) return undefined;
  if ([...settings.workspace, settings.userHome].some((folder) => isWithin(root, folder)))
    throw new ToolError(`${name} holds the workspace or the home folder. Name something inside it.`);
  const all = treeOf(root).map((inner) => join(root, inner));
  await task.call.authorize({ writes: stats.isSymbolicLink() ? [root, dirname(root)] : all });
  const files = all.filter((path) => !isFolder(path));
  return () => carryOut(files, task, () => rm(root, { recursive: true }));
}

async function carryOut(files: string[], { host, call, dryRun }: Task, work: () => Promise<void>): Promise<void> {
  call.signal.throwIfAborted();
  if (!dryRun) await (await host.journal()).track(call.turn, files, work);
}

function isFolder(path: string): boolean {
  return lstatSync(path).isDirectory();
}

/** A path itself, as "", and all below it. */
function treeOf(root: string): string[] {
  return ["", ...(isFolder(root) ? namesUnder(root, Number.POSITIVE_INFINITY) : [])];
}
