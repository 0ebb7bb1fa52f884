import { mkdtemp } from "node:fs/promises";
import { basename, join } from "node:path";
import type { BrowserContext, Download } from "playwright-core";
import { formatBytes } from "../../core/index.js";
import { type Environment, tempFolderOf } from "../../settings/settings.js";
import { sizeOf } from "./profiles.js";

/** For all the downloads of one browser, so that no page can fill the disk. */
const MAX_BYTES = 500_000_000;

export interface Downloads {
  pending: Set<Download>;
  /** Cancels those under way once there is too much. */
  enforceLimit(): void;
}

/** Copies each download from `arrivals` to a new folder in the temp folder, where it can replace nothing. */
export function watchDownloads(
  context: BrowserContext,
  { arrivals, env }: { arrivals: string; env: Environment },
  note: (text: string) => void,
): Downloads {
  const pending = new Set<Download>();
  let isFull = false;

  async function keep(download: Download): Promise<void> {
    const name = basename(download.suggestedFilename());
    pending.add(download);
    try {
      if (isFull) await download.cancel().then(() => download.delete());
      await download.path();
      const path = join(await mkdtemp(join(tempFolderOf(env), "handloom-download-")), name);
      await download.saveAs(path);
      note(`Downloaded ${path}`);
    } catch {
      note(`The download of ${name} failed${isFull ? `: one browser may download ${formatBytes(MAX_BYTES)}` : ""}.`);
    } finally {
      pending.delete(download);
    }
  }

  context.on("download", keep);
  return {
    pending,
    enforceLimit() {
      isFull ||= sizeOf(arrivals) > MAX_BYTES;
      if (isFull) for (const download of pending) download.cancel().catch(() => {});
    },
  };
}
