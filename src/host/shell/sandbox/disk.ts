import { type Dirent, existsSync, mkdirSync, readdirSync } from "node:fs";
import { join } from "node:path";

/** Nothing, for what is not a folder that can be read. */
export function entriesOf(folder: string): Dirent[] {
  try {
    return existsSync(folder) ? readdirSync(folder, { withFileTypes: true }) : [];
  } catch {
    return [];
  }
}

export function ensureFolder(path: string): void {
  try {
    mkdirSync(path, { recursive: true });
  } catch {
    // A folder that Handloom cannot make, a command cannot make either.
  }
}

export function under(folder: string, names: string[]): string[] {
  return names.map((name) => join(folder, name));
}
