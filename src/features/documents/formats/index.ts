import { messageOf, ToolError } from "../../../core/index.js";
import { allBytesOf } from "../../../host/files/bytes.js";
import { containerOf } from "../../../host/files/signatures.js";
import { type DocumentPart, pageNumbers } from "../document.js";
import type { Batch, BatchReply, BatchRequest } from "../extract.js";
import { type FormatReader, flowing } from "./reader.js";

/** What a stream's name in an OLE file tells. A message comes first, since it may have any other attached. */
const OLE_KINDS = {
  "__substg1.0_": "It is an Outlook message. Save it as text or HTML, or convert it with `msgconvert`.",
  EncryptedPackage: "It is encrypted. Ask for a copy that is not.",
  "PowerPoint Document": "It is in PowerPoint's old format. Convert it with `soffice --convert-to pptx`.",
  WordDocument: "It is in Word's old format. Convert it with `soffice --convert-to docx`.",
  Workbook: "It is in Excel's old format. Convert it with `soffice --convert-to xlsx`.",
};

export async function readBatch(request: BatchRequest): Promise<BatchReply> {
  const reader = await openReader(request);
  if (!reader) return undefined;
  if (request.asCells) reader.read = reader.readCells ?? reader.read;
  try {
    let numbers: number[];
    try {
      numbers = pageNumbers(request.pages, reader.pages?.count, reader.pages?.unit.toLowerCase());
    } catch (error) {
      return { wrongPages: messageOf(error) };
    }
    const batch = await readPages(reader, numbers, request);
    const isAll = !request.from && !batch.next && numbers.length === batch.pageCount;
    if (isAll && batch.format === "pdf" && batch.parts.every(({ text }) => !text)) {
      throw new ToolError("No text was found. It may be damaged, or a scan, which needs OCR. Use ocr_image.");
    }
    return batch;
  } finally {
    reader.close?.();
  }
}

async function readPages(reader: FormatReader, numbers: number[], { from, enough }: BatchRequest): Promise<Batch> {
  const { format, pages } = reader;
  const parts: DocumentPart[] = [];
  const batch = { format, pageCount: pages?.count, parts };
  let size = 0;
  for (const page of numbers.filter((number) => number >= (from?.page ?? 1))) {
    if (size >= enough) return { ...batch, next: { page, part: 0 } };
    const name = pages?.names?.[page - 1];
    const label = pages && `${pages.unit} ${page} of ${pages.count}${name ? `: ${name}` : ""}`;
    let part = -1;
    for await (const text of await reader.read(page)) {
      if (++part < (page === from?.page ? from.part : 0)) continue;
      if (size >= enough) return { ...batch, next: { page, part } };
      parts.push({ text, ...(pages && { page }), ...(label && part === 0 && { label }) });
      size += text.length;
    }
  }
  return batch;
}

async function openReader({
  source,
  password,
  isHtml,
  encoding,
  url,
}: BatchRequest): Promise<FormatReader | undefined> {
  if (url)
    return { format: "html", read: async () => [(await import("./html/page.js")).readPage(`${source.start}`, url)] };
  const container = containerOf(source.start);
  if (container === "pdf") return (await import("./pdf/index.js")).openPdf(source, password);
  const bytes = allBytesOf(source);
  if (container === "ole") return refuseOle(bytes);
  if (container === "zip") return (await import("./packages.js")).openPackage(bytes);
  if (container === "rtf") return flowing("rtf", (await import("./rtf/index.js")).readRtf(bytes.toString("latin1")));
  if (isHtml) return flowing("html", await (await import("./html/file.js")).readHtmlFile(bytes, encoding));
  const text = (await import("./notebook.js")).readNotebook(bytes.toString());
  return text === undefined ? undefined : { format: "ipynb", read: async () => [text] };
}

function refuseOle(bytes: Buffer): undefined {
  // On Node 20, a search with "utf16le" as its encoding never ends if the match is at an odd offset.
  const found = Object.entries(OLE_KINDS).find(([name]) => bytes.includes(Buffer.from(name, "utf16le")));
  if (found) throw new ToolError(found[1]);
}
