import { mkdirSync } from "node:fs";
import { join } from "node:path";

export function ensureFolder(path: string, mode?: number): void {
  try {
    mkdirSync(path, { recursive: true, mode });
  } catch {
    // A folder that Handloom cannot make, a command cannot make either.
  }
}

export function under(folder: string, names: string[]): string[] {
  return names.map((name) => join(folder, name));
}
