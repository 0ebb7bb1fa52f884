import { randomUUID } from "node:crypto";
import { constants, renameSync, rmSync, type Stats } from "node:fs";
import { type FileHandle, lstat, mkdir, open, rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import { isAlive } from "../processes/tree.js";
import { entriesOf, notRegular } from "./regular.js";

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
  const found = await lstat(path).catch(() => undefined);
  const old = found?.isFile() ? found : undefined;
  if (found && !old && !found.isSymbolicLink() && !found.isDirectory()) throw notRegular(path);
  await mkdir(dirname(path), { recursive: true });
  // A rename would part a file from its other hard links. While it is written in place, the draft is the safe copy.
  const isLinked = old !== undefined && old.nlink > 1;
  const draft = draftBeside(path, isLinked ? "copy" : "tmp");
  try {
    await writeDraft(draft, bytes, mode ?? old?.mode, old);
    lastCheck?.();
    if (isLinked) await writeInPlace(path, Buffer.from(bytes));
    else renameSync(draft, path);
  } finally {
    await rm(draft, { force: true });
  }
}

export function isDraft(name: string): boolean {
  return name.startsWith(".handloom-") && DRAFT.test(name);
}

export function draftBeside(path: string, ending: "copy" | "tmp" = "tmp"): string {
  return join(dirname(path), `.handloom-${process.pid}-${randomUUID().slice(-12)}.${ending}`);
}

/** Adds to the end of the file itself, so that what another program appends, now or later, stays. */
export async function appendWhole(path: string, bytes: Buffer): Promise<void> {
  const file = await openInPlace(path, constants.O_APPEND);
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
async function writeInPlace(path: string, bytes: Buffer): Promise<void> {
  const file = await openInPlace(path);
  async function writeFrom(start: number): Promise<void> {
    for (let at = start; at < bytes.length; ) at += (await file.write(bytes, at, undefined, at)).bytesWritten;
  }
  try {
    const { size } = await file.stat();
    await writeFrom(size).catch(async (error) => {
      await file.truncate(size);
      throw error;
    });
    await writeFrom(0);
    await file.truncate(bytes.length);
  } finally {
    await file.close();
  }
}

/** Neither follows a link nor writes to a pipe or a device, should one have taken the file's place. */
async function openInPlace(path: string, flags = 0): Promise<FileHandle> {
  const file = await open(path, constants.O_WRONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK | flags);
  if ((await file.stat()).isFile()) return file;
  await file.close();
  throw notRegular(path);
}
