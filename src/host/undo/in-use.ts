// A program that has a database or a log open would go on writing to the file that undo replaced.
import { execFileSync } from "node:child_process";
import { lstatSync, type Stats, statSync } from "node:fs";
import { entriesOf } from "../files/regular.js";
import type { Step } from "./restore.js";
import { lstat } from "./state.js";

/** SQLite's logs, which are of no use without their database, nor it without them. */
const COMPANION = /-(wal|shm|journal)$/;
const DATA = /\.(log|db|sqlite3?)$/i;

export const mainFileOf = (path: string): string => path.replace(COMPANION, "");

/** Of the files that these steps replace or remove, those that a process has open, under their main file's path. */
export function findInUse(steps: Step[]): Set<string> {
  const replaced = steps.filter(({ stats, isDone, repository }) => stats?.isFile() && !isDone && !repository);
  const files = new Map(replaced.map(({ path, stats }) => [path, stats]));
  for (const path of replaced.map((step) => mainFileOf(step.path))) if (!files.has(path)) files.set(path, lstat(path));
  if (files.size === 0) return new Set();
  const open = process.platform === "linux" ? openFiles() : openFilesByLsof();
  const isInUse = ([path, stats]: [string, Stats | undefined]): boolean => {
    const isWritten = stats && open.get(`${stats.dev} ${stats.ino}`);
    return isWritten === true || (isWritten === false && DATA.test(path));
  };
  return new Set([...files].filter(isInUse).map(([path]) => mainFileOf(path)));
}

/** Whether each open file is open for writing, by device and inode. */
type OpenFiles = Map<string, boolean>;

function openFiles(): OpenFiles {
  const open: OpenFiles = new Map();
  for (const { name: pid } of entriesOf("/proc").filter(({ name }) => /^\d+$/.test(name))) {
    for (const { name } of entriesOf(`/proc/${pid}/fd`)) {
      try {
        // The link's own mode says how the file was opened.
        const isWritten = (lstatSync(`/proc/${pid}/fd/${name}`).mode & 0o200) !== 0;
        // Ours are those of busy files.
        if (!isWritten && Number(pid) === process.pid) continue;
        const { dev, ino } = statSync(`/proc/${pid}/fd/${name}`);
        open.set(`${dev} ${ino}`, isWritten || !!open.get(`${dev} ${ino}`));
      } catch {
        // It has just been closed.
      }
    }
  }
  return open;
}

function openFilesByLsof(): OpenFiles {
  const options = { encoding: "latin1", maxBuffer: Infinity, stdio: "pipe" } as const;
  const output = execFileSync(
    "/usr/sbin/lsof",
    ["-nPw", "-F", "faDi", "-d", "0-65535", "-a", "-p", `^${process.pid}`],
    options,
  );
  const open: OpenFiles = new Map();
  for (const [, access, dev, ino] of output.matchAll(/^a(.)\nD(\w+)\ni(\d+)$/gm)) {
    const key = `${Number(dev)} ${ino}`;
    open.set(key, access !== "r" || !!open.get(key));
  }
  return open;
}
