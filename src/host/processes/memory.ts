import { execFile } from "node:child_process";
import { readFile } from "node:fs/promises";
import { promisify } from "node:util";

/** In bytes; 0 is no limit. */
export function memoryLimitOf({ memory_limit }: { memory_limit: string }): number {
  return bytesOf(memory_limit);
}

/** What processes hold together. Shared pages count once, and the program's own code, which can be dropped, not at all. */
export async function memoryUsedBy(pids: number[]): Promise<number> {
  const sizes = process.platform === "linux" ? (await Promise.all(pids.map(readProc))).flat() : await readTop(pids);
  return sizes.reduce((sum, size) => sum + bytesOf(size), 0);
}

async function readProc(pid: number): Promise<string[]> {
  // The shares of a process in Chromium's setuid sandbox are closed to its own user. One that has ended has neither.
  const text = await readFile(`/proc/${pid}/smaps_rollup`, "latin1")
    .catch(() => readFile(`/proc/${pid}/status`, "latin1"))
    .catch(() => "");
  return text.match(/(?<=^(Pss_Anon|Pss_Shmem|SwapPss|RssAnon):\s+)\d+ k/gm) ?? [];
}

async function readTop(pids: number[]): Promise<string[]> {
  const args = ["-l", "1", "-s", "0", "-stats", "mem", ...pids.flatMap((pid) => ["-pid", String(pid)])];
  const { stdout } = await promisify(execFile)("/usr/bin/top", args);
  return stdout.match(/^\d+[KMG](?=[+-]?\s*$)/gm) ?? [];
}

function bytesOf(size: string): number {
  const unit = /[kmg]/.exec(size.toLowerCase())?.[0] ?? "b";
  return Math.round(Number.parseFloat(size) * 1024 ** "bkmg".indexOf(unit));
}
