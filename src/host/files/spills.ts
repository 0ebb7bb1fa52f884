import { randomBytes } from "node:crypto";
import { createReadStream, createWriteStream, existsSync } from "node:fs";
import { appendFile, chmod, mkdir, readdir, rename, rm, stat } from "node:fs/promises";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { type Access, cleanOutput, clipLine, type OutputLog, ToolError } from "../../core/index.js";
import type { Secrets } from "../secrets/secrets.js";

const SCHEME = "spill://";
const MAX_AGE_MS = 7 * 24 * 3_600_000;
const MAX_TOTAL_BYTES = 1024 ** 3;

/** Private files that hold the whole of a capped result. */
export interface Spills {
  /** Joins the logs, whose files it takes over, and the text. Returns the `spill://` address. */
  save(logs: OutputLog[], text: string): Promise<string>;
  pathOf(address: string): string;
}

export function isSpill(path: string): boolean {
  return path.startsWith(SCHEME);
}

export function createSpills(home: string): Spills {
  const folder = join(home, "spills");
  return {
    async save(logs, text) {
      await mkdir(folder, { recursive: true, mode: 0o700 });
      await prune(folder);
      const id = randomBytes(6).toString("hex");
      const path = join(folder, id);
      for (const [index, log] of logs.entries()) {
        if (typeof log !== "string") await appendFile(path, log, { mode: 0o600 });
        else if (index === 0) await rename(log, path);
        else await pipeline(createReadStream(log), createWriteStream(path, { flags: "a" }));
      }
      await appendFile(path, text, { mode: 0o600 });
      await chmod(path, 0o600);
      return SCHEME + id;
    },
    pathOf(address) {
      const id = address.slice(SCHEME.length);
      if (/^\w+$/.test(id) && existsSync(join(folder, id))) return join(folder, id);
      throw new ToolError(`${address} does not exist, or is over a week old. Run the call again.`);
    },
  };
}

async function prune(folder: string): Promise<void> {
  const entries = (await readdir(folder)).map(async (name) => {
    const path = join(folder, name);
    // Another process may be pruning too.
    const { size, mtimeMs } = await stat(path).catch(() => ({ size: 0, mtimeMs: 0 }));
    return { path, size, mtimeMs };
  });
  let total = 0;
  for (const { path, size, mtimeMs } of (await Promise.all(entries)).sort((a, b) => b.mtimeMs - a.mtimeMs)) {
    total += size;
    if (total > MAX_TOTAL_BYTES || Date.now() - mtimeMs > MAX_AGE_MS) await rm(path, { force: true });
  }
}

export function reading(path = "."): Access {
  return isSpill(path) ? {} : { reads: [path] };
}

/** A line of a file view. Masking comes before the clip, which could cut a secret in two. */
export function viewLine(line: string, path: string, secrets: Secrets, length?: number): string {
  return clipLine(isSpill(path) ? cleanOutput(line) : line, secrets.redact, length);
}
