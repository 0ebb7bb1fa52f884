import { type Box, commonest } from "./geometry.js";
import type { Glyph } from "./glyphs.js";
import { asPlaced, fromTheRight, RIGHT_TO_LEFT, withBrackets } from "./right-to-left.js";

/** Text on one baseline, with no wide gap in it: a line of a paragraph or of a cell. */
export interface TextRun {
  text: string;
  left: number;
  right: number;
  y: number;
  size: number;
  /** Empty if there are several. */
  font: string;
  isMonospace: boolean;
  order: number;
  /** Its text is a whole table, as Markdown. */
  isBlock?: boolean;
}

/** Runs that stand side by side, from the left. */
export type Line = TextRun[];

interface Word extends Pick<Glyph, "left" | "right" | "y" | "size"> {
  glyphs: Glyph[];
}

/** In ems. */
const CELL_GAP = 0.9;
/** Prose seldom has one number after another, and a tight table often has. */
const NUMBER_GAP = 0.55;
/** How an index or a power starts. The ending of `1st` is clear with no mark. */
const SCRIPT = /^(?!(st|nd|rd|th|TM)$)[\d\p{Ll}\p{Lu}]/u;

/** Text is put together by where it stands, in whatever order it was drawn. `walls` are a table's upright rules. */
export function runsOf(glyphs: Glyph[], walls: Box[]): TextRun[] {
  const runs = linesOf(withInitials(wordsOf(glyphs))).flatMap((words) => {
    const y = words[0]?.y ?? 0;
    const near = walls.filter(({ top, bottom }) => top < y - 2 && bottom > y - 2);
    const joined: Word[] = [];
    for (const word of withoutDoubles(words)) {
      const last = joined.at(-1);
      if (last && word.left < last.right - word.size * 0.3 && fillsGaps(last, word)) continue;
      // A text that is too long for its cell runs on under the next.
      const run = joined.slice(-2).findLast((each) => continues(each, word, near));
      if (run) extend(run, word);
      else joined.push(word);
    }
    return joined;
  });
  return runs.map(runOf);
}

/** Groups by baseline, from the top, and each group from the left. */
export function linesOf<Item extends Pick<TextRun, "left" | "y" | "size">>(items: Item[]): Item[][] {
  const lines: Item[][] = [];
  let anchor: Item | undefined;
  for (const item of items.toSorted((one, other) => one.y - other.y)) {
    // Small type may be raised by half of the larger size.
    const reach = anchor && (item.size > anchor.size ? Math.min(item.size, anchor.size * 1.8) : item.size) / 2;
    const isLevel = anchor && reach && item.y - anchor.y < reach;
    if (isLevel) lines.at(-1)?.push(item);
    else lines.push([item]);
    // A raised letter may come first, and the line is measured from its body.
    if (!isLevel || item.size > (anchor?.size ?? 0) * 1.15) anchor = item;
  }
  return lines.map((line) => line.sort((one, other) => one.left - other.left));
}

/** Letters that were drawn one after the other, and touch. A raised or lowered word stays with the one before it. */
function wordsOf(glyphs: Glyph[]): Word[] {
  const words: Word[] = [];
  let previous: Glyph | undefined;
  for (const glyph of glyphs) {
    const { left, right, y, size } = glyph;
    const last = words.at(-1);
    const em = Math.max(size, last?.size ?? 0);
    const gap = last ? Math.max(left - last.right, last.left - right) / em : Infinity;
    const isBehind = previous && right - left > em * 0.1 && right < previous.left + em * 0.1;
    const goesBack = isBehind && !RIGHT_TO_LEFT.test(glyph.text + previous?.text);
    const isShifted = last && size < last.size * 0.85 && Math.abs(y - last.y) > size * 0.15;
    const isNear = gap < 0.4 && (!glyph.isSpaced || isShifted) && !goesBack;
    if (last && isNear && Math.abs(y - last.y) < em * 0.55 && em < Math.min(size, last.size) * 2.2)
      extend(last, { glyphs: [glyph], left, right, y, size });
    else words.push({ glyphs: [glyph], left, right, y, size });
    previous = glyph;
  }
  return words;
}

function extend(word: Word, more: Word): void {
  if (more.size > word.size * 1.15 && more.glyphs.length >= word.glyphs.length / 3)
    Object.assign(word, { y: more.y, size: more.size });
  word.left = Math.min(word.left, more.left);
  word.right = Math.max(word.right, more.right);
  for (const glyph of more.glyphs) word.glyphs.push(glyph);
}

/** A drop cap stands on the baseline of a later line, and belongs to the word beside its top. */
function withInitials(words: Word[]): Word[] {
  const usual = words[words.length >> 1]?.size ?? 0;
  return words.filter((initial) => {
    const glyph = initial.glyphs[0];
    if (!glyph || initial.glyphs.length > 1 || initial.size < usual * 1.8 || !/\p{Lu}/u.test(glyph.text)) return true;
    const isBeside = ({ left, y, size }: Word): boolean =>
      size * 1.8 < initial.size &&
      Math.abs(left - initial.right) < size &&
      y < initial.y + size / 2 &&
      y > initial.y - initial.size * 0.8;
    const [first] = words.filter(isBeside).sort((one, other) => one.y - other.y);
    if (!first) return true;
    first.glyphs.unshift({
      ...glyph,
      y: first.y,
      size: first.size,
      right: first.left,
      font: first.glyphs[0]?.font ?? glyph.font,
    });
    first.left = initial.left;
    return false;
  });
}

