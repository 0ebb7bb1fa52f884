import { createHash } from "node:crypto";
import { createReadStream } from "node:fs";
import { open, rm, stat } from "node:fs/promises";
import { join } from "node:path";
import { codeOf, formatBytes, info, ModelError, type ModelListener, messageOf } from "../../core/index.js";
import type { Settings } from "../../settings/settings.js";
import { makeOnce, modelFolder } from "./draft.js";
import { type HubFile, readHubFile } from "./hub.js";

const PROGRESS_EVERY_MS = 500;

/** Brings a file of the hub into the home folder, going on from where an earlier attempt stopped. Gives its path. */
export async function download(file: HubFile, settings: Settings, listener: ModelListener): Promise<string> {
  const target = join(modelFolder(file.repo, settings), file.path);
  await makeOnce(target, listener, async (draft) => {
    await receive(file, draft, settings, listener).catch((error) => {
      listener.signal.throwIfAborted();
      if (error instanceof ModelError) throw error;
      const next = codeOf(error) === "ENOSPC" ? `Free some room in ${settings.home} and run again` : "Run again";
      throw new ModelError(`The download of ${file.path} stopped: ${messageOf(error)}. ${next} to resume it.`);
    });
    if ((await hashOf(file, draft, listener.signal)) === file.hash) return;
    await rm(draft);
    throw new ModelError(
      `${file.path} does not match the hub's checksum, so it was deleted. Run again to fetch it anew.`,
    );
  });
  return target;
}

async function receive(file: HubFile, draft: string, { env }: Settings, listener: ModelListener): Promise<void> {
  const { size } = await stat(draft);
  if (size >= file.size) return;
  const response = await readHubFile(file, size, { env, signal: listener.signal });
  const isResumed = response.statusCode === 206;
  const output = await open(draft, isResumed ? "a" : "w");
  const report = progressReporter(file, listener);
  let done = isResumed ? size : 0;
  try {
    report(done);
    for await (const chunk of response) {
      await output.appendFile(chunk);
      done += chunk.length;
      if (done > file.size) break;
      report(done);
    }
    await output.datasync();
  } finally {
    await output.close();
  }
  if (done < file.size) throw new Error("the connection closed early");
}

function progressReporter(file: HubFile, { emit }: ModelListener): (done: number) => void {
  const notice = info(`Downloading ${file.repo}/${file.path} (${formatBytes(file.size)})`);
  let reportedAt = 0;
  return (done) => {
    if (!file.isLarge || (done < file.size && Date.now() - reportedAt < PROGRESS_EVERY_MS)) return;
    reportedAt = Date.now();
    emit({ ...notice, progress: { done, total: file.size } });
  };
}

async function hashOf(file: HubFile, path: string, signal: AbortSignal): Promise<string> {
  const hash = file.isLarge ? createHash("sha256") : createHash("sha1").update(`blob ${file.size}\0`);
  for await (const chunk of createReadStream(path, { highWaterMark: 1 << 20 })) {
    signal.throwIfAborted();
    hash.update(chunk);
  }
  return hash.digest("hex");
}
