// Every process of a command inherits a variable whose name is that command's mark. Finding processes by it
// reaches those that left their session, works from another Handloom, and cannot hit a recycled process id.
import { execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { attempt, codeOf } from "../../core/index.js";

const MARK = /HANDLOOM_RUN_[0-9a-f]{16}/g;
const GRACE_MS = 1000;

interface Process {
  pid: number;
  parent: number;
  group: number;
  marks: string[];
}

export function newMark(): string {
  return `HANDLOOM_RUN_${randomBytes(8).toString("hex")}`;
}

/** The marks of all commands that still have a process. */
export function liveMarks(): Set<string> {
  return new Set(listProcesses().flatMap(({ marks }) => marks));
}

/** Tells whether a command still has a process. On Linux it looks at the others only once those it knows have ended. */
export function watchMark(mark: string): () => boolean {
  let known: Process[] = [];
  return () => {
    if (known.some(({ pid }) => readProcFile(pid, "environ").includes(mark))) return true;
    known = listProcesses().filter(({ marks }) => marks.includes(mark));
    return known.length > 0;
  };
}

export function childrenOf(pid: number): number[] {
  return listProcesses().flatMap((child) => (child.parent === pid ? child.pid : []));
}

/** Sends TERM to every process of a command, and KILL to those that are left after a second. */
export async function endTree(mark: string): Promise<void> {
  const deadline = Date.now() + GRACE_MS;
  let tree = treeOf(mark, []);
  signalAll(tree, "SIGTERM");
  while (tree.length > 0 && Date.now() < deadline + GRACE_MS) {
    await sleep(20);
    tree = treeOf(mark, tree);
    if (Date.now() >= deadline) signalAll(tree, "SIGKILL");
  }
}

/** A process that cleared its environment is found by its parent or its group, or because it was just seen. */
function treeOf(mark: string, seen: number[]): number[] {
  const all = listProcesses();
  const tree = new Set(
    all.filter(({ pid, marks }) => marks.includes(mark) || seen.includes(pid)).map(({ pid }) => pid),
  );
  // A set's loop also visits what is added during it.
  for (const member of tree) {
    for (const { pid, parent, group } of all) if (parent === member || group === member) tree.add(pid);
  }
  return [...tree];
}

function signalAll(pids: number[], signal: NodeJS.Signals): void {
  // One may have just ended, or be another user's.
  for (const pid of pids) attempt(() => process.kill(pid, signal));
}

function listProcesses(): Process[] {
  return process.platform === "linux" ? readProc() : readPs();
}

/** Empty for a process that has ended, or is another user's. */
export function readProcFile(pid: number | string, name: string): string {
  return attempt(() => readFileSync(`/proc/${pid}/${name}`, "latin1")) ?? "";
}

function readProc(): Process[] {
  const pids = readdirSync("/proc").filter((name) => /^\d+$/.test(name));
  return pids.flatMap((pid) => {
    const stat = readProcFile(pid, "stat");
    const [state, parent, group] = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
    // Zombies have ended, and the kernel's own threads are in group 0.
    if (!state || state === "Z" || group === "0") return [];
    const marks = readProcFile(pid, "environ").match(MARK) ?? [];
    return { pid: Number(pid), parent: Number(parent), group: Number(group), marks };
  });
}

function readPs(): Process[] {
  const args = ["-xEww", "-o", "pid=,ppid=,pgid=,state=,command="];
  const lines = execFileSync("/bin/ps", args, { encoding: "latin1", maxBuffer: Infinity }).split("\n");
  return lines.flatMap((line) => {
    const [, pid, parent, group] = /^\s*(\d+)\s+(\d+)\s+(\d+)\s+[^Z\s]/.exec(line) ?? [];
    return pid ? { pid: Number(pid), parent: Number(parent), group: Number(group), marks: line.match(MARK) ?? [] } : [];
  });
}

/** Whether some process has this id. Ids are reused, so only a no is certain. */
export function isAlive(pid: number): boolean {
  try {
    return pid > 0 && process.kill(pid, 0);
  } catch (error) {
    return codeOf(error) === "EPERM";
  }
}

export function markedProcesses(): Pick<Process, "pid" | "marks">[] {
  return listProcesses().filter(({ marks }) => marks.length > 0);
}
