import { buffer } from "node:stream/consumers";
import { type Entry, fromBufferPromise } from "yauzl";
import { formatBytes, ToolError } from "../../../core/index.js";
import { decodeText } from "../../../host/files/encoding.js";
import { type Element, parseTree } from "./tree.js";

/** For all the parts that are read. Pictures never are. */
export const MAX_EXPANDED_BYTES = 50_000_000;

export interface Archive {
  has(path: string): boolean;
  /** A part that is absent is empty. */
  text(path: string): Promise<string>;
  xml(path: string): Promise<Element>;
}

export async function openArchive(bytes: Buffer): Promise<Archive> {
  // A part fails as soon as it outgrows the size that it states, so that size can be trusted.
  const zip = await fromBufferPromise(bytes, { validateEntrySizes: true });
  const entries = new Map<string, Entry>();
  for await (const entry of zip.eachEntry()) entries.set(entry.fileName, entry);
  let expanded = 0;

  async function text(path: string): Promise<string> {
    const entry = entries.get(path);
    if (!entry) return "";
    if (entry.isEncrypted()) throw encrypted();
    expanded += entry.uncompressedSize;
    if (expanded > MAX_EXPANDED_BYTES) throw tooExpanded();
    return decodeText(await buffer(await zip.openReadStreamPromise(entry)));
  }
  return { has: (path) => entries.has(path), text, xml: async (path) => parseTree(await text(path), "xml") };
}

export function tooExpanded(): ToolError {
  return new ToolError(`Its text expands past the limit of ${formatBytes(MAX_EXPANDED_BYTES)}. Ask for a part of it.`);
}

export function encrypted(): ToolError {
  return new ToolError("It is encrypted. Ask for a copy that is not.");
}
