import { existsSync, lstatSync, readFileSync } from "node:fs";
import { mkdir, rm } from "node:fs/promises";
import { join, resolve } from "node:path";
import { unescape as decodePercent } from "node:querystring";
import type { Cookie } from "playwright-core";
import { tryJson } from "../../core/index.js";
import { writeAtomically } from "../../host/files/atomic.js";
import { entriesOf } from "../../host/files/regular.js";
import { expandTilde, type Settings } from "../../settings/settings.js";
import { requireIdle } from "./live.js";

const VERSION = 1;
/** Only a folder with this file is a profile, so nothing else under `profile_dir` is ever deleted. */
const RECORD = "handloom-profile.json";

export interface Profile {
  agent: string;
  size_bytes: number;
  domain_count: number;
  /** Those that hold a cookie. */
  domains: string[];
  /** An ISO 8601 time. */
  last_used: string;
}

/** Any name gives one plain folder. Capitals are escaped too, since some disks ignore case. */
export function profileFolder(settings: Settings, agent: string): string {
  const escaped = (character: string): string => Buffer.from(character).toString("hex").replace(/../g, "%$&");
  return join(rootOf(settings), agent.replace(/[^a-z\d_-]/gu, escaped) || "%");
}

export function listProfiles(settings: Settings): Profile[] {
  const agents = entriesOf(rootOf(settings)).map(({ name }) => decodePercent(name));
  return agents.sort().flatMap((agent) => inspectProfile(settings, agent) ?? []);
}

export function inspectProfile(settings: Settings, agent: string): Profile | undefined {
  const folder = profileFolder(settings, agent);
  const record = lstatSync(join(folder, RECORD), { throwIfNoEntry: false });
  if (!record) return undefined;
  const domains = [...new Set(readCookies(folder).map(({ domain }) => domain.replace(/^\./, "")))].sort();
  const last_used = record.mtime.toISOString();
  return { agent, size_bytes: sizeOf(folder), domain_count: domains.length, domains, last_used };
}

/** False if there is no such profile. One that is in use is refused with a ToolError. */
export async function deleteProfile(settings: Settings, agent: string): Promise<boolean> {
  const folder = profileFolder(settings, agent);
  requireIdle(settings, folder);
  if (!existsSync(join(folder, RECORD))) return false;
  await rm(folder, { recursive: true, force: true, maxRetries: 3 });
  return true;
}

/** As `deleteProfile`, but an empty profile stays. */
export async function clearProfile(settings: Settings, agent: string): Promise<boolean> {
  const existed = await deleteProfile(settings, agent);
  if (existed) await saveCookies(profileFolder(settings, agent), []);
  return existed;
}

/** Chromium drops session cookies when it ends, and writes the others late, so the profile has its own copy. */
export async function saveCookies(folder: string, cookies: Cookie[]): Promise<void> {
  await mkdir(folder, { recursive: true, mode: 0o700 });
  await writeAtomically(join(folder, RECORD), JSON.stringify({ version: VERSION, cookies }), 0o600);
}

export function readCookies(folder: string): Cookie[] {
  const file = join(folder, RECORD);
  const record = existsSync(file) ? tryJson(readFileSync(file, "utf8")) : undefined;
  return (record as { cookies?: Cookie[] } | undefined)?.cookies ?? [];
}

function rootOf({ home, userHome, browser }: Settings): string {
  return resolve(home, expandTilde(browser.profile_dir, userHome));
}

export function sizeOf(folder: string): number {
  const sizes = entriesOf(folder).map((entry) => {
    const path = join(folder, entry.name);
    return entry.isDirectory() ? sizeOf(path) : (lstatSync(path, { throwIfNoEntry: false })?.size ?? 0);
  });
  return sizes.reduce((sum, size) => sum + size, 0);
}
