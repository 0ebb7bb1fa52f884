import { buffer } from "node:stream/consumers";
import { type Entry, fromBufferPromise } from "yauzl";
import { formatBytes, ToolError } from "../../../core/index.js";
import { type Element, parseTree } from "./tree.js";

/** For all the parts that are held whole. Pictures are never read. */
const MAX_EXPANDED_BYTES = 50_000_000;
/** For a part that is read in pieces, as a sheet is. */
const MAX_STREAMED_BYTES = 1_000_000_000;

export interface Archive {
  has(path: string): boolean;
  /** A part that is absent is empty. */
  text(path: string): Promise<string>;
  xml(path: string): Promise<Element>;
  /** A part's XML in pieces, each of which but the last ends with an element of this name. */
  pieces(path: string, name: string): AsyncGenerator<string>;
}

export async function openArchive(bytes: Buffer): Promise<Archive> {
  // A part fails as soon as it outgrows the size that it states, so that size can be trusted.
  const zip = await fromBufferPromise(withoutTrailer(bytes), { validateEntrySizes: true });
  const entries = new Map<string, Entry>();
  for await (const entry of zip.eachEntry()) entries.set(entry.fileName.toLowerCase(), entry);
  let expanded = 0;

  function entryAt(path: string): Entry | undefined {
    const entry = entries.get(path.toLowerCase());
    if (entry?.isEncrypted()) throw encrypted();
    return entry;
  }

  async function text(path: string): Promise<string> {
    const entry = entryAt(path);
    if (!entry) return "";
    expanded += entry.uncompressedSize;
    if (expanded > MAX_EXPANDED_BYTES) throw tooExpanded(MAX_EXPANDED_BYTES);
    const content = await buffer(await zip.openReadStreamPromise(entry));
    return decoderFor(content).decode(content);
  }

  async function* pieces(path: string, name: string): AsyncGenerator<string> {
    const entry = entryAt(path);
    if (!entry) return;
    if (entry.uncompressedSize > MAX_STREAMED_BYTES) throw tooExpanded(MAX_STREAMED_BYTES);
    const upToLast = new RegExp(`^.*</(\\w+:)?${name}>`, "s");
    let decoder: InstanceType<typeof TextDecoder> | undefined;
    let pending = "";
    for await (const block of await zip.openReadStreamPromise(entry)) {
      decoder ??= decoderFor(block);
      const fresh = decoder.decode(block, { stream: true });
      const [ending = ""] = upToLast.exec(fresh) ?? [];
      if (ending) yield pending + ending;
      pending = ending ? fresh.slice(ending.length) : pending + fresh;
      if (pending.length > MAX_EXPANDED_BYTES) throw tooExpanded(MAX_EXPANDED_BYTES);
    }
    yield pending;
  }

  const xml = async (path: string): Promise<Element> => parseTree(await text(path), "xml");
  return { has: (path) => entries.has(path.toLowerCase()), text, xml, pieces };
}

/** A server may send a line's end or a page after the file. Office opens it all the same, and yauzl does not. */
function withoutTrailer(bytes: Buffer): Buffer {
  // The last record has 22 bytes, and ends with the length of a comment.
  const last = bytes.subarray(0, -18).lastIndexOf("PK\x05\x06");
  return last < 0 ? bytes : bytes.subarray(0, last + 22 + bytes.readUInt16LE(last + 20));
}

/** The formats allow only UTF-8, and UTF-16 with a mark. */
function decoderFor([first]: Buffer): InstanceType<typeof TextDecoder> {
  return new TextDecoder(first === 0xff ? "utf-16le" : first === 0xfe ? "utf-16be" : "utf-8");
}

function tooExpanded(limit: number): ToolError {
  return new ToolError(`Its text expands past the limit of ${formatBytes(limit)}. Ask for a part of it.`);
}

export function encrypted(): ToolError {
  return new ToolError("It is encrypted. Ask for a copy that is not.");
}
