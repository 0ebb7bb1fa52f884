import { delimiter } from "node:path";
import { lazy } from "../../core/index.js";
import type { Settings } from "../../settings/settings.js";
import { isWithin, realPath } from "../files/paths.js";
import { writableFolders } from "../shell/sandbox/places.js";
import { foldersOf, programsIn } from "./search-path.js";

const SYSTEM_PATH = ["/usr/bin", "/bin"];

/** The one way to find a program. It never gives one that a model could have written. */
export interface Programs {
  find(name: string): string | undefined;
  /** The same, or else the system's own: for what Handloom needs even when PATH is bare. */
  findBasic(name: string): string | undefined;
  /** A PATH with only such folders, for a program that starts others by name. */
  path(): string;
}

export function createPrograms(settings: Settings): Programs {
  const writable = lazy(() => [...writableFolders(settings), ...settings.origins]);
  // A link counts both where it stands and where it leads.
  const isPlanted = (path: string): boolean =>
    [path, realPath(path)].some((each) => writable().some((root) => isWithin(root, each)));
  const own = lazy(() => foldersOf(settings.env.PATH).filter((folder) => !isPlanted(folder)));
  const all = lazy(() => [...own(), ...SYSTEM_PATH.filter((folder) => !isPlanted(folder))]);

  function firstIn(folders: string[], name: string): string | undefined {
    for (const path of programsIn(folders, name)) if (!isPlanted(path)) return path;
    return undefined;
  }
  return {
    find: (name) => firstIn(own(), name),
    findBasic: (name) => firstIn(all(), name),
    path: () => all().join(delimiter),
  };
}
