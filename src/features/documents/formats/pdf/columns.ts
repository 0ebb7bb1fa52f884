// Tells a page's columns, which are read one after the other, from a table's, which are read across.
import { type Box, spanOf } from "./geometry.js";
import { EAST_ASIAN } from "./glyphs.js";
import { RIGHT_TO_LEFT } from "./right-to-left.js";
import { type Line, linesOf, type TextRun } from "./runs.js";

/** In ems. A narrower line is a cell's. */
const NARROWEST_COLUMN = 9;
const CASELESS = /[\p{Script=Arabic}\p{Script=Hebrew}\p{Script=Thai}\p{Script=Devanagari}]/u;

/** Lines that a gutter runs through, from `start` up to `end`. */
interface Band {
  start: number;
  end: number;
  gutter: number;
}

/** A page's lines, in stretches that are each read from top to bottom. `rules` are its level lines. */
export function inReadingOrder(runs: TextRun[], rules: Box[]): Line[][] {
  const lines = linesOf(runs);
  const bands = guttersOf(lines).flatMap((gutter) =>
    [true, false].flatMap((byOrder) =>
      bandsAt(lines, gutter, byOrder).filter((band) => isColumns(lines, band, rules, byOrder)),
    ),
  );
  const [band] = bands.sort((one, other) => other.end - other.start - (one.end - one.start));
  if (!band) return lines.length > 0 ? [lines] : [];
  const sides = sidesOf(lines, band);
  const isFromRight = sides.flat().filter(({ text }) => RIGHT_TO_LEFT.test(text)).length > sides.flat().length / 2;
  const parts = [
    lines.slice(0, band.start).flat(),
    ...(isFromRight ? sides.reverse() : sides),
    lines.slice(band.end).flat(),
  ];
  return parts.flatMap((part) => inReadingOrder(part, rules));
}

/** Just before each place where several runs start that have others to their left, on their line or one near it. */
function guttersOf(lines: Line[]): number[] {
  const counts = new Map<number, number>();
  const runs = lines.flat();
  const margin = spanOf(runs).left;
  for (const { left, size } of runs) {
    if (left - margin > size * 5) counts.set(Math.floor(left), (counts.get(Math.floor(left)) ?? 0) + 1);
  }
  return runs.some(isWide)
    ? [...counts]
        .filter(([, count]) => count > 1)
        .sort(([, one], [, other]) => other - one)
        .slice(0, 12)
        .map(([left]) => left - 2)
    : [];
}

/**
 * Writers draw all of one column and then all of the next, but a table row by row. `byOrder` ends a band where that
 * no longer holds, which keeps a wide table or a running head out of the columns under it.
 */
function bandsAt(lines: Line[], gutter: number, byOrder: boolean): Band[] {
  const bands: Band[] = [];
  let drawn = [spanOf([]), spanOf([])];
  for (const [index, line] of lines.entries()) {
    if (line.some(({ left, right }) => left < gutter && right > gutter)) continue;
    const own = [true, false].map((isLeft) =>
      spanOf(
        line
          .filter(({ left, order }) => left < gutter === isLeft && order >= 0)
          .map(({ order }) => ({ left: order, right: order })),
      ),
    );
    const [left = spanOf([]), right = left] = own.map((span, side) => spanOf([span, drawn[side] ?? span]));
    const last = bands.at(-1);
    const goesOn = last?.end === index && (!byOrder || left.right < right.left || right.right < left.left);
    if (goesOn) last.end++;
    else bands.push({ start: index, end: index + 1, gutter });
    drawn = goesOn ? [left, right] : own;
  }
  return bands.filter(({ start, end }) => end - start > 2);
}

function sidesOf(lines: Line[], { start, end, gutter }: Band): [TextRun[], TextRun[]] {
  const runs = lines.slice(start, end).flat();
  return [runs.filter(({ left }) => left < gutter), runs.filter(({ left }) => left >= gutter)];
}

function isColumns(lines: Line[], band: Band, rules: Box[], isDrawnApart: boolean): boolean {
  const sides = sidesOf(lines, band).map((side) => linesOf(side));
  const [left = [], right = []] = sides;
  if (left.length < 2 || right.length < 2) return false;
  const [top = 0, bottom = 0] = [lines[band.start]?.[0]?.y, lines[band.end - 1]?.[0]?.y];
  const crossing = rules.filter(
    (rule) => rule.top > top && rule.top < bottom && rule.left < band.gutter && rule.right > band.gutter - 4,
  );
  if (new Set(crossing.map(({ top }) => Math.round(top / 4))).size > 1) return false;

  const [less = 0, more = 0] = [
    shareOfProse(left.map((line) => line.slice(-1))),
    shareOfProse(right.map((line) => line.slice(0, 1))),
  ].sort();
  if (!isDrawnApart) return less > 0.55 && Math.min(left.length, right.length) > 5;
  // A table's cells share their baselines. A sidebar's lines, or those of a table in the other column, seldom do.
  const isLevel = (line: Line): boolean => left.some(([other]) => Math.abs((other?.y ?? 0) - (line[0]?.y ?? 0)) < 0.5);
  const level = right.filter(isLevel).length / Math.min(left.length, right.length);
  return less > 0.2 || (more > 0.3 && level < 0.5);
}

const isWide = ({ left, right, size }: TextRun): boolean => right - left > size * NARROWEST_COLUMN;

/** The share of lines whose sentence goes on in the next. */
function shareOfProse(lines: Line[]): number {
  const flowing = lines.filter(([run], index) => {
    const next = lines[index + 1]?.[0];
    if (!run || !next || !isWide(run) || next.y - run.y > run.size * 2.5) return false;
    const isFlush = Math.abs(run.right - next.right) < run.size && Math.abs(run.left - next.left) < run.size;
    return (
      /^\p{Ll}/u.test(next.text) ||
      (isFlush && (EAST_ASIAN.test(run.text) || CASELESS.test(run.text) || /\p{Ll}{2} \p{Ll}+ \p{Ll}/u.test(run.text)))
    );
  });
  return flowing.length / lines.length;
}
