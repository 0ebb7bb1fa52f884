// A CSV file or a sheet as rows of data, for a workflow that imports them.

import { type Call, ToolError, warning } from "../../core/index.js";
import { isBinary } from "../../host/files/lines.js";
import type { Host } from "../../host/host.js";
import { gather } from "./document.js";
import { checkSize, extractDocument } from "./extract.js";
import { csvRows } from "./formats/csv.js";
import { MERGED_LEFT, MERGED_UP, titlesOf } from "./formats/grid.js";

const TOTAL = /^((grand |sub)?totals?|sum):?$/i;

export interface TableRequest {
  host: Host;
  call: Call;
  path: string;
  sheet: string;
  columns: string[];
  encoding: string;
  /** Hears that a text's encoding was guessed. */
  onGuess(notice: string): void;
}

interface Grid {
  title: string;
  header: string[];
  rows: string[][];
}

/** The names in `columns` are found in any letter case, and become the keys as they are written there. */
export async function loadTable(request: TableRequest): Promise<object> {
  const { host, call, path, columns } = request;
  const isWorkbook = await isBinary(await host.files.peek(path, call));
  const { title, header, rows } = gridOf(await (isWorkbook ? sheetCells(request) : csvCells(request)), isWorkbook);
  if (header.length === 0) throw new ToolError(`${path} is empty. A table needs at least a row of column names.`);
  const label =
    rows
      .at(-1)
      ?.find((cell) => cell.trim())
      ?.trim() ?? "";
  if (TOTAL.test(label))
    call.emit(warning(`The last row of ${path} starts with "${label}". It is loaded as data: skip it if it is a sum.`));
  const isUsed = (name: string, at: number): boolean => name !== unnamed(at) || rows.some((row) => row[at]?.trim());
  const names = columns.length > 0 ? columns : header.filter(isUsed);

  const places = names.map((name) => {
    const fits = (each: string): boolean =>
      header.includes(name) ? each === name : each.toLowerCase() === name.toLowerCase();
    const at = header.findIndex(fits);
    if (at < 0) throw new ToolError(`${path} has no column ${name}. Choose from ${header.join(", ")}.`);
    if (at !== header.findLastIndex(fits))
      throw new ToolError(`${path} has two columns named ${name}. Rename one, or list the others in columns.`);
    return [name, at] as const;
  });
  const records = rows.map((row) => Object.fromEntries(places.map(([name, at]) => [name, row[at]?.trim() ?? ""])));
  return { rows: records, columns: names, count: records.length, ...(title && { title }) };
}

const unnamed = (column: number): string => `column ${column + 1}`;

export function gridOf(cells: string[][], hasMerges = false): Grid {
  const titles = titlesOf(cells);
  const body = cells.slice(titles.length);
  const [first = [], ...rows] = hasMerges ? unmerged(body) : body;
  // A row may be wider than the first, and loses nothing by it.
  const width = rows.reduce((most, row) => Math.max(most, row.length), first.length);
  const header = Array.from({ length: width }, (_, column) => first[column]?.trim() || unnamed(column));
  return { title: titles.join("\n"), header, rows };
}

/** A cell that is merged downward holds for each of its rows. One in the header makes a header of several rows. */
function unmerged(cells: string[][]): string[][] {
  let depth = 1;
  while (cells[depth]?.includes(MERGED_UP)) depth++;
  const header: string[] = [];
  for (const row of cells.slice(0, depth)) {
    let name = "";
    for (const [column, cell] of row.entries()) {
      if (cell !== MERGED_LEFT || depth === 1) name = cell === MERGED_UP || cell === MERGED_LEFT ? "" : cell.trim();
      header[column] = `${header[column] ?? ""} ${name}`.trim();
    }
  }
  let above: string[] = [];
  const rows = cells.slice(depth).map((row) => {
    above = row.map((cell, column) => (cell === MERGED_UP ? (above[column] ?? "") : cell === MERGED_LEFT ? "" : cell));
    return above;
  });
  return cells.length > 0 ? [header, ...rows] : [];
}

export async function csvCells({ host, call, path, encoding, onGuess }: TableRequest): Promise<string[][]> {
  const source = {
    ...(await host.files.peek(path, call)),
    encoding,
    onGuess: (notice: string) => onGuess(`${path}: ${notice}`),
  };
  checkSize(source, path);
  if (await isBinary(source)) throw new ToolError(`${path} is not a CSV file. For a workbook, use the type table.`);
  const batches: string[][][] = [];
  for await (const batch of csvRows(source, path, call.signal)) batches.push(batch);
  return batches.flat();
}

async function sheetCells({ host, call, path, sheet }: TableRequest): Promise<string[][]> {
  const source = await host.files.peek(path, call);
  const document = await extractDocument(source, { name: path, asCells: true }, host, call.signal);
  if (document?.format !== "xlsx") throw new ToolError(`${path} is not a CSV or XLSX file. Save it as one.`);
  const { parts } = await gather(document);
  const sheets = parts
    .filter(({ label }) => label)
    .map(({ label = "", page }) => ({
      name: label.replace(/^.*?: /, ""),
      cells: parts.filter((part) => part.page === page).flatMap(({ text }): string[][] => JSON.parse(text)),
    }));
  const isMeant = ({ name, cells }: (typeof sheets)[number]): boolean =>
    sheet ? name.replace(/ \(hidden\)$/, "").toLowerCase() === sheet.toLowerCase() : cells.length > 0;
  const [found, second] = sheets.filter(isMeant);
  if (!second && (found || !sheet)) return found?.cells ?? [];
  const fault = sheet ? `has no sheet ${sheet}` : "has several sheets";
  throw new ToolError(`${path} ${fault}. Set sheet to one of ${sheets.map(({ name }) => name).join(", ")}.`);
}
