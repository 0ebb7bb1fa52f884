import { inflateSync } from "node:zlib";
import { getDocumentProxy } from "unpdf";
import { codeOf, ToolError } from "../../../../core/index.js";
import { MAX_EXPANDED_BYTES, tooExpanded } from "../archive.js";
import { joinBlocks, oneLine } from "../markdown.js";
import { linesOf, type PdfLine } from "./lines.js";
import { pageText, rankHeadings } from "./page.js";

/** Of a form. `page` counts from 0. */
interface Field {
  name?: string;
  value?: unknown;
  page?: number;
}

export async function readPdf(bytes: Buffer, password?: string): Promise<string[]> {
  checkExpansion(bytes);
  const pdf = await getDocumentProxy(new Uint8Array(bytes), { password, verbosity: 0 }).catch((error: Error) => {
    if (error.name !== "PasswordException") throw error;
    throw new ToolError(
      `It is encrypted${password ? ", and that password is wrong" : ""}. Give load_document its password.`,
    );
  });
  const pages: PdfLine[][] = [];
  let fields: Field[];
  try {
    fields = Object.values((await pdf.getFieldObjects()) ?? {}).flat();
    for (let number = 1; number <= pdf.numPages; number++) {
      const page = await pdf.getPage(number);
      pages.push(linesOf(await page.getTextContent()));
      page.cleanup();
    }
  } finally {
    await pdf.loadingTask.destroy();
  }
  if (pages.every((lines) => lines.length === 0)) {
    throw new ToolError("It has no text, so it is probably a scan, which needs OCR. Use ocr_image.");
  }
  const levelOf = rankHeadings(pages.flat());
  return pages.map((lines, page) => joinBlocks([pageText(lines, levelOf), answersOn(page, fields)]));
}

/** What was filled in is no part of the page's text. */
function answersOn(page: number, fields: Field[]): string {
  const filled = fields.filter((field) => field.page === page && field.value && field.value !== "Off");
  return [...new Set(filled.map(({ name, value }) => oneLine(`[Field ${name}: ${value}]`)))].join("\n");
}

/** pdf.js has no such limit, and would go on until the memory ran out. Pictures and attachments are never expanded. */
function checkExpansion(pdf: Buffer): void {
  for (let from = 0, end = pdf.indexOf("endstream"); end >= 0; from = end + 9, end = pdf.indexOf("endstream", from)) {
    const part = pdf.subarray(from, end);
    const keyword = part.indexOf("stream");
    const dictionary = part.toString("latin1", Math.max(part.lastIndexOf("obj", keyword), 0), keyword);
    if (/\/Image\b|\/EmbeddedFile\b/.test(dictionary)) continue;
    if (expandsTooFar(part.subarray(part.indexOf("\n", keyword) + 1))) throw tooExpanded();
  }
}

/** A stream may be compressed more than once. */
function expandsTooFar(stream: Buffer): boolean {
  try {
    return expandsTooFar(inflateSync(stream, { maxOutputLength: MAX_EXPANDED_BYTES }));
  } catch (error) {
    return codeOf(error) === "ERR_BUFFER_TOO_LARGE";
  }
}
