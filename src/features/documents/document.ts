import { plural, ToolError } from "../../core/index.js";

/** Of one that is held whole. A small sheet may repeat a row a million times. */
const MAX_CHARACTERS = 100_000_000;

export type DocumentFormat =
  ("pdf" | "docx" | "odt" | "epub" | "rtf" | "html") | ("xlsx" | "ods" | "pptx" | "odp") | ("ipynb" | "csv" | "text");

/** Whole lines of Markdown: a page, a slide, some rows of a table, or all of a document that has no pages. */
export interface DocumentPart {
  text: string;
  /** The number of its page, slide or sheet, from 1. */
  page?: number;
  /** Such as `Page 2 of 9`, if it starts one. */
  label?: string;
}

export interface Document {
  format: DocumentFormat;
  /** How many pages, slides or sheets it has, whichever of them were read. */
  pageCount?: number;
  parts: DocumentPart[];
}

/** A document that is read only as far as its parts are taken. */
export interface DocumentStream extends Omit<Document, "parts"> {
  parts: AsyncIterable<DocumentPart>;
}

export interface Reading {
  /** For messages. */
  name: string;
  /** Such as `1-3,7`. */
  pages?: string;
  password?: string;
  /** Lets text count as a document too. It is read as `html`, `csv` or `text`, and with any other word by its look. */
  textType?: string;
  /** Each part of an XLSX sheet is then some of its rows, as a JSON list of lists. */
  asCells?: boolean;
}

export async function gather({ parts, ...rest }: DocumentStream): Promise<Document> {
  const gathered: DocumentPart[] = [];
  let size = 0;
  for await (const part of parts) {
    size += part.text.length;
    if (size > MAX_CHARACTERS)
      throw new ToolError("The document has over 100 million characters. Ask for a part of it.");
    gathered.push(part);
  }
  return { ...rest, parts: gathered };
}

/** What stands above a part: its label, and the line ends that set it off from the part before. */
export function leadOf({ label }: DocumentPart, isFirst: boolean): string {
  if (!label) return isFirst ? "" : "\n";
  return `${isFirst ? "" : "\n\n"}[${label}]\n`;
}

/** A part as the tools show it. */
export function showPart(part: DocumentPart, isFirst: boolean): string {
  const none = part.label?.startsWith("Page")
    ? "[No text. If this page is a scan, ocr_image can read it.]"
    : "[No text.]";
  return leadOf(part, isFirst) + (part.text || (part.label ? none : ""));
}

export function textOf({ parts }: Document): string {
  return parts.map((part, index) => showPart(part, index === 0)).join("");
}

/** The pages in a range such as `1-3,7,10-`, in order and from 1. All of them if there is no range. */
export function pageNumbers(range: string | undefined, count: number | undefined, unit = "page"): number[] {
  const all = Array.from({ length: count ?? 1 }, (_, index) => index + 1);
  if (!range?.trim() || /^all$/i.test(range)) return all;
  if (count === undefined) throw new ToolError("Only a PDF, slides and sheets have pages. Leave pages out.");
  const spans = range.split(",").map((part) => {
    const [, from, dash, to] = /^(\d*)([-–]?)(\d*)$/.exec(part.replace(/[\s[\]]/g, "")) ?? [];
    const [first, last] = [Number(from || 1), Number(dash ? to || Infinity : from)];
    if (!(first >= 1 && last >= first)) throw new ToolError(`${range} is no page range. Write one such as 1-3,7.`);
    if (first > count) throw new ToolError(`The ${unit === "page" ? "PDF" : "file"} has only ${plural(count, unit)}.`);
    return { first, last };
  });
  return all.filter((number) => spans.some(({ first, last }) => number >= first && number <= last));
}

export function notADocument(name: string): ToolError {
  const known = "PDF, DOCX, XLSX, PPTX, OpenDocument, EPUB, RTF, notebook or text file";
  return new ToolError(`${name} is not a ${known}. Convert it to one.`);
}
