import { type Call, pageOf, type ToolOutput } from "../../core/index.js";
import { type Chunk, type Chunking, createChunker } from "./chunk.js";
import { type DocumentStream, showPart } from "./document.js";

/** In characters. Chunks are counted only in a document that is shorter, since counting means reading all of it. */
const COUNTED = 50_000;

/**
 * What `load_document` shows from character `from` on. The document is read only that far, and not kept.
 * `notices` may grow while it is read.
 */
export async function resultOf(
  document: DocumentStream,
  from: number,
  chunking: Chunking | undefined,
  call: Call,
  notices: string[] = [],
): Promise<ToolOutput | string> {
  let [text, skipped, isWhole] = ["", 0, true];
  for await (const piece of chunking ? chunkTexts(document, chunking) : partTexts(document)) {
    if (!text && skipped + piece.length < from) skipped += piece.length;
    else text += piece;
    isWhole = skipped + text.length <= from + call.pageBytes;
    if (!isWhole) break;
  }
  if (skipped === 0 && !text.trim()) return "The document has no text.";
  const notice = notices.map((text) => `[${text}]\n`).join("");
  const page = pageOf(
    text,
    from,
    call.pageBytes,
    { ...call, pageBytes: call.pageBytes - notice.length },
    { skipped, isWhole },
  );
  return { ...page, text: notice + page.text };
}

async function* partTexts({ parts }: DocumentStream): AsyncGenerator<string> {
  let isFirst = true;
  for await (const part of parts) {
    yield showPart(part, isFirst);
    isFirst = false;
  }
}

async function* chunkTexts({ parts }: DocumentStream, chunking: Chunking): AsyncGenerator<string> {
  const chunksOf = createChunker(chunking);
  const waiting: Chunk[] = [];
  let [number, size] = [0, 0];
  function* show(total: string): Generator<string> {
    for (const { text, line, page } of waiting.splice(0)) {
      yield `${number++ > 0 ? "\n\n" : ""}[Chunk ${number}${total}, ${page ? `page ${page}` : `line ${line}`}]\n${text}`;
    }
  }
  for await (const part of parts) {
    for (const chunk of chunksOf(part)) waiting.push(chunk);
    size += part.text.length;
    if (size > COUNTED) yield* show("");
  }
  yield* show(` of ${waiting.length}`);
}
