import { randomBytes } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, renameSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { codeOf, info, type ModelListener } from "../../core/index.js";
import type { Settings } from "../../settings/settings.js";
import { isAlive } from "../processes/tree.js";

// A draft is `<target>.<pid>-<random>.part`. Its name is its lock: a process takes one over by renaming it, which
// only one can do. Two that start in the same instant each fill a draft of their own, which is wasteful but safe.
const DRAFT = /^(.+)\.(\d+)-\w+\.part$/;
const NOBODY = 0;
/** Process ids are reused, so a draft that has not grown for this long is abandoned whoever seems to hold it. */
const ABANDONED_MS = 360_000;

/**
 * Makes `target` unless it exists or another process is making it. `fill` gets a file that holds whatever an
 * interrupted attempt left, and what it leaves when it fails is kept for the next.
 */
export async function makeOnce(
  target: string,
  listener: ModelListener,
  fill: (draft: string) => Promise<void>,
): Promise<void> {
  const draft = await waitForDraft(target, listener);
  if (!draft) return;
  try {
    await fill(draft);
    renameSync(draft, target);
  } finally {
    if (existsSync(draft)) renameSync(draft, draftName(target, NOBODY));
  }
}

/** Gives nothing once the target exists. */
async function waitForDraft(target: string, { signal, emit }: ModelListener): Promise<string | undefined> {
  for (let waits = 0; !existsSync(target); waits++) {
    signal.throwIfAborted();
    const draft = claim(target);
    if (draft) return draft;
    if (waits === 0) emit(info(`Waiting for another process that is fetching ${basename(target)}.`));
    await sleep(250);
  }
  return undefined;
}

function draftName(target: string, owner: number): string {
  return `${target}.${owner}-${randomBytes(4).toString("hex")}.part`;
}

function claim(target: string): string | undefined {
  const folder = dirname(target);
  mkdirSync(folder, { recursive: true });
  const mine = draftName(target, process.pid);
  const found = readdirSync(folder).find((name) => DRAFT.exec(name)?.[1] === basename(target));
  if (!found) {
    writeFileSync(mine, "");
    return mine;
  }
  try {
    const isFresh = Date.now() - statSync(join(folder, found)).mtimeMs < ABANDONED_MS;
    if (isFresh && isAlive(Number(DRAFT.exec(found)?.[2]))) return undefined;
    renameSync(join(folder, found), mine);
    utimesSync(mine, new Date(), new Date());
    return mine;
  } catch (error) {
    if (codeOf(error) === "ENOENT") return undefined;
    throw error;
  }
}

/** Where a repository's files are kept. A file has its own name there only once it is whole and checked. */
export function modelFolder(repo: string, settings: Settings): string {
  return join(settings.home, "models", repo);
}
