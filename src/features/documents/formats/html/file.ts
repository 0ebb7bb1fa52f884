import { isUtf8 } from "node:buffer";
import { joinBlocks } from "../markdown.js";
import { parseHtml, readHtml } from "./convert.js";

/** All of a page, in the encoding that it names. */
export async function readHtmlFile(bytes: Buffer): Promise<string> {
  const source = isUtf8(bytes) ? bytes.toString() : (await import("encoding-sniffer")).decodeBuffer(bytes);
  const notes: string[] = [];
  return joinBlocks([readHtml(parseHtml(source), { notes }), notes.join("\n")]);
}
