import { type Dirent, existsSync, readdirSync } from "node:fs";
import { join } from "node:path";

/** Nothing, for what is not a folder that can be read. */
export function entriesOf(folder: string): Dirent[] {
  try {
    return existsSync(folder) ? readdirSync(folder, { withFileTypes: true }) : [];
  } catch {
    return [];
  }
}

/** The paths of the entries whose names match, sorted. */
export function entriesMatching(folder: string, pattern: RegExp): string[] {
  return entriesOf(folder)
    .map(({ name }) => name)
    .filter((name) => pattern.test(name))
    .sort()
    .map((name) => join(folder, name));
}
