import { getDocumentProxy } from "unpdf";
import { ToolError } from "../../../../core/errors.js";
import { type Line, linesOf } from "./lines.js";
import { pageText, rankHeadings } from "./page.js";

export async function readPdf(bytes: Buffer, password?: string): Promise<string[]> {
  const pdf = await getDocumentProxy(new Uint8Array(bytes), { password, verbosity: 0 }).catch((error: Error) => {
    if (error.name !== "PasswordException") throw error;
    throw new ToolError(
      `It is encrypted${password ? ", and that password is wrong" : ""}. Give load_document its password.`,
    );
  });
  const pages: Line[][] = [];
  try {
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
  return pages.map((lines) => pageText(lines, levelOf));
}
