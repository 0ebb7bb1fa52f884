import { basename, join } from "node:path";
import { type Paths, realPath } from "./paths.js";

/** What lies behind links waits in memory for the end of the walk. Past this much it is given as it comes. */
const MAX_HELD = 20_000;

export interface LinkTracker {
  /** False for a record that is to be given now. */
  holdsBack(file: string, record: string): boolean;
  /** What lay behind links, but for files that were found under another name. */
  rest(): [file: string, record: string][];
}

/** For a walk that follows links: keeps closed files closed, and prefers a file's own name. */
export function trackLinks(paths: Paths, givesOnlyNames: boolean): LinkTracker {
  const reals = new Map<string, string>();
  /** The name under which each real file is given. */
  const names = new Map<string, string>();
  const held: { file: string; real: string; record: string }[] = [];

  function resolved(path: string): string {
    if (!reals.has(path)) reals.set(path, realPath(path));
    return reals.get(path) ?? path;
  }

  function inRealFolder(file: string): string {
    const folder = file.slice(0, file.lastIndexOf("/")) || "/";
    return resolved(folder) === folder ? file : join(resolved(folder), basename(file));
  }

  return {
    holdsBack(file, record) {
      // A link's own name gives nothing away, and one look at a folder serves all its files.
      const real = givesOnlyNames ? inRealFolder(file) : resolved(file);
      if (real !== file && paths.isClosed(real)) return true;
      if (real === file || !names.has(real)) names.set(real, file);
      if (real === file || held.length === MAX_HELD) return false;
      held.push({ file, real, record });
      return true;
    },
    rest: () => held.filter(({ file, real }) => names.get(real) === file).map(({ file, record }) => [file, record]),
  };
}
