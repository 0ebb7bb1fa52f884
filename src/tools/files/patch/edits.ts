import { isAbsolute, join, normalize } from "node:path";
import { ToolError } from "../../../core/errors.js";
import type { Edit } from "../../../host/files/files.js";
import { applyHunks } from "./apply.js";
import { parsePatch } from "./parse.js";

/** Hunks for one file go to `filePath` if that is given, whatever their header says, since they must fit it. */
export function editsFromPatch(patch: string, filePath?: string): Edit[] {
  const files = parsePatch(patch);
  return files.map(({ path: named, action, moveTo, hunks }) => {
    const path = (files.length === 1 && filePath) || named;
    if (!path) throw new ToolError("The patch names no file. Give file_path.");
    if (named && (action !== "update" || moveTo) && !isSameFile(path, named))
      throw new ToolError(`The patch names ${named}, but file_path is ${path}. Leave file_path out.`);
    function change(text: string | undefined): string | undefined {
      if (text === undefined && action !== "add")
        throw new ToolError(`${path} does not exist. Use write_file to create it.`);
      return action === "delete" ? undefined : applyHunks(path ?? "", action === "add" ? "" : (text ?? ""), hunks);
    }
    return { path, moveTo, change };
  });
}

/** Either may be absolute where the other is not. */
function isSameFile(one: string, other: string): boolean {
  const isEndOf = (whole: string, end: string): boolean => isAbsolute(whole) && whole.endsWith(join("/", end));
  return normalize(one) === normalize(other) || isEndOf(one, other) || isEndOf(other, one);
}
