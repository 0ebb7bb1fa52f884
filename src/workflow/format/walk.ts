import { realpathSync } from "node:fs";
import { basename } from "node:path";
import { isFolder, type Loader, manifestIn, pathsIn } from "./loader.js";

/** A folder and those below it, each once even where links form a ring. An agency's inside is its own. */
export function foldersUnder(folder: string, loader: Loader, seen = new Set<string>()): string[] {
  if (!isFolder(folder) || seen.has(realpathSync(folder))) return [];
  seen.add(realpathSync(folder));
  if (manifestIn(folder, "agency")) return [folder];
  const inner = pathsIn(folder, loader).filter((path) => basename(path) !== "node_modules");
  return [folder, ...inner.flatMap((path) => foldersUnder(path, loader, seen))];
}
