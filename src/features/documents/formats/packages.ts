import { ToolError } from "../../../core/index.js";
import { encrypted, openArchive } from "./archive.js";
import { readEpub } from "./epub.js";
import { readDocx } from "./office/docx.js";
import { openPptx } from "./office/pptx.js";
import { relationsOf } from "./office/relations.js";
import { openOds } from "./opendocument/ods.js";
import { openOdp, readOdt } from "./opendocument/text.js";
import { type FormatReader, flowing } from "./reader.js";

const USUAL_PARTS = ["word/document.xml", "xl/workbook.xml", "ppt/presentation.xml"];

/** The document that a ZIP archive holds, if it is one. */
export async function openPackage(bytes: Buffer): Promise<FormatReader | undefined> {
  const archive = await openArchive(bytes);
  if (archive.has("META-INF/container.xml")) return flowing("epub", await readEpub(archive));

  const manifest = await archive.text("META-INF/manifest.xml");
  const kind = /opendocument\.(text|spreadsheet|presentation)/.exec((await archive.text("mimetype")) + manifest)?.[1];
  if (kind && manifest.includes("encryption-data")) throw encrypted();
  if (kind === "text") return flowing("odt", await readOdt(archive));
  if (kind) return kind === "spreadsheet" ? openOds(archive) : openOdp(archive);

  const main = (await relationsOf(archive, "")).ofType("officeDocument")[0] ?? USUAL_PARTS.find(archive.has);
  if (!main) return undefined;
  if (!archive.has(main)) throw new Error(`${main} is missing`);
  if (main.endsWith(".bin"))
    throw new ToolError("It is a binary workbook. Convert it with `soffice --convert-to xlsx`.");
  if (/workbook[^/]*$/i.test(main)) return (await import("./office/xlsx.js")).openXlsx(archive, main);
  if (/presentation[^/]*$/i.test(main)) return openPptx(archive, main);
  return main.startsWith("visio/") ? undefined : flowing("docx", await readDocx(archive, main));
}
