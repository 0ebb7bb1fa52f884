import { getDocumentProxy } from "unpdf";
import { ToolError } from "../../../../core/errors.js";
import { joinBlocks, oneLine } from "../markdown.js";
import { checkExpansion } from "./expansion.js";
import { type Line, linesOf } from "./lines.js";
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
  const pages: Line[][] = [];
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