/** Text is drawn twice, a hair apart, to make it bold or give it a shadow. */
function withoutDoubles(words: Word[]): Word[] {
  const isDouble = (one: Glyph, other: Glyph): boolean =>
    one.text === other.text &&
    Math.abs(one.left - other.left) < Math.min(one.size * 0.15, (one.right - one.left) * 0.6) &&
    one.order !== other.order;
  // The letters of a ligature share one place, and follow each other with no shift at all.
  const isRepeat = (glyph: Glyph, before: Glyph | undefined): boolean =>
    before?.text === glyph.text && before.left !== glyph.left && isDouble(glyph, before);
  const kept: Word[] = [];
  for (const word of words) {
    const under = kept.slice(-3).flatMap((other) => (other.right > word.left ? other.glyphs : []));
    word.glyphs = word.glyphs.filter(
      (glyph, index, all) =>
        !isRepeat(glyph, all[index - 1]) && !(under.length > 0 && under.some((other) => isDouble(glyph, other))),
    );
    if (word.glyphs.length > 0) kept.push(word);
  }
  return kept;
}

/** Some writers draw a word's narrow letters after the rest. False if this is other text that lies over the run. */
function fillsGaps(run: Word, word: Word): boolean {
  const near = run.glyphs.filter(({ right }) => right > word.left);
  const isCovered = ({ left, right }: Glyph): boolean =>
    near.some((other) => other.left < (left + right) / 2 && other.right > (left + right) / 2);
  if (word.glyphs.some(isCovered)) return false;
  extend(run, word);
  run.glyphs.sort((one, other) => one.left - other.left);
  return true;
}

function continues(run: Word, word: Word, walls: Box[]): boolean {
  const gap = (word.left - run.right) / Math.max(run.size, word.size);
  const end = run.glyphs.at(-1);
  const start = word.glyphs[0];
  if (gap > CELL_GAP || gap < -1 || !end || !start) return false;
  if (gap > 0.1 && walls.some(({ left, right }) => right > run.right - 1 && left < word.left + 1)) return false;
  return gap < NUMBER_GAP || start.font.isMonospace || !(/\d/.test(end.text) && /[-−$€£\d]/.test(start.text));
}

function runOf({ glyphs: drawn, left, right, y, size }: Word): TextRun {
  const isTurned = drawn.some(({ text }) => text >= "\u0590" && RIGHT_TO_LEFT.test(text));
  const glyphs = isTurned ? asPlaced(drawn) : drawn;
  const isEven = glyphs.every((glyph) => glyph.size === size);
  const scripts = isEven ? [] : scriptsOf(glyphs, y, size);
  const pieces: string[] = [];
  glyphs.forEach((glyph, index) => {
    const before = glyphs[index - 1];
    const script = scripts[index];
    if (before && (script?.isSpaced ?? hasSpaceBetween(before, glyph, size))) pieces.push(" ");
    const text = script?.text ?? glyph.text;
    if (!glyph.isStruck) pieces.push(text);
    else pieces.push((before?.isStruck ? "" : "~~") + text + (glyphs[index + 1]?.isStruck ? "" : "~~"));
  });
  const font = glyphs[0]?.font;
  return {
    text: isTurned ? withBrackets(fromTheRight(pieces).join("")) : pieces.join(""),
    left,
    right,
    y,
    size: Math.round(((!isEven && commonest(glyphs, (glyph) => glyph.size)) || size) * 2) / 2 || 0.5,
    font: glyphs.every((glyph) => glyph.font === font) ? (font?.name ?? "") : "",
    isMonospace: glyphs.every((glyph) => glyph.font.isMonospace),
    order: glyphs.at(-1)?.order ?? 0,
  };
}

function hasSpaceBetween(before: Glyph, glyph: Glyph, size: number): boolean {
  const gap = (glyph.left - before.right) / size;
  const isApart = glyph.isSpaced || Math.abs(glyph.order - before.order) > 1;
  return gap > (isApart ? 0.06 : 0.4) || gap < -2 || before.order < 0 || glyph.order < 0;
}

/** How raised and lowered text changes the glyphs of a line, by their index: `10^6`, `H_2O`, `w_(s+1)`. */
function scriptsOf(glyphs: Glyph[], y: number, size: number): ({ text?: string; isSpaced?: boolean } | undefined)[] {
  const markOf = (glyph: Glyph): string =>
    glyph.size >= size * 0.85 ? " " : glyph.y < y - size * 0.15 ? "^" : glyph.y > y + size * 0.06 ? "_" : " ";
  const scripts: ReturnType<typeof scriptsOf> = [];
  for (const { index, 0: marks } of glyphs
    .map(markOf)
    .join("")
    .matchAll(/\^+|_+/g)) {
    const end = index + marks.length;
    const [before, first, after] = [glyphs[index - 1], glyphs[index] as Glyph, glyphs[end]];
    const text = glyphs.slice(index, end).reduce((all, glyph) => all + glyph.text, "");
    const isRaised = marks[0] === "^";
    // A line that starts with a raised sign is a footnote.
    if (index === 0 && isRaised) scripts[end] = { isSpaced: true };
    // A raised number is marked wherever it stands, be it a power or a footnote's mark.
    if (isRaised && /^[\d−-]/.test(text)) scripts[index] = { text: `^${first.text}` };
    else if (before && first.left - before.right < size * 0.25 && SCRIPT.test(text)) {
      // The A of LaTeX is no power.
      if (isRaised && after && !after.isSpaced && /\p{Lu}{2}/u.test(text + after.text)) continue;
      const isSum = /.[-−+=]./u.test(text);
      scripts[index] = { text: marks[0] + (isSum ? "(" : "") + first.text, isSpaced: false };
      if (isSum) scripts[end - 1] = { text: `${glyphs[end - 1]?.text})` };
    }
  }
  return scripts;
}
