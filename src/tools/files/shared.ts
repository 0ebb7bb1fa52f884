import { cleanOutput, clipLine } from "../../core/output.js";
import type { Access } from "../../core/tool.js";
import { isSpill } from "../../host/files/spills.js";
import type { Secrets } from "../../host/secrets/secrets.js";

export const PATH_SYNONYMS = ["path", "file", "filename", "file_name", "target_file"];
export const PAGES_SYNONYMS = ["page", "page_range", "page_number", "page_numbers"];
export const FOLDER_SYNONYMS = ["dir", "directory", "folder", "file_path", "file"];

export function reading(path = "."): Access {
  return isSpill(path) ? {} : { reads: [path] };
}

/** A line of a file view. Masking comes before the clip, which could cut a secret in two. */
export function viewLine(line: string, path: string, secrets: Secrets, length?: number): string {
  return clipLine(isSpill(path) ? cleanOutput(line) : line, secrets.redact, length);
}
