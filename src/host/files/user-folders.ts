// `extensions/` and `workflows/`, in Handloom's home and in a project's `.handloom`.

import { createHash } from "node:crypto";
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { formatBytes, messageOf, UsageError } from "../../core/index.js";
import { projectHomes } from "../../settings/load.js";
import type { Settings } from "../../settings/settings.js";
import { isTrusted } from "../../settings/trust.js";
import { entriesOf } from "./regular.js";

export const USER_FOLDERS = ["extensions", "workflows"] as const;
const MAX_FILES = 20_000;
const MAX_BYTES = 200_000_000;

/** A folder's files, read once, so that what was trusted is what runs. */
export interface FolderContent {
  path: string;
  /** By their paths inside it. Links are followed. */
  files: Map<string, Buffer>;
  /** It changes with any name or byte. */
  digest: string;
}

type Place = Pick<Settings, "cwd" | "home" | "userHome">;

/** The nearest one at or above the working folder that is not the user's own. */
export function findProjectFolder(name: string, place: Place): string | undefined {
  return projectHomes(place)
    .map((folder) => join(folder, name))
    .find((path) => entriesOf(path).length > 0);
}

/** The home's folder, and the project's if the user has trusted what it holds now. */
export function userFolders(
  name: (typeof USER_FOLDERS)[number],
  settings: Settings,
  { trust, warn }: { trust?: boolean; warn(text: string): void },
): { path: string; trusted?: FolderContent }[] {
  const own = join(settings.home, name);
  const folders = entriesOf(own).length > 0 ? [{ path: own }] : [];
  const path = findProjectFolder(name, settings);
  if (!path) return folders;
  try {
    const trusted = readFolder(path);
    if (trust || isTrusted(settings.home, path, trusted.digest)) return [...folders, { path, trusted }];
    warn(`${path} is not trusted, so it is not loaded. Run: handloom trust`);
  } catch (error) {
    warn(`${path} is not loaded: ${messageOf(error)}`);
  }
  return folders;
}

/** `skip` names entries at the top that are left out. */
export function readFolder(path: string, skip: string[] = []): FolderContent {
  const files = new Map<string, Buffer>();
  const hash = createHash("sha256");
  let [count, bytes] = [0, 0];

  function visit(name: string): void {
    const stats = statSync(join(path, name), { throwIfNoEntry: false });
    bytes += stats?.isFile() ? stats.size : 0;
    if (++count > MAX_FILES || bytes > MAX_BYTES)
      throw new UsageError(`${path} holds over ${MAX_FILES} files or ${formatBytes(MAX_BYTES)}. Keep less there.`);
    if (stats?.isDirectory()) {
      for (const entry of readdirSync(join(path, name)).sort())
        if (name || !skip.includes(entry)) visit(join(name, entry));
    } else if (stats?.isFile()) {
      const content = readFileSync(join(path, name));
      files.set(name, content);
      hash.update(`${name}\0${content.length}\0`).update(content);
    }
  }
  visit("");
  return { path, files, digest: hash.digest("hex") };
}
