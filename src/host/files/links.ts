import { lstatSync } from "node:fs";
import { basename, join } from "node:path";
import { attempt } from "../../core/index.js";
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
  const reals = new Map([["/", "/"]]);
  /** The files that were given under their own name. Most walks meet no link, and never look at it. */
  const own: string[] = [];
  /** The first other name of each file behind a link. */
  const aliases = new Map<string, string>();
  const held: { file: string; real: string; record: string }[] = [];

  function inRealFolder(path: string): string {
    const folder = path.slice(0, path.lastIndexOf("/")) || "/";
    const real = resolved(folder);
    return real === folder ? path : join(real, basename(path));
  }

  /** One look at each entry, where `realPath` takes one at every folder above it. */
  function resolved(path: string): string {
    let real = reals.get(path);
    if (real === undefined) {
      const isPlain = attempt(() => lstatSync(path))?.isSymbolicLink() === false;
      real = isPlain ? inRealFolder(path) : realPath(path);
      reals.set(path, real);
    }
    return real;
  }

  return {
    holdsBack(file, record) {
      // A link's own name gives nothing away, and one look at a folder serves all its files.
      const real = givesOnlyNames ? inRealFolder(file) : resolved(file);
      if (real === file) {
        if (own.at(-1) !== file) own.push(file);
        return false;
      }
      if (paths.isClosed(real)) return true;
      if (!aliases.has(real)) aliases.set(real, file);
      if (held.length === MAX_HELD) return false;
      held.push({ file, real, record });
      return true;
    },
    rest() {
      if (held.length > 0) for (const file of own) aliases.delete(file);
      return held.filter(({ file, real }) => aliases.get(real) === file).map(({ file, record }) => [file, record]);
    },
  };
}
