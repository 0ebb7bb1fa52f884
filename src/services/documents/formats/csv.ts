import Papa from "papaparse";

/** With commas, semicolons or tabs, whichever fits. */
export function parseCsv(text: string, preview = 0): { rows: string[][]; fault?: string } {
  const { data, errors } = Papa.parse<string[]>(text.replaceAll("\r\n", "\n"), {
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
