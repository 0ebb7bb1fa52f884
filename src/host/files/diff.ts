import { structuredPatch } from "diff";
import { countBreaks, type FileDiff, plural } from "../../core/index.js";
import { changedPart } from "./changed-part.js";

const MAX_LINES = 120;
/** Even a whole diff ends here: a line that is shown takes a hundred times the memory of a short one in a file. */
export const MAX_WHOLE_LINES = 100_000;
/** Of both sides together. To split more into lines takes seconds and gigabytes, before the search has begun. */
const MAX_SEARCHED_LINES = 1_000_000;

type Hunk = ReturnType<typeof structuredPatch>["hunks"][number];

interface Changes {
  /** They may end early, but not before the lines that are shown. */
  hunks: Hunk[];
  added: number;
  removed: number;
  /** Of the whole diff. */
  lineCount: number;
}

export function diffOf(path: string, from: string, to: string, maxLines = MAX_LINES): FileDiff {
  const most = Math.min(maxLines, MAX_WHOLE_LINES);
  const { before, after, skipped } = changedPart(from, to);
  const { hunks, added, removed, lineCount } = compared(before, after) ?? replacedWhole(before, after, most);
  const shown = hunks
    .flatMap(({ oldStart, oldLines, newStart, newLines, lines }) =>
      [`@@ -${oldStart + skipped},${oldLines} +${newStart + skipped},${newLines} @@`].concat(lines.slice(0, most)),
    )
    .slice(0, most);
  if (lineCount > most) shown.push(`… ${plural(lineCount - most, "more line")}`);
  return { path, diff: shown.join("\n"), added, removed };
}

/** Undefined where the search for shared lines takes too long. */
function compared(before: string, after: string): Changes | undefined {
  if (countBreaks(before) + countBreaks(after) > MAX_SEARCHED_LINES) return undefined;
  const patch = structuredPatch("", "", before, after, "", "", { context: 2, timeout: 500 });
  if (!patch) return undefined;
  const hunks = patch.hunks.map((hunk) => ({ ...hunk, lines: hunk.lines.filter((line) => !line.startsWith("\\")) }));
  const lines = hunks.flatMap((hunk) => hunk.lines);
  const count = (sign: string): number => lines.filter((line) => line.startsWith(sign)).length;
  return { hunks, added: count("+"), removed: count("-"), lineCount: hunks.length + lines.length };
}

function replacedWhole(before: string, after: string, most: number): Changes {
  const countOf = (text: string): number => countBreaks(text) + Number(text !== "" && !text.endsWith("\n"));
  const [removed, added] = [countOf(before), countOf(after)];
  const old = before.split("\n", Math.min(removed, most)).map((line) => `-${line}`);
  const fresh = after.split("\n", Math.min(added, most - old.length)).map((line) => `+${line}`);
  const hunk = { oldStart: 1, oldLines: removed, newStart: 1, newLines: added, lines: old.concat(fresh) };
  return { hunks: [hunk], added, removed, lineCount: 1 + removed + added };
}
