import { randomBytes } from "node:crypto";
import type { Stats } from "node:fs";
import { mkdir, open, rename, rm, stat, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";

/**
 * Replaces a file's bytes so that a crash leaves the old ones or the new ones. The path must be resolved, or a
 * link would be replaced. An existing file keeps its owner, and its mode unless one is given.
 */
export async function writeAtomically(path: string, bytes: Uint8Array | string, mode?: number): Promise<void> {
  const old = await stat(path).catch(() => undefined);
  await mkdir(dirname(path), { recursive: true });
  const draft = join(dirname(path), `.handloom-${randomBytes(6).toString("hex")}.tmp`);
  try {
    await writeDraft(draft, bytes, mode ?? old?.mode, old);
    // A rename would part a file from its other hard links. Until this write ends, the draft is the safe copy.
    if (old && old.nlink > 1) await writeFile(path, bytes);
    else await rename(draft, path);
  } finally {
    await rm(draft, { force: true });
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
