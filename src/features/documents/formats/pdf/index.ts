import { ToolError } from "../../../../core/index.js";
import type { Source } from "../../../../host/files/lines.js";
import type { FormatReader } from "../reader.js";
import { annotationsOf } from "./annotations.js";
import { drawingOf } from "./drawing.js";
import { discardEngine, type OpenPdf, openDocument } from "./engine.js";
import { glyphsOf } from "./glyphs.js";
import { labelledIcons } from "./icons.js";
import { pageText } from "./page.js";

export async function openPdf(source: Source, password?: string): Promise<FormatReader> {
  const pdf = await openDocument(source, password).catch(explainCrash);
  const count = pdf.engine.api.FPDF_GetPageCount(pdf.handle);
  return {
    format: "pdf",
    pages: { unit: "Page", count },
    read: (number) => readPage(pdf, number).catch(explainCrash),
    close: pdf.close,
  };
}

async function readPage({ engine, handle }: OpenPdf, number: number): Promise<string[]> {
  const page = engine.api.FPDF_LoadPage(handle, number - 1);
  if (!page) return ["[This page is damaged, and cannot be read.]"];
  const [glyphs, drawing] = [glyphsOf(engine, page), drawingOf(engine, page)];
  const annotations = annotationsOf(engine, handle, page);
  annotations.entries.push(...labelledIcons(engine, page, drawing.icons));
  engine.api.FPDF_ClosePage(page);
  return [pageText(glyphs, drawing, annotations)];
}

function explainCrash(error: Error): never {
  if (error.name !== "RuntimeError") throw error;
  discardEngine();
  throw new ToolError("It is damaged, or a page of it needs over 1 GB of memory. Ask for another copy.");
}
