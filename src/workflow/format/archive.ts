import { createHash } from "node:crypto";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname, isAbsolute, join } from "node:path";
import { gunzipSync } from "node:zlib";
import { Parser, type ReadEntry } from "tar";
import { codeOf, formatBytes } from "../../core/index.js";

const MAX_BYTES = 100_000_000;
const MAX_FILES = 10_000;
const TOO_LARGE = `it holds more than ${formatBytes(MAX_BYTES)} or ${MAX_FILES} files`;

interface Member {
  path: string;
  mode: number;
  chunks: Buffer[];
}

/** Unpacks a gzipped tar under the home folder, once for each content, and returns where it is. */
export function unpack(archive: string, home: string): string {
  const stats = statSync(archive);
  if (!stats.isFile()) throw new Error("it is not a plain file");
  if (stats.size > MAX_BYTES) throw new Error(TOO_LARGE);
  const bytes = readFileSync(archive);
  const folder = join(home, "archives", "v1", createHash("sha256").update(bytes).digest("hex").slice(0, 32));
  if (existsSync(folder)) return folder;

  const members = readMembers(inflate(bytes));
  mkdirSync(dirname(folder), { recursive: true });
  const draft = mkdtempSync(`${folder}-`);
  try {
    for (const { path, mode, chunks } of members) {
      mkdirSync(dirname(join(draft, path)), { recursive: true });
      writeFileSync(join(draft, path), Buffer.concat(chunks), { mode });
    }
    renameSync(draft, folder);
  } catch (error) {
    // Another process may have unpacked the same archive meanwhile.
    if (!existsSync(folder)) throw error;
  } finally {
    rmSync(draft, { recursive: true, force: true });
  }
  return folder;
}

function inflate(bytes: Buffer): Buffer {
  try {
    return gunzipSync(bytes, { maxOutputLength: MAX_BYTES });
  } catch (error) {
    throw new Error(codeOf(error) === "ERR_BUFFER_TOO_LARGE" ? TOO_LARGE : "it is not a whole gzipped tar");
  }
}

/** Checks every entry before anything is written. With no links among them, no path can lead outside. */
function readMembers(tar: Buffer): Member[] {
  const members: Member[] = [];
  let size = 0;
  function onReadEntry(entry: ReadEntry): void {
    const { path, type, mode = 0 } = entry;
    if (isAbsolute(path) || path.split("/").includes("..")) throw new Error(`${path} leads outside its folder`);
    if (type !== "File" && type !== "Directory") throw new Error(`${path} is a link or a device`);
    size += entry.size;
    if (size > MAX_BYTES || members.length >= MAX_FILES) throw new Error(TOO_LARGE);
    const chunks: Buffer[] = [];
    entry.on("data", (chunk) => chunks.push(chunk));
    if (type === "File") members.push({ path, mode: mode & 0o100 ? 0o755 : 0o644, chunks });
  }
  new Parser({ strict: true, onReadEntry }).end(tar);
  return members;
}
