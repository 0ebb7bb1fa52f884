import { randomBytes } from "node:crypto";
import { renameSync, rmSync, type Stats } from "node:fs";
import { appendFile, mkdir, open, rm, stat, truncate, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { isAlive } from "../processes/tree.js";
import { entriesOf } from "./regular.js";

const DRAFT = /^\.handloom-(\d+)-[0-9a-f]{12}\.tmp$/;

/**
 * Replaces a file's bytes so that a crash leaves the old ones or the new ones. The path must be resolved, or a
 * link would be replaced. An existing file keeps its owner, and its mode unless one is given. `lastCheck` runs just
 * before the file is replaced, and may throw.
 */
export async function writeAtomically(
  path: string,
  bytes: Uint8Array | string,
  mode?: number,
  lastCheck?: () => void,
): Promise<void> {
  const old = await stat(path).catch(() => undefined);
  await mkdir(dirname(path), { recursive: true });
  // A rename would part a file from its other hard links. While it is written in place, the draft is the safe copy.
  const isLinked = old !== undefined && old.nlink > 1;
  const draft = draftBeside(path, isLinked ? "copy" : "tmp");
  try {
    await writeDraft(draft, bytes, mode ?? old?.mode, old);
    lastCheck?.();
    if (isLinked) await writeInPlace(path, Buffer.from(bytes), old.size);
    else renameSync(draft, path);
  } finally {
    await rm(draft, { force: true });
  }
}

export function isDraft(name: string): boolean {
  return name.startsWith(".handloom-") && DRAFT.test(name);
}

export function draftBeside(path: string, ending: "copy" | "tmp" = "tmp"): string {
  return join(dirname(path), `.handloom-${process.pid}-${randomBytes(6).toString("hex")}.${ending}`);
}

/** Adds to the end of the file itself, so that what another program appends, now or later, stays. */
export async function appendWhole(path: string, bytes: Buffer): Promise<void> {
  const file = await open(path, "a");
  let written = 0;
  try {
    while (written < bytes.length) written += (await file.write(bytes, written)).bytesWritten;
    await file.datasync();
  } catch (error) {
    if (written > 0) await file.truncate((await file.stat()).size - written);
    throw error;
  } finally {
    await file.close();
  }
}

/** Removes the drafts that killed processes left beside these paths. A safe copy stays. */
export function sweepDrafts(paths: string[]): void {
  for (const folder of new Set(paths.map((path) => dirname(path)))) {
    for (const { name } of entriesOf(folder)) {
      const writer = DRAFT.exec(name)?.[1];
      if (writer && !isAlive(Number(writer))) rmSync(join(folder, name), { force: true });
    }
  }
}

async function writeDraft(draft: string, bytes: Uint8Array | string, mode?: number, old?: Stats): Promise<void> {
  const file = await open(draft, "wx", mode === undefined ? 0o666 : 0o600);
  try {
    await file.writeFile(bytes);
    // Only root may give a file away, and then anyone else's edit makes it theirs, as an editor's does.
    if (old) await file.chown(old.uid, old.gid).catch(() => {});
    if (mode !== undefined) await file.chmod(mode & 0o7777);
    await file.datasync();
  } finally {
    await file.close();
  }
}

/** The file grows first, so that a full disk is found while the old bytes are still there. */
async function writeInPlace(path: string, bytes: Buffer, oldSize: number): Promise<void> {
  try {
    await appendFile(path, bytes.subarray(oldSize));
  } catch (error) {
    await truncate(path, oldSize);
    throw error;
  }
  await writeFile(path, bytes, { flag: "r+" });
  await truncate(path, bytes.length);
}
