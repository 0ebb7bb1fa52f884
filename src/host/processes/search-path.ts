import { accessSync, constants, statSync } from "node:fs";
import { delimiter, isAbsolute, join } from "node:path";

export function foldersOf(path = ""): string[] {
  return path.split(delimiter).filter((folder) => isAbsolute(folder));
}

/** Every program of this name in the folders, in order. A model may have written any of them. */
export function* programsIn(folders: string[], name: string): Generator<string> {
  for (const path of folders.map((folder) => join(folder, name))) if (isExecutable(path)) yield path;
}

function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}
