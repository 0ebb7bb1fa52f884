import { existsSync } from "node:fs";
import { join } from "node:path";
import picomatch from "picomatch";
import { entriesOf } from "../../files/folders.js";
import type { Paths } from "../../files/paths.js";

/** The files and folders that rules' patterns cover. A bare name is looked for in the workspace only. */
export function findCovered(patterns: string[], workspace: string[], paths: Paths): string[] {
  const bases = patterns.flatMap((pattern) => {
    const isBareName = !/\/./.test(pattern);
    const base = isBareName ? "" : picomatch.scan(pattern, { unescape: true }).base;
    return workspace.map((root) => paths.resolve(base, root));
  });
  const isCovered = (path: string): boolean => patterns.some((pattern) => paths.matches(pattern, path));
  const found: string[] = [];

  function visit(path: string, isFolder: boolean): void {
    if (isCovered(path)) found.push(path);
    else if (isFolder) {
      // Rules judge resolved paths, so a link counts only through its target.
      const entries = entriesOf(path).filter((entry) => !entry.isSymbolicLink() && entry.name !== ".git");
      for (const entry of entries) visit(join(path, entry.name), entry.isDirectory());
    }
  }

  for (const base of new Set(bases)) if (existsSync(base)) visit(base, true);
  return found;
}
