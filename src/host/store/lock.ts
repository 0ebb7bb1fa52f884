// Locks that processes share. Each is SQLite's lock on an empty file, which the system frees when its holder dies.
import { createHash } from "node:crypto";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { DatabaseSyncInstance } from "@photostructure/sqlite";
import { lazy, messageOf } from "../../core/index.js";
import { findDiskFault } from "../disk.js";

const driver = lazy(() => import("@photostructure/sqlite"));
const MAX_PAUSE_MS = 20;

/**
 * Runs `work` while no one else holds any of these keys of that kind. Keys share 256 files for each kind, so a holder
 * must not ask for a second key of the same kind.
 */
export async function withLocks<T>(
  { home, kind, keys, signal }: { home: string; kind: "file" | "tree" | "login"; keys: string[]; signal: AbortSignal },
  work: () => T | Promise<T>,
): Promise<T> {
  const names = new Set(keys.map((key) => `${kind}-${createHash("sha1").update(key).digest("hex").slice(0, 2)}`));
  const held: (DatabaseSyncInstance | undefined)[] = [];
  try {
    // In one order for all, or two holders could wait for each other.
    for (const name of [...names].sort()) held.push(await acquire(join(home, "locks"), name, signal));
    return await work();
  } finally {
    for (const lock of held) lock?.close();
  }
}

async function acquire(folder: string, name: string, signal: AbortSignal): Promise<DatabaseSyncInstance | undefined> {
  const { DatabaseSync } = await driver();
  for (let tries = 1; ; tries++) {
    signal.throwIfAborted();
    let lock: DatabaseSyncInstance | undefined;
    try {
      mkdirSync(folder, { recursive: true, mode: 0o700 });
      lock = new DatabaseSync(join(folder, name));
      lock.exec("PRAGMA journal_mode = MEMORY; BEGIN IMMEDIATE");
      return lock;
    } catch (error) {
      lock?.close();
      const isTaken = /locked|busy/.test(messageOf(error));
      // No process can record a write in such a home, so there is nobody to wait for.
      if (!isTaken && findDiskFault(folder)) return undefined;
      if (!isTaken) throw error;
    }
    await sleep(Math.random() * Math.min(tries, MAX_PAUSE_MS));
  }
}
