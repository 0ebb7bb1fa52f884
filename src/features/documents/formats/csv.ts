import Papa from "papaparse";
import { ToolError } from "../../../core/index.js";
import { type Source, textBlocksOf } from "../../../host/files/lines.js";
import { headerIndexOf } from "./grid.js";

const DELIMITERS = [",", ";", "\t"];
/** As Excel writes it. */
const HINT = /^"?sep=(.)"?\n/i;
const LOOK_ROWS = 50;
/** A longer row is taken for a quote that never closes. */
const MAX_ROW_CHARACTERS = 10_000_000;

const withLineFeeds = (text: string): string => text.replace(/\r\n?/g, "\n");
const isFilled = (row: string[]): boolean => row.some((cell) => cell.trim());

/** The rows that are not empty, a block of the file at a time. */
export async function* csvRows(source: Source, name: string, signal: AbortSignal): AsyncGenerator<string[][]> {
  let parser: Papa.Parser | undefined;
  let [pending, count] = ["", 0];

  function take(isLast: boolean): string[][] {
    if (!parser) {
      const [hint = "", delimiter = sampleOf(pending).delimiter] = HINT.exec(pending) ?? [];
      parser = new Papa.Parser({ delimiter, newline: "\n" });
      pending = pending.slice(hint.length);
    }
    const { data, errors, meta }: Papa.ParseResult<string[]> = parser.parse(pending, 0, !isLast);
    pending = pending.slice(meta.cursor);
    // The row that a block ends in is judged when it is whole.
    const fault = errors.find(({ row = 0 }) => isLast || row < data.length)?.row;
    if (fault !== undefined || pending.length > MAX_ROW_CHARACTERS) {
      const cause = `a quote is out of place in row ${count + (fault ?? data.length) + 1}`;
      throw new ToolError(`${name} cannot be read. As CSV, ${cause}. Mend it, or load it with the type text.`);
    }
    count += data.length;
    return data.filter(isFilled);
  }

  let heldReturn = "";
  for await (const block of textBlocksOf(source)) {
    signal.throwIfAborted();
    const text = heldReturn + block;
    heldReturn = text.endsWith("\r") ? "\r" : "";
    pending += withLineFeeds(heldReturn ? text.slice(0, -1) : text).replaceAll("\0", "␀");
    yield take(false);
  }
  yield take(true);
}

/** The first rows, split by whatever gives the most of them one width. A title above them does not mislead that. */
function sampleOf(text: string): { delimiter: string; rows: string[][]; isClean: boolean } {
  const tries = DELIMITERS.map((delimiter) => {
    const { data, errors } = Papa.parse<string[]>(text, { delimiter, newline: "\n", preview: LOOK_ROWS });
    const rows = data.filter(isFilled);
    const widths = rows.map((row) => row.length).filter((width) => width > 1);
    // The share that counts columns only breaks a tie.
    const fit = Math.max(0, ...widths.map((width) => widths.filter((each) => each === width).length + width / 1e6));
    return { delimiter, rows, isClean: errors.length === 0, fit: fit - errors.length };
  });
  return tries.reduce((best, each) => (each.fit > best.fit ? each : best));
}

/** Several rows of one width, under a header that names each column. `start` may end inside a row. */
export function looksLikeCsv(start: string): boolean {
  const text = withLineFeeds(start).replace(/^\uFEFF/, "");
  if (HINT.test(text)) return true;
  const { rows, isClean } = sampleOf(text);
  const [header = [], ...body] = rows.slice(headerIndexOf(rows));
  const isHeader = header.length > 1 && header.every((name) => /^[\p{L}\d][^=]{0,40}$/u.test(name));
  const whole = body.length > 2 ? body.slice(0, -1) : body;
  return isClean && isHeader && body.length > 1 && whole.every((row) => row.length === header.length);
}
