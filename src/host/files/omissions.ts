// A model that rewrites a file knows only the page that it was shown, and may copy the page's marks or abridge it.

import { diffArrays } from "diff";
import { plural, summarise, ToolError } from "../../core/index.js";
import { changedPart } from "./changed-part.js";
import { EVERY_LINE, joinRanges, type LineRange } from "./ledger.js";

const CLIP_MARK = /(.{20})… \[line clipped\]$/;
const PAGE_FOOTER = /^\[(More follows|The file has [\d.]+ \w+)\. Go on with offset=\d+\.\]$/;
const NUMBERED = /^\s*(\d+)\|( |$)/;

const COMMENT = /^\s*(\/\/|#|--|;|%|\{?\/?\*|<!--|[([]?(\.\.\.|…)( |$)|[([].*[)\]]$)/;
const ELLIPSIS = /\.\.\.|…/;
const THE_REST = /\b(rest|remainder|remaining|existing|previous|original|other|everything else)\b/i;
const AS_IT_WAS =
  /\b(unchanged|unmodified|omitted|(stays?|remains?|is|are) the same|(same )?as before|as is|for brevity|goes here)\b/i;
const REST_OF_FILE = /\brest of (the )?(code|file|class|module|implementation|document)\W*$/i;
/** Fewer than this, and such a comment is more likely meant as it stands. */
const LEAST_REPLACED = 3;
const MOST_LINES = 2 ** 32;

function standsForMore(line: string): boolean {
  if (line.length > 200 || !COMMENT.test(line)) return false;
  const signs = [ELLIPSIS, THE_REST, AS_IT_WAS].filter((sign) => sign.test(line));
  return signs.length > 1 || REST_OF_FILE.test(line);
}

/** Refuses new text that holds a page's marks, or a comment in place of the lines that it drops. */
export function refuseStandIns(name: string, from: string, to: string): void {
  const { before, after } = changedPart(from, to);
  const [oldLines, newLines] = [before.split("\n"), after.split("\n")];
  const old = new Set(oldLines);
  const added = newLines.filter((line) => !old.has(line));
  const refuse = (why: string): never => {
    throw new ToolError(`Nothing was written to ${name}: ${why}`);
  };

  const isClipped = (line: string): boolean => {
    const ending = line.endsWith("]") && CLIP_MARK.exec(line.slice(-40))?.[1];
    return !!ending && before.includes(ending);
  };
  if (added.some((line) => isClipped(line) || PAGE_FOOTER.test(line)))
    refuse("the text holds a mark of where read_file cut it. Change only the parts that you mean, with edit_file.");
  if (isNumbered(newLines) && !isNumbered(oldLines))
    refuse('its lines start with the numbers that read_file adds, as in "1| ". Leave them out, or use the shell.');

  const note = added.find(standsForMore);
  const kept = new Set(note ? newLines : []);
  const dropped = note ? oldLines.filter((line) => line.trim() && !kept.has(line)).length : 0;
  // Lines that were rewritten have as many new ones in their place.
  if (note && dropped >= LEAST_REPLACED && (dropped > added.length || ELLIPSIS.test(note))) {
    refuse(
      `the placeholder "${summarise(note.trim(), 80)}" would be saved in place of ${plural(dropped, "line")}. ` +
        "Write them out, or change only the parts that you mean, with edit_file. If it is meant, reword it.",
    );
  }
}

/** Whether it starts at a numbered line, and most lines count on from the one before. */
function isNumbered(lines: string[]): boolean {
  if (!NUMBERED.test(lines[0] ?? "")) return false;
  const numbers = lines.filter(Boolean).map((line) => Number(NUMBERED.exec(line)?.[1]));
  const following = numbers.filter((number, index) => number - 1 === numbers[index - 1]).length;
  return following > 0 && (following + 1) * 2 > numbers.length;
}

/** Refuses a whole new text that lacks lines which the model was never shown. */
export function refuseUnseenLoss(name: string, before: string, after: string, seen: LineRange[]): void {
  const lines = before.split("\n");
  const isSeen = flagsOf(seen, lines.length);
  const unseen = [...lines.keys()].filter((index) => !isSeen[index] && lines[index]?.trim());
  if (unseen.length === 0) return;
  const left = new Map<string | undefined, number>();
  for (const line of after.split("\n")) left.set(line, (left.get(line) ?? 0) + 1);
  const lost = unseen.filter((index) => {
    const copies = left.get(lines[index]) ?? 0;
    left.set(lines[index], copies - 1);
    return copies <= 0;
  });
  const [first = 0] = unseen;
  if (lost.length === 0) return;
  const rest = unseen.length === 1 ? " and limit=1, which shows more of a long line" : "";
  throw new ToolError(
    `Nothing was written to ${name}: that would drop ${plural(lost.length, "line")} that you have not seen whole. ` +
      `Change a part with edit_file, or first read on with offset=${first + 1}${rest}. ` +
      "To discard the file, remove it first.",
  );
}

/** The lines of the new text that the model knows: those that it had seen, and those that it wrote. */
export function seenAfter(from: string, to: string, seen: LineRange[]): LineRange[] {
  const { before, after, skipped } = changedPart(from, to);
  const [oldLines, newLines] = [before, after].map((text) => text.replace(/\n$/, "").split("\n")) as [
    string[],
    string[],
  ];
  const end = skipped + oldLines.length;
  const isSeen = flagsOf(within(seen, skipped + 1, end, -skipped), oldLines.length);
  if (before.length === from.length && !isSeen.includes(0)) return EVERY_LINE;
  const shift = newLines.length - oldLines.length;
  const known = [
    ...within(seen, 1, skipped, 0),
    ...(before.length < from.length ? within(seen, end + 1, MOST_LINES, shift) : []),
  ];
  let [oldIndex, number] = [0, skipped];
  for (const { added, removed, count } of diffArrays(oldLines, newLines, { timeout: 500 }) ?? []) {
    for (let step = 0; step < count; step++) {
      if (!removed) number++;
      if (added || (isSeen[oldIndex++] && !removed)) known.push([number, number]);
    }
  }
  return joinRanges(known);
}

/** The parts of the ranges that lie between two lines, moved by `shift`. */
function within(ranges: LineRange[], first: number, last: number, shift: number): LineRange[] {
  return ranges
    .map(([from, to]): LineRange => [Math.max(from, first) + shift, Math.min(to, last) + shift])
    .filter(([from, to]) => from <= to);
}

function flagsOf(ranges: LineRange[], count: number): Uint8Array {
  const flags = new Uint8Array(count);
  for (const [first, last] of ranges) flags.fill(1, first - 1, last);
  return flags;
}
