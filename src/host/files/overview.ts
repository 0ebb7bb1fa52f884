import { type Dir, opendirSync } from "node:fs";
import { join } from "node:path";
import type { Paths } from "./paths.js";

const MAX_CHARACTERS = 500;
/** A folder with more is only named, and is never read to its end. */
const MAX_ENTRIES = 200;
const MAX_OPENED = 12;
const UNTELLING = /^(\.|node_modules$|__pycache__$|(venv|vendor|target|dist|build)$|.*\.egg-info$)/;

/** A folder's names, and those in its smaller subfolders while there is room, as `src/{a.ts b.ts} README.md`. */
export function overviewOf(folder: string, paths: Paths): string {
  const top = namesIn(folder, paths);
  let room = MAX_CHARACTERS - top.join(" ").length;
  // Folders come first, since they say more.
  if (room < 0) return `${top.join(" ").slice(0, MAX_CHARACTERS).replace(/ \S*$/, "")} …`;
  const inner = top
    .filter((name) => name.endsWith("/"))
    .slice(0, MAX_OPENED)
    .map((name) => ({ name, text: `{${namesIn(join(folder, name), paths).join(" ")}}` }))
    .sort((a, b) => a.text.length - b.text.length);
  const opened = new Map<string, string>();
  for (const { name, text } of inner) {
    room -= text.length;
    if (room >= 0 && text !== "{}") opened.set(name, text);
  }
  return top.map((name) => name + (opened.get(name) ?? "")).join(" ");
}

/** A name that is not one plain word is quoted, so that it cannot pass for an instruction. */
function namesIn(folder: string, paths: Paths): string[] {
  const [folders, files]: [string[], string[]] = [[], []];
  let directory: Dir | undefined;
  try {
    directory = opendirSync(folder);
    for (let count = 0, entry = directory.readSync(); entry; count++, entry = directory.readSync()) {
      if (count === MAX_ENTRIES) return [...folders.sort(), ...files.sort(), "…"];
      if (UNTELLING.test(entry.name) || paths.isClosed(join(folder, entry.name))) continue;
      const name = /^[\p{L}\d_.+@-]+$/u.test(entry.name) ? entry.name : JSON.stringify(entry.name);
      if (entry.isDirectory()) folders.push(`${name}/`);
      else files.push(name);
    }
  } catch {
    // What cannot be listed is left out.
  } finally {
    directory?.closeSync();
  }
  return [...folders.sort(), ...files.sort()];
}
