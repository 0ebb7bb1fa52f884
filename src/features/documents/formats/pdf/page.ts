import { BOX, BULLET, code, heading, joinBlocks, listItem, table } from "../markdown.js";
import type { Annotations } from "./annotations.js";
import { inReadingOrder } from "./columns.js";
import type { Drawing } from "./drawing.js";
import { type Box, commonest, overlap, spanOf, turned } from "./geometry.js";
import type { Glyph } from "./glyphs.js";
import { drawnBoxes, markStruck } from "./marks.js";
import { withRuledTables } from "./ruled.js";
import { type Line, runsOf, type TextRun } from "./runs.js";
import { aligned, endOfTable, gridOf } from "./tables.js";

/** The most, in ems, from one line of a paragraph to the next. */
const LEADING = 1.5;
const HEADING_RATIO = 1.12;
const MAX_HEADING_CHARACTERS = 200;
/** The dots that lead to a page number in a table of contents. */
const LEADER = /( ?\.){8,} ?/g;
/** A bullet, or any other lone sign; or a number or letter that counts an item. */
const LABEL = new RegExp(String.raw`^(${BULLET.source}|${BOX.source}|[\p{So}❶-❿]|\d{1,3}[.)]|\(?[a-z]\)) `, "u");
const NUMBERING = /^(\(?([a-zA-Z]|[ivx]+|[IVX]+)[.)]|\d+(\.\d+)+\.?|o|\*)$/;
/** Fewer doubtful glyphs are a formula's brackets or a list's bullets. */
const MANY_DOUBTFUL = 10;
const DOUBT =
  "[A font on this page does not name its letters, so some may be wrong. ocr_image reads them by their look.]";
const ENTRY_FONT = { name: "", isMonospace: false };

/** The level of heading that a run's type stands for, or 0. */
type Ranking = (run: TextRun) => number;

/** The text in the page's main direction comes first. Headings that are turned within a table stay in it. */
export function pageText(glyphs: Glyph[], drawing: Drawing, { entries, struck, comments }: Annotations): string {
  const main = commonest(glyphs, ({ direction }) => direction) ?? 0;
  const facing = <Item extends Box>(items: Item[], direction: number): Item[] =>
    direction === 0 ? items : items.map((item) => ({ ...item, ...turned(item, direction) }));

  const frames = [...new Set([main, ...glyphs.map(({ direction }) => direction)])].map((direction) => {
    const own = glyphs.filter((glyph) => glyph.direction === direction);
    const [lines = [], edges = []] = [drawing.lines, drawing.edges].map((boxes) =>
      direction % 90 === 0 ? facing(boxes, direction) : [],
    );
    markStruck(own, lines, facing(struck, direction));
    const size = commonest(own, (glyph) => glyph.size) ?? 10;
    const added = direction === main ? [...facing(entries, main), ...drawnBoxes(own, facing(drawing.marks, main))] : [];
    const all = [...own.filter(({ text }) => text), ...added.map((entry) => asGlyph(entry, size))];
    const runs = runsOf(
      all,
      lines.filter(({ left, right, top, bottom }) => bottom - top > right - left + 4),
    );
    return {
      direction,
      runs,
      lines,
      rules: [...lines, ...edges].filter(({ left, right, top, bottom }) => right - left > bottom - top + 4),
    };
  });

  const [first, ...others] = frames;
  for (const frame of others) {
    const isAcross = frame.direction % 90 === 0 && (frame.direction - main) % 180 !== 0;
    if (!first || !isAcross || frame.runs.length > first.runs.length / 2) continue;
    const [body, headings] = [spanOf(first.runs), standingUp(frame.runs, frame.rules, main - frame.direction)];
    // One in the margin is a stamp, and one alone the title of an axis.
    if (headings.length < 2 || headings.every(({ left }) => left < body.left || left > body.right)) continue;
    first.runs.push(...headings);
    frame.runs = [];
  }

  const levelOf = rankHeadings(first?.runs ?? []);
  const blocks = frames.flatMap(({ runs, lines, rules }) =>
    inReadingOrder(withRuledTables(runs, lines), rules).flatMap((part) =>
      blocksOf(part.flatMap(withBlocksApart).map(withLabel), rules, levelOf),
    ),
  );
  const doubt = glyphs.filter(({ isDoubtful }) => isDoubtful).length >= MANY_DOUBTFUL ? DOUBT : "";
  return withFootnotes(joinBlocks([doubt, ...blocks, comments.join("\n")]).replace(LEADER, " … "));
}

function asGlyph({ text, left, right, top, bottom }: Box & { text: string }, size: number): Glyph {
  const y = Math.min((top + bottom) / 2 + size * 0.3, top + size * 1.5);
  return { text, left, right, y, size, direction: 0, font: ENTRY_FONT, order: -1, isSpaced: true };
}

/** Paragraphs that are a quarter turn from the page, each as one upright run at the foot of those beside it. */
function standingUp(runs: TextRun[], rules: Box[], turn: number): TextRun[] {
  const boxes: (TextRun & Box)[] = [];
  for (const run of runs) {
    const isAbove = (box: Box): boolean =>
      overlap(box, run) > 0 &&
      run.y - box.bottom < run.size * 1.35 &&
      !rules.some((rule) => rule.top > box.bottom && rule.top < run.y - run.size / 2 && overlap(rule, run) > 0);
    const above = boxes.findLast(isAbove);
    if (above) Object.assign(above, spanOf([above, run]), { bottom: run.y, text: `${above.text} ${run.text}` });
    else boxes.push({ ...run, top: run.y - run.size * 0.8, bottom: run.y });
  }
  const stood = boxes.map((box) => ({ ...box, ...turned(box, turn) }));
  return stood.map((box) => {
    const beside = stood.filter(({ top, bottom }) => top < box.bottom && bottom > box.top);
    return { ...box, y: Math.max(...beside.map(({ bottom }) => bottom)) };
  });
}

