import { isLevel, joinRuns, type PdfLine } from "./lines.js";

type Cell = PdfLine[];
type Row = Cell[];
type Span = { left: number; right: number };

/** Anything taller is a column of the page. */
const MAX_CELL_LINES = 12;
/** The most, in ems, from one line of a cell to the next. */
const CELL_LEADING = 1.35;
/** How far, in ems, a cell may start above the one before it, and a row below the one before it. */
const REACH = 4;

/** A page's lines, with a table in place of each run of rows whose cells stand under each other. */
export function findTables(lines: PdfLine[]): (PdfLine | string[][])[] {
  const runs: Row[][] = [];
  for (const row of rowsOf(lines)) {
    const run = runs.at(-1);
    if (run && isNextRow(run.at(-1) ?? [], row)) run.push(row);
    else runs.push([row]);
  }
  return runs.flatMap((rows): (PdfLine | string[][])[] => {
    const columns = columnsOf(rows);
    return rows.length > 1 && columns.length > 1 ? [rows.map((row) => placed(row, columns))] : rejoined(rows.flat(2));
  });
}

function isNextRow(above: Row, row: Row): boolean {
  const isClose = (line: PdfLine): boolean =>
    above.flat().some(({ y }) => line.y > y && line.y - y < line.size * REACH);
  return above.length > 1 && row.length > 1 && row.flat().some(isClose);
}

/** A row is drawn cell by cell, so a line to the right of the last, and no lower than the row, starts a cell. */
function rowsOf(lines: PdfLine[]): Row[] {
  const rows: Row[] = [];
  for (const line of lines) {
    const row = rows.at(-1) ?? [];
    const [cell = [], previous] = [row.at(-1), row.at(-2)];
    const isBeside = cell.every((each) => each.right <= line.left) && row.flat().some((each) => reaches(each, line));
    if (isBeside && (previous ? startsNear(row, line) : gatherFirstCell(rows, line))) row.push([line]);
    else if (previous && line.left >= spanOf(previous).right && isNextLine(cell, line)) cell.push(line);
    else rows.push([[line]]);
  }
  return rows;
}

function reaches(line: PdfLine, other: PdfLine): boolean {
  return line.y > other.y || isLevel(line, other);
}

/** The top of the page's next column is also to the right and no lower, but it is far above. */
function startsNear(row: Row, line: PdfLine): boolean {
  return row.flat().some(({ y }) => y - line.y < line.size * REACH);
}

function isNextLine(cell: Cell, { y, size }: PdfLine): boolean {
  const drop = y - (cell.at(-1)?.y ?? y);
  return drop > 0 && drop < size * CELL_LEADING;
}

/** Only the second cell shows that the lines before it were a first one. False if they are too many for that. */
function gatherFirstCell(rows: Row[], second: PdfLine): boolean {
  const isPart = (row: Row): boolean =>
    row.length === 1 && row.flat().every((line) => line.right <= second.left && reaches(line, second));
  const start = rows.findLastIndex((row) => !isPart(row)) + 1;
  if (rows.length - start > MAX_CELL_LINES || !startsNear(rows.slice(start).flat(), second)) return false;
  const above = rows.splice(start, rows.length - start - 1).flat(2);
  rows.at(-1)?.[0]?.unshift(...above);
  return true;
}

function spanOf(cell: Cell): Span {
  return { left: Math.min(...cell.map(({ left }) => left)), right: Math.max(...cell.map(({ right }) => right)) };
}

/** Only the fullest rows count, since a cell in another may span several columns. */
function columnsOf(rows: Row[]): Span[] {
  const most = Math.max(...rows.map((row) => row.length));
  const spans = rows.filter((row) => row.length === most).flatMap((row) => row.map(spanOf));
  const columns: Span[] = [];
  for (const span of spans.sort((one, other) => one.left - other.left)) {
    const last = columns.at(-1);
    if (last && span.left < last.right) last.right = Math.max(last.right, span.right);
    else columns.push(span);
  }
  return columns;
}

function placed(row: Row, columns: Span[]): string[] {
  const texts = columns.map(() => "");
  for (const cell of row) {
    const { left, right } = spanOf(cell);
    const overlaps = columns.map((column) => Math.min(right, column.right) - Math.max(left, column.left));
    texts[overlaps.indexOf(Math.max(...overlaps))] += ` ${cell.map(({ text }) => text).join(" ")}`;
  }
  return texts;
}

/** Outside a table, a wide gap is only a space. */
function rejoined(parts: PdfLine[]): PdfLine[] {
  const lines: PdfLine[] = [];
  for (const part of parts) {
    const last = lines.at(-1);
    if (last && isLevel(last, part) && part.left >= last.right) lines[lines.length - 1] = joinRuns(last, part);
    else lines.push(part);
  }
  return lines;
}
