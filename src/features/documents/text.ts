// Text and CSV. Their cost is linear, so they need no worker.
import { decodeText } from "../../host/files/encoding.js";
import { codecOf, isBinary, type Source, wholeOf } from "../../host/files/lines.js";
import { type DocumentPart, type DocumentStream, pageNumbers, type Reading } from "./document.js";
import { csvRows, looksLikeCsv } from "./formats/csv.js";
import { gridParts } from "./formats/grid.js";

const HTML_START = /^\s*(<\?xml[^>]*>\s*)?(<!--[^>]*>\s*)*<(!doctype html|html|head|body)\b/i;
const LOOK_BYTES = 32_000;

/** Undefined for a binary file. Of HTML, which a worker reads, it gives only the encoding. */
export async function openText(
  source: Source,
  { name, pages, textType: type = "" }: Reading,
  signal: AbortSignal,
): Promise<DocumentStream | { encoding: string } | undefined> {
  if (await isBinary(source)) return undefined;
  // Text and CSV tell of a guess as they are read, since it may be needed only after their start.
  let guess: string | undefined;
  const codec = await codecOf({ ...source, onGuess: (notice) => (guess = notice) });
  const start = codec.decoder().write(source.start.subarray(0, LOOK_BYTES));
  const mayGuess = !/^(te?xt|md|markdown|json)$/.test(type);
  if (/^x?html?$/.test(type) || (mayGuess && HTML_START.test(start))) {
    if (guess && !/charset|encoding=/i.test(start)) source.onGuess?.(guess);
    return { encoding: codec.name };
  }
  pageNumbers(pages, undefined);
  const isCsv = /^[ct]sv$/.test(type) || (mayGuess && looksLikeCsv(start));

  async function* parts(): AsyncGenerator<DocumentPart> {
    if (isCsv) for await (const text of gridParts(csvRows(source, name, signal))) yield { text };
    else yield { text: await decodeText(await wholeOf(source), source) };
  }
  return { format: isCsv ? "csv" : "text", parts: parts() };
}
