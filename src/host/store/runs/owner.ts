// An owner's id says which process it is, so that others on its machine need not wait for its lease to end.

import { createHash, randomUUID } from "node:crypto";
import { readlinkSync } from "node:fs";
import { hostname } from "node:os";
import { lazy } from "../../../core/index.js";
import { isAlive, readProcFile } from "../../processes/tree.js";

/** Two containers may share a name, and neither sees the other's processes. */
const machine = lazy(() => {
  const linux = process.platform === "linux";
  const view = linux ? [readProcFile("sys", "kernel/random/boot_id"), readlinkSync("/proc/self/ns/pid")] : [];
  return createHash("sha1")
    .update([hostname(), ...view].join())
    .digest("hex")
    .slice(0, 12);
});

/** Tells a process from a later one with its id. It is empty where the system does not say. */
function birthOf(pid: number): string {
  const stat = readProcFile(pid, "stat");
  const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
  return fields[0] === "Z" ? "ended" : (fields[19] ?? "");
}

export function newOwner(): string {
  return [machine(), process.pid, birthOf(process.pid), randomUUID()].join(":");
}

/** Only a yes is certain. */
export function hasDied(owner: string): boolean {
  const [where, pid, birth] = owner.split(":");
  if (where !== machine()) return false;
  return !isAlive(Number(pid)) || ![birth, ""].includes(birthOf(Number(pid)));
}
