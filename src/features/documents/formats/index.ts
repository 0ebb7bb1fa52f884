import { isUtf8 } from "node:buffer";
import { decodeBuffer } from "encoding-sniffer";
import Papa from "papaparse";
import { ToolError } from "../../../core/index.js";
import { decodeText } from "../../../host/files/encoding.js";
import { containerOf } from "../../../host/files/signatures.js";
import type { Document, DocumentFormat } from "../document.js";
import type { ExtractRequest } from "../extract.js";
import { encrypted, openArchive } from "./archive.js";
import { readDocx } from "./docx.js";
import { readEpub } from "./epub.js";
import { readHtml } from "./html.js";
import { joinBlocks, table } from "./markdown.js";
import { readOdt } from "./odt.js";
import { readRtf } from "./rtf.js";
import { findAll } from "./tree.js";

const HTML_START = /^\s*(<\?xml[^>]*>\s*)?(<!--[^>]*>\s*)*<(!doctype html|html|head|body)\b/i;
/** The end of a sentence, or else of a word, that lies about 1,000 characters into a longer line. */
const LONG_LINE = /(?=.{1500})(.{500,1000}(?:[.!?](?= )|。)|.{500,1000}(?= )) ?/gy;

export async function readDocument({ bytes, password, textType }: ExtractRequest): Promise<Document | undefined> {
  switch (containerOf(bytes)) {
    case "pdf":
      return { format: "pdf", pages: await (await import("./pdf/index.js")).readPdf(bytes, password) };
    case "rtf":
      return flowing("rtf", readRtf(bytes.toString("latin1")));
    case "zip":
      return readArchive(bytes);
    case "ole":
      if (bytes.includes("EncryptedPackage", 0, "utf16le")) throw encrypted();
      if (!bytes.includes("WordDocument", 0, "utf16le")) return undefined;
      throw new ToolError("It is in Word's old format. Convert it with `soffice --convert-to docx`.");
    default:
      return textType === undefined ? undefined : readText(bytes, textType);
  }
}

async function readArchive(bytes: Buffer): Promise<Document | undefined> {
  const archive = await openArchive(bytes);
  if (archive.has("META-INF/container.xml")) return flowing("epub", await readEpub(archive));
  if ((await archive.text("mimetype")).includes("opendocument.text")) return flowing("odt", await readOdt(archive));
  const parts = findAll(await archive.xml("[Content_Types].xml"), "Override").map((part) => part.attributes);
  const main = parts.find(({ ContentType = "" }) => /word.*\.main\+xml$/.test(ContentType))?.PartName?.slice(1);
  if (main && !archive.has(main)) throw new Error(`${main} is missing`);
  const path = main ?? "word/document.xml";
  return archive.has(path) ? flowing("docx", await readDocx(archive, path)) : undefined;
}

async function readText(bytes: Buffer, type: string): Promise<Document | undefined> {
  const text = await decodeText(bytes);
  if (text.includes("\0")) return undefined;
  const mayGuess = !/^(te?xt|md|markdown)$/.test(type);
  if (/^x?html?$/.test(type) || (mayGuess && HTML_START.test(text))) {
    const notes: string[] = [];
    const page = isUtf8(bytes) ? text : decodeBuffer(bytes);
    return flowing("html", joinBlocks([readHtml(page, notes), notes.join("\n")]));
  }
  if (!/^[ct]sv$/.test(type) && !(mayGuess && looksLikeCsv(text))) return { format: "text", pages: [text] };
  const { rows, fault } = parseCsv(text);
  if (fault) throw new ToolError(`As CSV, ${fault}. Mend it, or load it with the type text.`);
  return { format: "csv", pages: [table(rows)], rows };
}

/** A paragraph may be of any length, and a file view clips long lines. A table's row has to stay one. */
function flowing(format: DocumentFormat, text: string): Document {
  const lines = text.split("\n").map((line) => (line.startsWith("|") ? line : line.replace(LONG_LINE, "$1\n")));
  return { format, pages: [lines.join("\n")] };
}

/** With commas, semicolons or tabs, whichever fits, or with what a first line such as Excel's `sep=;` names. */
function parseCsv(text: string, preview = 0): { rows: string[][]; fault?: string } {
  const [hint = "", delimiter] = /^"?sep=(.)"?[\r\n]/i.exec(text) ?? [];
  const { data, errors } = Papa.parse<string[]>(text.slice(hint.length).replaceAll("\r\n", "\n"), {
    delimiter,
    delimitersToGuess: [",", ";", "\t"],
    skipEmptyLines: "greedy",
    preview,
  });
  const error = errors.find(({ type }) => type === "Quotes");
  return { rows: data, fault: error && `a quote is out of place in row ${(error.row ?? 0) + 1}` };
}

/** Several rows of one width, under a header that names each column. */
function looksLikeCsv(text: string): boolean {
  const { rows, fault } = parseCsv(text, 50);
  const [header = []] = rows;
  const isHeader = header.length > 1 && header.every((name) => /^[\p{L}\d][^=]{0,40}$/u.test(name));
  return !fault && isHeader && rows.length > 2 && rows.every((row) => row.length === header.length);
}
