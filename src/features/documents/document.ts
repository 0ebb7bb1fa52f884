import { plural, ToolError } from "../../core/index.js";

export type DocumentFormat = "pdf" | "docx" | "odt" | "epub" | "rtf" | "html" | "csv" | "text";

export interface Document {
  format: DocumentFormat;
  /** Markdown. Only a PDF has pages: any other document is one. A page with no text is empty. */
  pages: string[];
  /** The cells of a CSV file. */
  rows?: string[][];
}

/** The text that the tools show, where each page of a PDF starts with a line that numbers it. */
export function textOf(document: Document, numbers = pageNumbers(document)): string {
  if (document.format !== "pdf") return document.pages.join("");
  const shown = numbers.map((number) => {
    const text = document.pages[number - 1] || "[No text. If this page is a scan, ocr_image can read it.]";
    return `[Page ${number} of ${document.pages.length}]\n${text}`;
  });
  return shown.join("\n\n");
}

/** The pages in a range such as `1-3,7,10-`, in order and from 1. All of them if there is no range. */
export function pageNumbers({ format, pages }: Document, range?: string): number[] {
  const all = pages.map((_, index) => index + 1);
  if (!range?.trim() || /^all$/i.test(range)) return all;
  if (format !== "pdf") throw new ToolError("Only a PDF has pages. Leave pages out.");
  const spans = range.split(",").map((part) => {
    const [, from, dash, to] = /^(\d*)([-–]?)(\d*)$/.exec(part.replace(/[\s[\]]/g, "")) ?? [];
    const [first, last] = [Number(from || 1), Number(dash ? to || Infinity : from)];
    if (!(first >= 1 && last >= first)) throw new ToolError(`${range} is no page range. Write one such as 1-3,7.`);
    if (first > pages.length) throw new ToolError(`The PDF has only ${plural(pages.length, "page")}.`);
    return { first, last };
  });
  return all.filter((number) => spans.some(({ first, last }) => number >= first && number <= last));
}
