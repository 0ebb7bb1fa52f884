// The rows of a sheet or a CSV file, as a table that is written while it is read.
import { joinBlocks, oneLine, table, tableRow } from "./markdown.js";

/** In the places that a merged cell covers: it is the one to the left, or the one above. */
export const [MERGED_LEFT, MERGED_UP] = ["←", "↑"];
/** In characters. */
const PART_SIZE = 50_000;
const MAX_TITLE_ROWS = 12;
/** An amount. A year may well name a column. */
const AMOUNT = /^(?!(19|20)\d\d$)[-+$€£]?[\d.,]+%?$/;

const filledIn = (row: string[]): string[] =>
  row.filter((cell) => cell.trim() && cell !== MERGED_LEFT && cell !== MERGED_UP);

/** Exports often start with a title or a few facts, in rows that are much narrower than the table under them. */
export function headerIndexOf(rows: string[][]): number {
  const counts = rows.slice(0, 50).map((row) => filledIn(row).length);
  const most = Math.max(...counts);
  const index = counts.findIndex((count, at) => {
    // A header often leaves the first column unnamed.
    const lacksOnlyFirst = count === most - 1 && !rows[at]?.[0] && rows[at + 1]?.[0];
    return count > most / 2 || lacksOnlyFirst || rows[at + 1]?.includes(MERGED_UP);
  });
  const isHeader = index <= MAX_TITLE_ROWS && rows[index]?.every((cell) => !AMOUNT.test(cell.trim()));
  return isHeader ? index : 0;
}

/** Each row above the header, as a line. */
export function titlesOf(rows: string[][]): string[] {
  return rows.slice(0, headerIndexOf(rows)).map((row) => filledIn(row).map(oneLine).join(" "));
}

/** Lines of Markdown, in parts whose borders depend on the rows alone. `hidden` are columns, from 0. */
export async function* gridParts(
  batches: AsyncIterable<string[][]>,
  isHidden: (column: number) => boolean = () => false,
): AsyncGenerator<string> {
  let rows: string[][] = [];
  let size = 0;
  let isFirst = true;
  for await (const batch of batches) {
    for (const row of batch) {
      if (filledIn(row).length === 0) continue;
      // A title and a header are told from the rows under them, however long those are.
      if (size >= PART_SIZE && (!isFirst || rows.length > MAX_TITLE_ROWS)) {
        yield isFirst ? headed(rows, isHidden, false) : rows.map(tableRow).join("\n");
        [rows, size, isFirst] = [[], 0, false];
      }
      rows.push(row);
      for (const cell of row) size += cell.length + 3;
    }
  }
  yield isFirst ? headed(rows, isHidden, true) : rows.map(tableRow).join("\n");
}

/** A sheet's table, and then the `rest` that stands beside its cells, which is known only once they are read. */
export async function* sheetParts(
  batches: AsyncIterable<string[][]>,
  isHidden: (column: number) => boolean,
  rest: () => Promise<string[]> | string[],
): AsyncGenerator<string> {
  let hasCells = false;
  for await (const part of gridParts(batches, isHidden)) {
    hasCells ||= part !== "";
    if (hasCells) yield part;
  }
  const text = joinBlocks(await rest());
  if (!hasCells) yield text;
  else if (text) yield `\n${text}`;
}

function headed(rows: string[][], isHidden: (column: number) => boolean, isWhole: boolean): string {
  const titles = titlesOf(rows);
  const body = rows.slice(titles.length);
  // A narrow row that is spread out may name groups of columns, so it keeps its places.
  const spread = rows
    .slice(0, titles.length)
    .map((row) => (filledIn(row).length > 1 && filledIn(row.slice(2)).length > 0 ? row : []));
  const placed = [...spread, ...body];
  const width = placed.reduce((most, row) => Math.max(most, row.length), 0);
  // A column that is empty so far may be filled further down.
  const columns = [...Array(width).keys()].filter((column) => !isWhole || placed.some((row) => row[column]?.trim()));
  const mark = (row: number, column: number): string => (row === 0 && isHidden(column) ? " (hidden column)" : "");
  const cells = body.map((row, index) => columns.map((column) => (row[column] ?? "") + mark(index, column)));
  const above = spread.map((row, index) =>
    row.length > 0 ? tableRow(columns.map((column) => row[column] ?? "")) : titles[index],
  );
  return joinBlocks([above.join("\n"), table(cells)]);
}

/** Says of a sheet's row that it is hidden, as by a filter. Leaving it out would put its data out of reach. */
export function asHidden(row: string[]): string[] {
  const first = row.findIndex((cell) => cell.trim());
  return row.map((cell, column) => (column === first ? `(hidden row) ${cell}` : cell));
}
