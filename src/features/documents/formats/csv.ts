import Papa from "papaparse";

/** With commas, semicolons or tabs, whichever fits, or with what a first line such as Excel's `sep=;` names. */
export function parseCsv(text: string, preview = 0): { rows: string[][]; fault?: string } {
  const [hint = "", delimiter] = /^"?sep=(.)"?[\r\n]/i.exec(text) ?? [];
  const { data, errors } = Papa.parse<string[]>(text.slice(hint.length).replaceAll("\r\n", "\n"), {
    delimiter,
    delimitersToGuess: [",", ";", "\t"],
    skipEmptyLines: "greedy",
    preview,
  });
  const error = errors.find(({ type }) => type === "Quotes");
  return { rows: data, fault: error && `a quote is out of place in row ${(error.row ?? 0) + 1}` };
}

/** Several rows of one width, under a header that names each column. */
export function looksLikeCsv(text: string): boolean {
  const { rows, fault } = parseCsv(text, 50);
  const [header = []] = rows;
  const isHeader = header.length > 1 && header.every((name) => /^[\p{L}\d][^=]{0,40}$/u.test(name));
  return !fault && isHeader && rows.length > 2 && rows.every((row) => row.length === header.length);
}
