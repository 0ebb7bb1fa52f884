import { existsSync } from "node:fs";
import { chmod } from "node:fs/promises";
import { applyPatch } from "diff";
import { ToolError } from "../../../core/errors.js";
import type { Edit } from "../../../host/files/files.js";
import type { Facts, Task } from "./task.js";
import { copy } from "./tree.js";

export async function write(task: Task): Promise<Facts> {
  const content = contentOf(task);
  return { written: !task.dryRun, size: Buffer.byteLength(content), ...(await change(task, () => content)) };
}

export async function append(task: Task): Promise<Facts> {
  const content = contentOf(task);
  const facts = await change(task, (text = "") => text + content);
  return { appended: !task.dryRun, size: Buffer.byteLength(content), ...facts };
}

export async function patch(task: Task): Promise<Facts> {
  const facts = await change(task, (text) => {
    if (text === undefined) throw new ToolError(`${task.path} does not exist. Write it before you patch it.`);
    if (!/^@@ /m.test(task.patch)) throw new ToolError("The patch has no hunk. Give a unified diff.");
    const patched = applyPatch(text, task.patch);
    if (patched === false) throw new ToolError(`The patch does not fit ${task.path}. Make it from the present text.`);
    return patched;
  });
  return { patched: !task.dryRun, ...facts };
}

function contentOf({ content, appendNewline }: Task): string {
  return appendNewline && !content.endsWith("\n") ? `${content}\n` : content;
}

/** Through the file service, as a file tool's edit goes, except that no model has to have read the file. */
async function change(task: Task, how: Edit["change"]): Promise<Facts> {
  const { host, call, path, mode } = task;
  const edits = [{ path, change: how, blind: true }];
  if (task.dryRun) {
    await host.files.locate(path, call);
    await host.files.preview(edits);
    return {};
  }
  const resolved = host.paths.resolve(path);
  const backupPath = task.backup && existsSync(resolved) ? `${path}.bak` : undefined;
  if (backupPath) await copy({ ...task, source: resolved, path: backupPath });
  await host.files.write(edits, call);
  if (mode) await (await host.journal()).track(call.turn, [resolved], () => chmod(resolved, mode));
  return backupPath ? { backup: true, backupPath } : {};
}
