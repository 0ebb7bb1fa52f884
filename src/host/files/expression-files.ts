import { join } from "node:path";
import picomatch from "picomatch";
import { formatBytes, PermissionError, ToolError } from "../../core/index.js";
import { compileGlob } from "./glob.js";
import { type Paths, targetOf } from "./paths.js";
import { MAX_EDIT_BYTES, readRegular } from "./regular.js";
import { namesUnder } from "./trees.js";

/** For `file()`. An expression cannot wait for an answer, so these throw where the gate would ask. */
export interface ExpressionFiles {
  /** A file's text. Undefined if the path is no file. */
  read(path: string): string | undefined;
  /** The files in a folder, or those that match a glob, in name order. */
  list(pattern: string): string[];
  mimeType(path: string): string;
}

const MEDIA_TYPES: [RegExp, string][] = [
  [/\.(txt|log)$/i, "text/plain"],
  [/\.md$/i, "text/markdown"],
  [/\.csv$/i, "text/csv"],
  [/\.html?$/i, "text/html"],
  [/\.json$/i, "application/json"],
  [/\.ya?ml$/i, "application/yaml"],
  [/\.xml$/i, "application/xml"],
  [/\.pdf$/i, "application/pdf"],
  [/\.png$/i, "image/png"],
  [/\.jpe?g$/i, "image/jpeg"],
  [/\.gif$/i, "image/gif"],
  [/\.webp$/i, "image/webp"],
];

export function createExpressionFiles(paths: Paths): ExpressionFiles {
  function read(name: string): string | undefined {
    const path = paths.resolve(name);
    if (!targetOf(path)?.isFile()) return undefined;
    if (paths.isClosed(path)) throw new PermissionError(`${name} is closed to reading.`);
    const source = readRegular(path, name, MAX_EDIT_BYTES);
    if (source && source.size > MAX_EDIT_BYTES)
      throw new ToolError(`${name} is over ${formatBytes(MAX_EDIT_BYTES)}. Pass its path to a command instead.`);
    return source && new TextDecoder().decode(source.start);
  }

  function list(pattern: string): string[] {
    const { base, glob } = pattern.includes("*") ? picomatch.scan(pattern) : { base: pattern, glob: "*" };
    const root = paths.resolve(base || ".");
    if (!targetOf(root)?.isDirectory()) return [];
    const isMatch = compileGlob(glob);
    const depth = glob.includes("**") ? Number.POSITIVE_INFINITY : glob.split("/").length;
    const names = namesUnder(root, depth).filter((name) => isMatch(name));
    const isOpenFile = (path: string): boolean => !!targetOf(path)?.isFile() && !paths.isClosed(path);
    return names.filter((name) => isOpenFile(paths.resolve(name, root))).map((name) => join(base, name));
  }

  const mimeType = (path: string): string =>
    MEDIA_TYPES.find(([ending]) => ending.test(path))?.[1] ?? "application/octet-stream";
  return { read, list, mimeType };
}
