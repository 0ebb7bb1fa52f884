import { plural } from "../../core/index.js";
import type { Paths } from "../../host/files/paths.js";
import type { PassageHit } from "./store/queries.js";

const SKIPPED_SHOWN = 5;

/** Such as `notes.md:12` or `report.pdf:80 (page 3)`. The line is one that `read_file` takes as its offset. */
export function describePlace({ name, line, page }: PassageHit, paths: Paths): string {
  return `${paths.show(name)}:${line}${page ? ` (page ${page})` : ""}`;
}

/** No line, or one. */
export function describeSkipped(reasons: string[]): string[] {
  if (reasons.length === 0) return [];
  const more = reasons.length > SKIPPED_SHOWN ? " …" : "";
  return [`[Skipped ${plural(reasons.length, "file")}: ${reasons.slice(0, SKIPPED_SHOWN).join(" ")}${more}]`];
}
