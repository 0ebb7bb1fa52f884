// What search_local and list_files share: the ways in which models name files, and the note on those that were missed.
import picomatch from "picomatch";
import { type Arguments, nameSome, ToolError } from "../../core/index.js";
import { targetOf } from "../../host/files/paths.js";
import type { Host } from "../../host/host.js";

/** Models give a list where one text is wanted. */
export function withLists(args: Arguments, globKey: string): Arguments {
  const { path, [globKey]: glob } = args;
  if (Array.isArray(path) && path.length > 1)
    throw new ToolError(
      `path takes one folder or file. For several, leave it out and give ${globKey}: "${path.join(",")}".`,
    );
  return {
    ...args,
    ...(Array.isArray(path) && { path: path[0] }),
    ...(Array.isArray(glob) && { [globKey]: glob.join(",") }),
  };
}

/** Models put the glob in the path, or the whole path in the glob. */
export function splitGlob({ paths }: Host, path?: string, glob?: string): { path?: string; glob?: string } {
  if (path && /[*{]/.test(path) && !targetOf(paths.resolve(path))) {
    const { base, glob: rest } = picomatch.scan(path);
    // It may name files or folders.
    const inFolders = `./${rest}/${glob?.includes("/") ? "" : "**/"}${glob || "*"}`;
    return { path: base || ".", glob: glob ? inFolders : /\.[^/]*$|\*\*$/.test(rest) ? rest : `${rest},${inFolders}` };
  }
  if (!glob || !/^(\/|~\/|\.\.\/)/.test(glob)) return { path, glob };
  const { base, glob: rest } = picomatch.scan(glob);
  return { path: base || ".", glob: rest || undefined };
}

export function unreadables(): { onUnreadable(name: string): void; note(): string | false } {
  const names = new Set<string>();
  return {
    onUnreadable: (name) => void names.add(name),
    note: () =>
      names.size > 0 && `[Skipped, since the system does not let them be read: ${nameSome([...names].sort(), 5)}.]`,
  };
}