/** Type that is clearly larger than most of the page is a heading's. So is type of the usual size in such a font. */
function rankHeadings(runs: TextRun[]): Ranking {
  const body = commonest(runs, ({ size }) => size) ?? 0;
  const bodyFont = commonest(
    runs.filter(({ font }) => font),
    ({ font }) => font,
  );
  const large = runs.filter(({ size, text }) => size > body * HEADING_RATIO && /\p{L}/u.test(text));
  const sizes = [...new Set(large.map(({ size }) => size))].sort((one, other) => other - one);
  const fonts = new Set(
    large.filter(({ font, isMonospace }) => font && font !== bodyFont && !isMonospace).map(({ font }) => font),
  );
  return ({ size, font }) => sizes.indexOf(size) + 1 || (size === body && fonts.has(font) ? sizes.length + 1 : 0);
}

function withBlocksApart(line: Line): Line[] {
  const blocks = line.filter(({ isBlock }) => isBlock).map((run) => [run]);
  return blocks.length === 0
    ? [line]
    : [line.filter(({ isBlock }) => !isBlock), ...blocks].filter((each) => each.length > 0);
}

/** A label is set off from its item by a tab, which makes no table of a list. A raised number labels a footnote. */
function withLabel(line: Line): Line {
  const [label, item] = line;
  if (!label || !item || line.length > 2 || item.isMonospace || item.left - label.right > item.size * 4) return line;
  if (/^\d+$/.test(label.text) && label.y < item.y - item.size * 0.15)
    return [asOneRun([{ ...label, text: `^${label.text}` }, item])];
  const isLabel = LABEL.exec(`${label.text} `)?.[1] === label.text || NUMBERING.test(label.text);
  return isLabel && /\p{L}/u.test(item.text) ? [asOneRun(line)] : line;
}

function blocksOf(lines: Line[], rules: Box[], levelOf: Ranking): string[] {
  const blocks: string[] = [];
  /** Where the open list items start, outermost first. */
  let indents: number[] = [];

  function paragraph(runs: TextRun[]): string {
    const { left = 0, size = 0 } = runs[0] ?? {};
    const text = runs.map((run) => run.text).join("\n");
    const [, label] = LABEL.exec(text) ?? [];
    indents = label ? [...indents.filter((indent) => indent < left - size / 2), left] : [];
    const level = text.length < MAX_HEADING_CHARACTERS ? Math.min(...runs.map(levelOf)) : 0;
    if (level > 0) return heading(level, text);
    return label ? listItem(indents.length - 1, label, text.slice(label.length)) : text;
  }

  for (let start = 0, end = 0; start < lines.length; start = end) {
    const [first] = lines[start] ?? [];
    if (first?.isBlock) {
      blocks.push(first.text);
      end = start + 1;
      continue;
    }
    const [codeEnd, tableEnd] = [endOfCode(lines, start), endOfTable(lines, start)];
    end = Math.max(codeEnd, tableEnd);
    if (end > start) {
      const grid = tableEnd > codeEnd && gridOf(lines.slice(start, end), rules);
      blocks.push(grid ? table(grid) : code(aligned(lines.slice(start, end))));
      continue;
    }
    const runs: TextRun[] = [];
    for (; end < lines.length; end++) {
      const run = asOneRun(lines[end] ?? []);
      if (end > start && (!goesOn(runs, run) || endOfTable(lines, end) > end)) break;
      runs.push(run);
    }
    blocks.push(paragraph(runs));
  }
  return blocks;
}

function endOfCode(lines: Line[], start: number): number {
  const isCode = (index: number): boolean => {
    const [run, above = run] = [lines[index]?.[0], index > start ? lines[index - 1]?.[0] : undefined];
    return (
      !!run &&
      !!lines[index]?.every(({ isMonospace }) => isMonospace) &&
      run.y - (above?.y ?? 0) < run.size * LEADING * 3
    );
  };
  let end = start;
  while (isCode(end)) end++;
  return end;
}

/** Outside a table, a wide gap is only a space. */
function asOneRun(line: Line): TextRun {
  const longest = line.reduce((best, run) => (run.text.length > best.text.length ? run : best));
  const font = line.every((run) => run.font === longest.font) ? longest.font : "";
  return { ...longest, ...spanOf(line), font, text: line.map(({ text }) => text).join(" ") };
}

function goesOn(paragraph: TextRun[], run: TextRun): boolean {
  const [first = run, last = run] = [paragraph[0], paragraph.at(-1)];
  const leavesList = LABEL.test(first.text) && run.left < first.left - 1;
  const isClose =
    (run.y - last.y) / run.size < (/^\p{Ll}/u.test(run.text) && !run.isMonospace ? LEADING * 1.7 : LEADING);
  return (
    isClose &&
    !run.isBlock &&
    overlap(run, last) > -run.size * 3 &&
    Math.abs(run.size - last.size) <= 0.5 &&
    !LABEL.test(run.text) &&
    !leavesList
  );
}

/** A raised number is a footnote's mark if a line of the page starts with the same. */
function withFootnotes(text: string): string {
  const numbers = [...text.matchAll(/^\^(\d+) /gm)].map(([, number]) => number);
  return text
    .replace(/^\^(\d+) /gm, "[^$1]: ")
    .replace(/(?<!\[)\^(\d+)/g, (mark, number) => (numbers.includes(number) ? `[${mark}]` : mark));
}
