import { isUtf8 } from "node:buffer";
import { joinBlocks } from "../markdown.js";
import { parseHtml, readHtml } from "./convert.js";

/** As the web calls them. */
const LABELS: Record<string, string> = { CP932: "Shift_JIS", CP949: "EUC-KR" };

/** All of a page, in the encoding that it names, or else in the one that it looks like. */
export async function readHtmlFile(bytes: Buffer, looksLike = ""): Promise<string> {
  const defaultEncoding = LABELS[looksLike] ?? looksLike;
  const source = isUtf8(bytes)
    ? `${bytes}`
    : (await import("encoding-sniffer")).decodeBuffer(bytes, { defaultEncoding });
  const notes: string[] = [];
  return joinBlocks([readHtml(parseHtml(source), { notes }), notes.join("\n")]);
}
