// Lines with gaps in them: a grid where every cell has one sure place, and else text that is aligned as on the page.
import { type Box, commonest, overlap, type Span, spanOf } from "./geometry.js";
import type { Line, TextRun } from "./runs.js";

/** In ems: the most from one row to the next, and from one line of a cell to the next. */
const [ROW_REACH, CELL_LEADING] = [4, 1.4];
export const AMOUNT = /^[-−+(]?[$€£]? ?\d[\d.,:/ ]*[%)]?$/;
/** In ems. It is more than a letter's width, which keeps aligned text short. */
const COLUMN_WIDTH = 0.8;
const MAX_INDENT = 300;

type Row = TextRun[][];

const yOf = (line: Line | undefined): number => line?.[0]?.y ?? Number.NaN;
const dropTo = (line: Line | undefined, above: Line | undefined): number =>
  (yOf(line) - yOf(above)) / (line?.[0]?.size ?? 1);

/** Where the table ends that starts at this line. It is `start` if none does. */
export function endOfTable(lines: Line[], start: number): number {
  if ((lines[start]?.length ?? 0) < 2) return start;
  let [end, full] = [start + 1, 1];
  for (let at = end; dropTo(lines[at], lines[at - 1]) < ROW_REACH && at - end < 6; at++) {
    const [line = [], last = []] = [lines[at], lines[end - 1]];
    const [run] = line;
    if (run?.isBlock) break;
    if (!run || line.length > 1) {
      [end, full] = [at + 1, full + 1];
      continue;
    }
    // A lone run is a cell's further line or a row's label, unless it reaches under several cells as prose does.
    const cells = lines.slice(start, end).findLast((each) => each.length > 1) ?? last;
    if (
      cells.filter((cell) => overlap(cell, run) > 0).length > 1 &&
      run.right - run.left > (spanOf(cells).right - spanOf(cells).left) / 2
    )
      break;
    if (
      at === end &&
      dropTo(line, last) < CELL_LEADING &&
      cells.some((cell) => overlap(cell, run) > 0 && Math.abs(cell.size - run.size) < 1)
    )
      end++;
  }
  return full > 1 ? end : start;
}

/** The cells' texts. Undefined if a run fits no one column, or a line no one row. `rules` are the page's level lines. */
export function gridOf(lines: Line[], rules: Box[]): string[][] | undefined {
  const columns = columnsOf(lines);
  if (!columns || columns.length < 2) return undefined;
  const placed = lines.map((line) => columns.map((column) => line.filter((run) => overlap(run, column) >= 0)));
  if (placed.some((row) => row.some((cell) => cell.length > 1))) return undefined;

  const whole = spanOf(columns);
  const near = rules.filter((rule) => overlap(rule, whole) > 0);
  const drops = lines.map((line, index) => dropTo(line, lines[index - 1]));
  const loosest = Math.max(...drops.slice(1));
  const isRuled = lines.map((line, index) =>
    near.some(({ top }) => top > yOf(lines[index - 1]) && top < yOf(line) - (line[0]?.size ?? 0) / 2),
  );
  const hasRules = isRuled.some(Boolean);

  const groups: Row[][] = [];
  for (const [index, row] of placed.entries()) {
    const drop = drops[index] ?? 0;
    const isTight =
      drop < CELL_LEADING && (hasRules || drop < loosest - 0.2 || row[0]?.length === 0 || row.flat().length === 1);
    if (isTight && !isRuled[index]) groups.at(-1)?.push(row);
    else groups.push([row]);
  }
  const rows = groups.flatMap((group): (Row | undefined)[] => {
    const joined = columns.map((_, column) => group.flatMap((row) => row[column] ?? []));
    if (group.length === 1 || isOneRow(joined, columns)) return [joined];
    const isApart = (row: Row, index: number): boolean =>
      index === 0 || dropTo(row.flat(), group[index - 1]?.flat()) > 0.9;
    return group.map((row, index) => (row.flat().length > 1 && isApart(row, index) ? row : undefined));
  });
  if (rows.length < 2 || rows.includes(undefined)) return undefined;
  return rows.map((row = []) => row.map((cell) => cell.map(({ text }) => text).join(" ")));
}

