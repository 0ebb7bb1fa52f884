import type { DocumentFormat } from "../document.js";

/** The end of a sentence, or else of a word, that lies about 1,000 characters into a longer line. */
const LONG_LINE = /(?=.{1500})(.{500,1000}(?:[.!?](?= )|。)|.{500,1000}(?= )) ?/gy;

/** An open document, of which only the pages that are asked for are read. */
export interface FormatReader {
  format: DocumentFormat;
  /** Absent if it is all one text. `names` are those of sheets, or say that one is hidden. */
  pages?: { unit: "Page" | "Slide" | "Sheet"; count: number; names?: string[] };
  /** The parts of a page. It has at least one. */
  read(page: number): AsyncIterable<string> | Promise<string[]>;
  /** A sheet's values with nothing added for a reader, in place of `read`. */
  readCells?: FormatReader["read"];
  close?(): void;
}

/** A document without pages. A paragraph may be of any length, and a file view clips long lines. */
export function flowing(format: DocumentFormat, text: string): FormatReader {
  const lines = text.split("\n").map((line) => (line.startsWith("|") ? line : line.replace(LONG_LINE, "$1\n")));
  return { format, read: async () => [lines.join("\n")] };
}
