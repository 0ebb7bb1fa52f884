// What a page's drawing says about its text: which words are struck, and which boxes are ticked.
import type { Drawing } from "./drawing.js";
import type { Box } from "./geometry.js";
import type { Glyph } from "./glyphs.js";

/** More are the dots of a plot, or letters that are drawn as shapes. */
const MAX_MARKS = 600;

/** Glyphs by the whole number of their baseline. */
function byBaseline(glyphs: Glyph[]): (top: number, bottom: number) => Glyph[] {
  const levels = new Map<number, Glyph[]>();
  for (const glyph of glyphs) {
    const level = levels.get(Math.floor(glyph.y));
    if (level) level.push(glyph);
    else levels.set(Math.floor(glyph.y), [glyph]);
  }
  return (top, bottom) =>
    Array.from({ length: Math.min(bottom - top + 2, 100) }, (_, n) => levels.get(Math.floor(top) + n) ?? []).flat();
}

const isUnder = ({ left, right }: Glyph, box: Box): boolean =>
  (left + right) / 2 > box.left && (left + right) / 2 < box.right;

/** A line through the middle of letters strikes them if it also ends with them, as a table's or a plot's does not. */
export function markStruck(glyphs: Glyph[], lines: Box[], areas: Box[]): void {
  if (lines.length + areas.length === 0) return;
  const between = byBaseline(glyphs);
  const level = lines.filter(({ left, right, top, bottom }) => right - left > bottom - top + 2);
  const rows = new Map<number, Glyph[]>();
  for (const line of level) {
    const y = Math.round((line.top + line.bottom) * 2) / 4;
    const row = rows.get(y) ?? between(y, y + 16).filter((glyph) => Math.abs((glyph.y - y) / glyph.size - 0.31) < 0.15);
    rows.set(y, row);
    const crossed = row.filter((glyph) => isUnder(glyph, line));
    const starts = crossed.some(({ left, size }) => left - line.left < size * 0.7);
    if (starts && crossed.some(({ right, size }) => line.right - right < size * 0.7))
      for (const glyph of crossed) glyph.isStruck = true;
  }
  for (const area of areas) {
    for (const glyph of between(area.top, area.bottom))
      glyph.isStruck ||= isUnder(glyph, area) && glyph.y - glyph.size / 3 > area.top;
  }
}

/** Small squares and circles before a text: a bullet, or a box that is open or has a shape or a letter in it. */
export function drawnBoxes(glyphs: Glyph[], marks: Drawing["marks"]): (Box & { text: string })[] {
  if (marks.length === 0 || marks.length > MAX_MARKS) return [];
  const between = byBaseline(glyphs);
  const widthOf = ({ left, right }: Box): number => right - left;
  const holds = (box: Box, inner: Box): boolean =>
    inner.left > box.left - 2 &&
    inner.right < box.right + 2 &&
    inner.top > box.top - 2 &&
    inner.bottom < box.bottom + 2;
  // A tick or the stroke of a cross has fewer corners than a box.
  const squares = marks.filter((mark) => mark.corners > 3 && Math.abs(widthOf(mark) - (mark.bottom - mark.top)) < 0.6);
  const outermost = squares.filter((box, index) => !squares.slice(0, index).some((other) => holds(other, box)));
  return outermost.flatMap((box) => {
    const beside = between((box.top + box.bottom) / 2 + 1, box.bottom + 3);
    const label = beside.find(({ left, size }) => left > box.right && left - box.right < size * 1.5);
    if (!label) return [];
    const letters = beside.filter((glyph) => isUnder(glyph, box));
    if (widthOf(box) < label.size * 0.55) return letters.length > 0 ? [] : { ...box, text: "•" };
    const inside = marks.filter((mark) => holds(box, mark));
    const hasTick = inside.some((mark) => !squares.includes(mark) || widthOf(mark) < widthOf(box) * 0.7);
    const isBox = hasTick || inside.some((mark) => mark.isOutlined);
    if (!isBox || !letters.every(({ text }) => /[xX✓✔✗✘]/.test(text))) return [];
    for (const letter of letters) letter.text = "";
    return { ...box, text: hasTick || letters.length > 0 ? "☒" : "☐" };
  });
}
