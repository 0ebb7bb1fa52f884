import { accessSync, constants, existsSync, statfsSync } from "node:fs";
import { dirname } from "node:path";
import { codeOf } from "../core/index.js";

/** With less than this, the next small write may be the one that fails. */
const MIN_FREE_BYTES = 256 * 1024;

/**
 * Why a folder in Handloom's home cannot take new files, and what to do about it. SQLite and the shell report such
 * a cause vaguely or not at all. The folder need not exist yet.
 */
export function findDiskFault(folder: string): string | undefined {
  if (!existsSync(folder)) return findDiskFault(dirname(folder));
  const otherwise = "or point HANDLOOM_HOME at another folder.";
  try {
    accessSync(folder, constants.W_OK);
    const { bavail, bsize, blocks, ffree, files } = statfsSync(folder);
    // A disk that keeps no count of its blocks or files gives zero for the total too.
    const isFull = (blocks > 0 && bavail * bsize < MIN_FREE_BYTES) || (files > 0 && ffree === 0);
    return isFull ? `The disk that holds ${folder} is full. Free some space, ${otherwise}` : undefined;
  } catch (error) {
    const isReadOnly = codeOf(error) === "EROFS" || codeOf(error) === "EACCES";
    return isReadOnly ? `${folder} is read-only. Make it writable, ${otherwise}` : undefined;
  }
}