/** The stretches that hold text, with clear space from top to bottom between them. */
function columnsOf(lines: Line[]): Span[] | undefined {
  const columns: (Span & { isHeaded: boolean; isFilled: boolean })[] = [];
  for (const run of lines.flat().sort((one, other) => one.left - other.left)) {
    let last = columns.at(-1);
    if (!last || run.left >= last.right) {
      last = { left: run.left, right: run.right, isHeaded: false, isFilled: false };
      columns.push(last);
    }
    last.right = Math.max(last.right, run.right);
    last[lines[0]?.includes(run) ? "isHeaded" : "isFilled"] = true;
  }
  // Numbers keep to the right of a wide column, and may so be clear of the heading at its left.
  for (let index = columns.length - 1; index >= 0; index--) {
    const [before, column, after] = [columns[index - 1], columns[index], columns[index + 1]];
    if (!column || column.isFilled) continue;
    if (after && !after.isHeaded) columns.splice(index, 2, { ...after, left: column.left, isHeaded: true });
    else if (before && !before.isHeaded) return undefined;
  }
  return columns;
}

/** Lines are one row if each cell's text was only wrapped, and they are not as many rows that lie close together. */
function isOneRow(cells: Row, columns: Span[]): boolean {
  const isWrapped = (cell: TextRun[], column: number): boolean =>
    cell.slice(1).every((run, index) => wasWrapped(cell[index] ?? run, run, columns[column] ?? run));
  const counts = cells.map((cell) => cell.length).filter(Boolean);
  return cells.every(isWrapped) && !isPairs(cells) && new Set(counts).size > 1;
}

/** Whether a run goes on with the one above it, which had no room for its first word. */
export function wasWrapped(above: TextRun, run: TextRun, room: Span): boolean {
  const firstWord = ((run.right - run.left) * (`${run.text} `.indexOf(" ") + 1)) / run.text.length;
  const isFull = above.right - above.left + firstWord + run.size > room.right - room.left;
  return !(AMOUNT.test(above.text) && AMOUNT.test(run.text)) && (isFull || /^[\p{Ll}(]/u.test(run.text));
}

/** Two cells that each have a line for every line of the other, and no sentence, are a list of pairs. */
export function isPairs(cells: Row): boolean {
  const lists = cells.filter((cell) => cell.length > 2 && !cell.slice(1).some(({ text }) => /^\p{Ll}/u.test(text)));
  return new Set(lists.map((cell) => cell.length)).size < lists.length;
}

/** Whatever is wholly to the right of something on the page is so here too, and what starts together stays so. */
export function aligned(drawn: Line[]): string {
  const isMonospace = drawn.flat().every((run) => run.isMonospace);
  const lines = isMonospace ? drawn : flushLeft(drawn);
  const runs = lines.flat();
  const [margin, size] = [spanOf(runs).left, commonest(runs, (run) => run.size) ?? 1];
  const width = isMonospace
    ? commonest(runs, ({ left, right, text }) => Math.round(((right - left) / text.length) * 100) / 100) || size / 2
    : size * COLUMN_WIDTH;
  const starts = new Map<TextRun, number>();
  const byRight = runs.toSorted((one, other) => other.right - one.right);
  let cleared = 0;
  for (const run of runs.toSorted((one, other) => one.left - other.left)) {
    for (let last = byRight.at(-1); !isMonospace && last && last.right < run.left - size * 0.3; last = byRight.at(-1)) {
      cleared = Math.max(cleared, (starts.get(last) ?? 0) + last.text.length + 2);
      byRight.pop();
    }
    starts.set(run, Math.min(Math.max(cleared, Math.round((run.left - margin) / width)), MAX_INDENT));
  }
  const texts = lines.map((line) =>
    line.reduce((text, run) => (text && `${text} `).padEnd(starts.get(run) ?? 0) + run.text, ""),
  );
  const drops = lines.slice(1).map((line, index) => dropTo(line, lines[index]));
  const step = drops.sort((one, other) => one - other)[drops.length >> 1] ?? 0;
  return texts
    .map((text, index) => (dropTo(lines[index], lines[index - 1]) > Math.max(step * 1.7, 2) ? `\n${text}` : text))
    .join("\n");
}

/** Numbers that end together are made to start together, since letters here are not as wide as there. */
function flushLeft(lines: Line[]): Line[] {
  const lefts = new Map<number, number>();
  const keysOf = ({ right }: TextRun): number[] => [Math.floor(right), Math.ceil(right)];
  for (const run of lines.flat().filter(({ text }) => !/\p{L}{2}/u.test(text))) {
    for (const key of keysOf(run)) lefts.set(key, Math.min(lefts.get(key) ?? Infinity, run.left));
  }
  return lines.map((line) =>
    line.map((run, index) => {
      const left = Math.min(run.left, ...keysOf(run).map((key) => lefts.get(key) ?? Infinity));
      return left > (line[index - 1]?.right ?? -Infinity) + run.size * 0.3 ? { ...run, left } : run;
    }),
  );
}
