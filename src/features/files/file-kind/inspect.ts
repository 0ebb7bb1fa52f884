import { existsSync, lstatSync } from "node:fs";
import { basename, join } from "node:path";
import { decodeText } from "../../../host/files/encoding.js";
import { compileGlob } from "../../../host/files/glob.js";
import { notFound } from "../../../host/files/regular.js";
import { namesUnder } from "../../../host/files/trees.js";
import type { Facts, FileOperation } from "./operation.js";

export async function read(task: FileOperation): Promise<Facts> {
  const { encoding = "text" } = task;
  const bytes = await task.host.files.readBytes(task.path, task.call);
  const content = encoding === "base64" ? bytes.toString("base64") : await decodeText(bytes);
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
