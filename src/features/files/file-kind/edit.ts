import { existsSync } from "node:fs";
import { ToolError } from "../../../core/errors.js";
import { editsFromPatch } from "../../../host/files/patch/apply.js";
import { copyTree, makeFolder, moveTree, removeTree, setMode } from "../../../host/files/trees.js";
import type { Edit } from "../../../host/files/writer.js";
import type { Facts, FileOperation } from "./operation.js";

export async function write(task: FileOperation): Promise<Facts> {
  const content = contentOf(task);
  return { written: !task.dryRun, size: Buffer.byteLength(content), ...(await change(task, () => content)) };
}

export async function append(task: FileOperation): Promise<Facts> {
  const content = contentOf(task);
  const facts = await change(task, (text = "") => text + content);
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
async function change(task: FileOperation, how: Edit["change"]): Promise<Facts> {
  const { host, call, path, mode } = task;
  const edits = [{ path, change: how, blind: true }];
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
