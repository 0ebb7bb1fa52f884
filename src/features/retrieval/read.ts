import { basename } from "node:path";
import { type Call, formatBytes, info, ToolError } from "../../core/index.js";
import { decodeText } from "../../host/files/encoding.js";
import { isBinary, wholeOf } from "../../host/files/lines.js";
import { readRegular, SAMPLE_BYTES } from "../../host/files/regular.js";
import { containerOf, isNotebook } from "../../host/files/signatures.js";
import type { Host } from "../../host/host.js";
import { type Document, extractDocument } from "../documents/index.js";
import type { Content } from "./store/sources.js";
import { GUESSED, NOT_TEXT } from "./wording.js";

/** A larger text or sheet is a log or a dump, and would drown the rest. */
const MAX_TEXT_BYTES = 5_000_000;
const ENV_FILE = /^\.env(\.|$)/;

/** The text of a file that the gate has let through, with secrets masked. Throws the reason if it has none. */
export async function readForIndex(
  file: string,
  host: Host,
  signal: AbortSignal,
): Promise<Pick<Content, "problem"> & { document: Document }> {
  const name = host.paths.show(file);
  if (ENV_FILE.test(basename(file))) throw new ToolError(`${name} may hold secrets.`);
  const source = readRegular(file, name, SAMPLE_BYTES);
  if (!source) throw new ToolError(`${name} is gone, or its name is not in UTF-8.`);
  const tooLarge = (): ToolError => new ToolError(`${name} is over ${formatBytes(MAX_TEXT_BYTES)}.`);

  const mayBeDocument = containerOf(source.start) || isNotebook(file);
  const document = mayBeDocument && (await extractDocument(source, { name }, host, signal));
  if (document) {
    const parts: Document["parts"] = [];
    let size = 0;
    for await (const part of document.parts) {
      size += part.text.length;
      if (size > MAX_TEXT_BYTES && part.page && !part.label) throw tooLarge();
      parts.push({ ...part, text: storable(host.secrets.redact(part.text)) });
    }
    if (parts.every(({ text }) => !text.trim())) throw new ToolError(`${name} has no text.`);
    return { document: { ...document, parts } };
  }
  if (await isBinary(source)) throw new ToolError(name + NOT_TEXT);
  if (source.size > MAX_TEXT_BYTES) throw tooLarge();
  let problem: string | undefined;
  const text = await decodeText(await wholeOf(source), { onGuess: () => (problem = name + GUESSED) });
  return { document: plainText(text, host), problem };
}

/** SQLite would end the text at a NUL. */
const storable = (text: string): string => text.replaceAll("\0", " ");

export function plainText(text: string, { secrets }: Host): Document {
  const ending = text.includes("\n") ? "\r\n" : "\r";
  return { format: "text", parts: [{ text: storable(secrets.redact(text).replaceAll(ending, "\n")) }] };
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
