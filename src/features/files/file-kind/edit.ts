import { existsSync, lstatSync } from "node:fs";
import { basename, join } from "node:path";
import { type Call, info, ToolError } from "../../../core/index.js";
import type { Edit } from "../../../host/files/edit.js";
import { decodeText } from "../../../host/files/encoding.js";
import { compileGlob } from "../../../host/files/glob.js";
import { editsFromPatch } from "../../../host/files/patch/apply.js";
import { notFound } from "../../../host/files/regular.js";
import { copyTree, makeFolder, moveTree, namesUnder, removeTree, setMode } from "../../../host/files/trees.js";
import type { Host } from "../../../host/host.js";

export async function write(task: FileOperation): Promise<Facts> {
  const content = contentOf(task);
  return { written: !task.dryRun, size: Buffer.byteLength(content), ...(await change(task, () => content)) };
}

export async function append(task: FileOperation): Promise<Facts> {
  const content = contentOf(task);
  const facts = await change(task, (text = "") => text + content, "end");
  return { appended: !task.dryRun, size: Buffer.byteLength(content), ...facts };
}

export async function patch(task: FileOperation): Promise<Facts> {
  const [edit, other] = editsFromPatch(task.patch, task.path);
  if (!edit || other || edit.moveTo) throw new ToolError(`The patch must change ${task.path} alone, and not move it.`);
  const facts = await change(task, edit.change);
  return { patched: !task.dryRun, ...facts };
}

export async function mkdir(task: FileOperation): Promise<Facts> {
  await makeFolder(task.path, task.mode, task);
  return { created: !task.dryRun };
}

export async function remove(task: FileOperation): Promise<Facts> {
  return (await removeTree(task.path, task)) ? { deleted: !task.dryRun } : { deleted: false, reason: "not_found" };
}

export async function copy(task: FileOperation): Promise<Facts> {
  await copyTree(task.source, task.path, task);
  return { source: task.source, copied: !task.dryRun };
}

export async function move(task: FileOperation): Promise<Facts> {
  await moveTree(task.source, task.path, task);
  return { source: task.source, moved: !task.dryRun };
}

function contentOf({ content, appendNewline }: FileOperation): string {
  return appendNewline && !content.endsWith("\n") ? `${content}\n` : content;
}

/** Through the file service, as a file tool's edit goes, except that no model has to have read the file. */
async function change(task: FileOperation, how: Edit["change"], span?: Edit["span"]): Promise<Facts> {
  const { host, call, path, mode } = task;
  const edits = [{ path, change: how, blind: true, span }];
  if (task.dryRun) {
    await host.files.locate(path, call);
    await host.files.preview(edits);
    return {};
  }
  const resolved = host.paths.resolve(path);
  const backupPath = task.backup && existsSync(resolved) ? `${path}.bak` : undefined;
  if (backupPath) await copyTree(resolved, backupPath, task);
  await host.files.write(edits, call);
  if (mode) await setMode(resolved, mode, task);
  return backupPath ? { backup: true, backupPath } : {};
}

export async function read(task: FileOperation): Promise<Facts> {
  const { encoding = "text" } = task;
  const bytes = await task.host.files.readBytes(task.path, task.call);
  const onGuess = (notice: string): void => task.call.emit(info(`${task.path}: ${notice}`));
  const content = encoding === "base64" ? bytes.toString("base64") : await decodeText(bytes, { onGuess });
  return { exists: true, content, encoding, size: bytes.length, lines: content.split(/\r?\n/) };
}

export async function exists({ host, call, path }: FileOperation): Promise<Facts> {
  const resolved = await host.files.locate(path, call);
  return existsSync(resolved) ? { exists: true, ...describe(resolved, path) } : { success: false, exists: false };
}

export async function list({ host, call, path, pattern, recursive }: FileOperation): Promise<Facts> {
  const root = await host.files.locate(path, call);
  if (!existsSync(root)) throw notFound(root, path);
  const isWanted = compileGlob(pattern || "*", { dot: true, basename: !pattern.includes("/") });
  const names = lstatSync(root).isDirectory() ? namesUnder(root, recursive ? Number.POSITIVE_INFINITY : 1) : [""];
  const entries = names
    .filter((name) => !name || (isWanted(name) && !host.paths.isClosed(join(root, name))))
    .map((name) => describe(join(root, name), join(path, name)));
  return { entries, count: entries.length };
}

function describe(resolved: string, path: string): Facts {
  const stats = lstatSync(resolved);
  const rights = [..."rwxrwxrwx"].map((letter, at) => (stats.mode & (0o400 >> at) ? letter : "-"));
  const isDir = stats.isDirectory();
  const mode = `${isDir ? "d" : "-"}${rights.join("")}`;
  return { name: basename(resolved), path, isDir, size: stats.size, mode, modTime: stats.mtime.toISOString() };
}

/** A file resource's fields with their blocks filled in. An absent text is "". */
export interface FileOperation {
  host: Host;
  call: Call;
  path: string;
  source: string;
  content: string;
  patch: string;
  pattern: string;
  encoding?: "text" | "base64";
  recursive?: boolean;
  backup?: boolean;
  dryRun?: boolean;
  /** In octal. */
  mode?: string;
  appendNewline?: boolean;
}

/** What an operation adds to the resource's output. */
export type Facts = Record<string, unknown>;
