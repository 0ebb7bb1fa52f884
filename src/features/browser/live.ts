// Each running browser has a small file, which shows it to other processes and keeps them out of its profile.
import { createHash, randomUUID } from "node:crypto";
import { mkdirSync, mkdtempSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { attempt, ToolError } from "../../core/index.js";
import { entriesMatching } from "../../host/files/regular.js";
import { isAlive } from "../../host/processes/tree.js";
import type { Settings } from "../../settings/settings.js";

const VERSION = 1;
/** Process ids are reused, so a file counts only while its owner keeps writing it. */
const STALE_MS = 60_000;

export interface LiveBrowser {
  /** The agent's name, or `workflow` with the resource's `sessionId`. */
  name: string;
  status: "starting" | "busy" | "idle";
  /** How many tools drive it; none for a workflow's. */
  tool_count: number;
  pages: { url: string; title: string }[];
  /** Of the Handloom process that owns it. */
  pid: number;
}

export interface BrowserListing {
  update(state: Pick<LiveBrowser, "status" | "pages">): void;
  remove(): void;
}

/** The browsers of every Handloom process that shares this home folder. */
export function listLiveBrowsers(settings: Settings): LiveBrowser[] {
  return entriesMatching(liveFolder(settings), /\.json$/).flatMap((file) => readLive(file) ?? []);
}

/** Refuses while a browser runs on this profile folder. */
export function requireIdle(settings: Settings, profile: string): void {
  const user = readLive(fileOf(settings, profile));
  if (!user) return;
  throw new ToolError(
    `The browser profile ${user.name} is in use by Handloom process ${user.pid}. ` +
      "Close its browser first; a second Handloom can have a profile of its own with --agent NAME.",
  );
}

/** Lists a browser that is about to start, and reserves its profile folder if it has one. */
export function enlist(
  settings: Settings,
  who: Pick<LiveBrowser, "name" | "tool_count">,
  profile?: string,
): BrowserListing {
  const file = fileOf(settings, profile ?? randomUUID());
  const write = (path: string, state: Pick<LiveBrowser, "status" | "pages">): void =>
    writeFileSync(path, JSON.stringify({ version: VERSION, ...who, ...state, pid: process.pid }), { mode: 0o600 });
  function update(state: Pick<LiveBrowser, "status" | "pages">): void {
    write(`${file}.${process.pid}`, state);
    renameSync(`${file}.${process.pid}`, file);
  }
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  for (const old of entriesMatching(dirname(file), /\.json$/)) if (!readLive(old)) rmSync(old, { force: true });
  // Two that pass this check in the same instant are parted by Chromium's own lock.
  if (profile) requireIdle(settings, profile);
  update({ status: "starting", pages: [] });
  return { update, remove: () => rmSync(file, { force: true }) };
}

/** A private folder for one listed browser. Those that killed processes left behind go first. */
export function makeScratch(settings: Settings): string {
  for (const old of entriesMatching(liveFolder(settings), /^\d+-/)) {
    if (!isAlive(Number.parseInt(basename(old), 10))) rmSync(old, { recursive: true, force: true });
  }
  return mkdtempSync(join(liveFolder(settings), `${process.pid}-`));
}

function readLive(file: string): LiveBrowser | undefined {
  return attempt(() => {
    const { version: _, ...live } = JSON.parse(readFileSync(file, "utf8"));
    return isAlive(live.pid) && Date.now() - statSync(file).mtimeMs < STALE_MS ? live : undefined;
  });
}

function liveFolder({ home }: Settings): string {
  return join(home, "browsers");
}

function fileOf(settings: Settings, key: string): string {
  return join(liveFolder(settings), `${createHash("sha256").update(key).digest("hex").slice(0, 16)}.json`);
}
