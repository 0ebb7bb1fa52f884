import { basename } from "node:path";
import { type Call, formatBytes, info, ToolError } from "../../core/index.js";
import { decodeText } from "../../host/files/encoding.js";
import { isBinary } from "../../host/files/lines.js";
import { readRegular, SAMPLE_BYTES } from "../../host/files/regular.js";
import { containerOf } from "../../host/files/signatures.js";
import type { Host } from "../../host/host.js";
import { bytesOf, type Document, extractDocument } from "../documents/index.js";

/** Larger text is a log or a dump, and would drown the rest. */
const MAX_TEXT_BYTES = 5_000_000;
const ENV_FILE = /^\.env(\.|$)/;

/** The text of a file that the gate has let through, with secrets masked. A binary file has none. */
export async function readForIndex(file: string, host: Host, signal: AbortSignal): Promise<Document | undefined> {
  const name = host.paths.show(file);
  if (ENV_FILE.test(basename(file))) throw new ToolError(`${name} may hold secrets.`);
  const source = readRegular(file, name, SAMPLE_BYTES);
  if (!source) throw new ToolError(`${name} is gone, or its name is not in UTF-8.`);

  if (containerOf(source.start)) {
    const document = await extractDocument({ bytes: await bytesOf(source, name) }, name, host, signal);
    if (document) return { ...document, pages: document.pages.map(host.secrets.redact) };
  }
  if (await isBinary(source)) return undefined;
  if (source.size > MAX_TEXT_BYTES) throw new ToolError(`${name} is over ${formatBytes(MAX_TEXT_BYTES)}.`);
  return plainText(await decodeText(await bytesOf(source, name)), host);
}

export function plainText(text: string, { secrets }: Host): Document {
  const ending = text.includes("\n") ? "\r\n" : "\r";
  return { format: "text", pages: [secrets.redact(text).replaceAll(ending, "\n")] };
}

const EVERY_MS = 1000;

/** Draws a bar for a step that turns out to be slow. */
export function progressBar(title: string, total: number, unit: string, call: Call): (done: number) => void {
  let shownAt = Date.now();
  let isShown = false;
  return (done) => {
    if (done < total ? Date.now() - shownAt < EVERY_MS : !isShown) return;
    [shownAt, isShown] = [Date.now(), true];
    call.progress({});
    call.emit({ ...info(title), progress: { done, total, unit } });
  };
}
