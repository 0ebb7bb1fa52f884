import { structuredPatch } from "diff";
import { type FileDiff, plural } from "../../core/index.js";
import { changedPart } from "./changed-part.js";

const MAX_LINES = 120;

export function diffOf(path: string, from: string, to: string, maxLines = MAX_LINES): FileDiff {
  const { before, after, skipped } = changedPart(from, to);
  const patch = structuredPatch("", "", before, after, "", "", { context: 2, timeout: 500 });
  const hunks = patch?.hunks ?? [replacedWhole(before, after)];
  const lines = hunks.flatMap(({ oldStart, oldLines, newStart, newLines, lines: body }) => [
    `@@ -${oldStart + skipped},${oldLines} +${newStart + skipped},${newLines} @@`,
    ...body.filter((line) => !line.startsWith("\\")),
  ]);
  const shown = lines.slice(0, maxLines);
  if (lines.length > maxLines) shown.push(`… ${plural(lines.length - maxLines, "more line")}`);
  const count = (sign: string): number => lines.filter((line) => line.startsWith(sign)).length;
  return { path, diff: shown.join("\n"), added: count("+"), removed: count("-") };
}

function replacedWhole(before: string, after: string): ReturnType<typeof structuredPatch>["hunks"][number] {
  const [old, fresh] = [before.split("\n"), after.split("\n")];
  const lines = [...old.map((line) => `-${line}`), ...fresh.map((line) => `+${line}`)];
  return { oldStart: 1, oldLines: old.length, newStart: 1, newLines: fresh.length, lines };
}
