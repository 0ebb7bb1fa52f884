import { ToolError } from "../../../core/errors.js";
import type { Edit } from "../../../host/files/files.js";
import { applyHunks } from "./apply.js";
import { parsePatch } from "./parse.js";

/** A patch of one file goes to `filePath` if that is given, whatever its header says. */
export function editsFromPatch(patch: string, filePath?: string): Edit[] {
  const files = parsePatch(patch);
  return files.map(({ path: named, action, moveTo, hunks }) => {
    const path = (files.length === 1 && filePath) || named;
    if (!path) throw new ToolError("The patch names no file. Give file_path.");
    function change(text: string | undefined): string | undefined {
      if (text === undefined && action !== "add")
        throw new ToolError(`${path} does not exist. Use write_file to create it.`);
      return action === "delete" ? undefined : applyHunks(path ?? "", action === "add" ? "" : (text ?? ""), hunks);
    }
    return { path, moveTo, change };
  });
}
