import { countBreaks } from "../../core/index.js";
import { type Document, type DocumentPart, leadOf } from "./document.js";

export interface Chunk {
  text: string;
  /** Where it starts, from 1, as `read_file` counts. */
  line: number;
  page?: number;
}

/** In characters. The overlap is at most half the size. */
export interface Chunking {
  size: number;
  overlap: number;
}

const HEADING = /\n(?=#{1,6} )/g;
const SENTENCE = /[.!?]["')”’]?\s|[。！？\n]/g;
const FIRST_SENTENCE = new RegExp(SENTENCE.source);
/** Where a chunk may end, best first. */
const BREAKS = [HEADING, /\n\s*\n/g, /\n/g, SENTENCE, /\s/g];

export function chunkText(text: string, { size, overlap }: Chunking): Chunk[] {
  const chunks: Chunk[] = [];
  let [line, counted] = [1, 0];
  for (let start = skipSpace(text, 0); start < text.length; ) {
    const end = endOf(text, start, size);
    line += countBreaks(text.slice(counted, start));
    counted = start;
    chunks.push({ text: text.slice(start, end).trimEnd(), line });
    if (skipSpace(text, end) === text.length) break;
    start = skipSpace(text, overlapFrom(text, end, Math.floor(Math.min(overlap, (end - start) / 2))));
  }
  return chunks;
}

/** Chunks the parts of one document, in their order. No chunk runs over the end of a page. */
export function createChunker(chunking: Chunking): (part: DocumentPart) => Chunk[] {
  let linesAbove: number | undefined;
  return (part) => {
    const { text, page } = part;
    const above = (linesAbove ?? 0) + countBreaks(leadOf(part, linesAbove === undefined));
    linesAbove = above + countBreaks(text);
    return chunkText(text, chunking).map((chunk) => ({ ...chunk, line: above + chunk.line, ...(page && { page }) }));
  };
}

export function chunkDocument({ parts }: Document, chunking: Chunking): Chunk[] {
  return parts.flatMap(createChunker(chunking));
}

function endOf(text: string, start: number, size: number): number {
  const limit = start + size;
  if (limit >= text.length) return text.length;
  const from = start + Math.ceil(size / 3);
  const window = text.slice(from, limit);
  for (const pattern of BREAKS) {
    let end = 0;
    while (pattern.test(window)) end = pattern.lastIndex;
    if (end > 0) return from + end;
  }
  const splitsPair = (text.codePointAt(limit - 1) ?? 0) > 0xffff;
  return splitsPair ? limit + (size > 1 ? -1 : 1) : limit;
}

/** The next chunk repeats whole sentences, or else whole words. A new section repeats nothing. */
function overlapFrom(text: string, end: number, overlap: number): number {
  if (/^\n#{1,6} /.test(text.slice(end - 1, end + 7))) return end;
  const window = text.slice(end - overlap, end).trimEnd();
  const first = FIRST_SENTENCE.exec(window) ?? /\s/.exec(window);
  return first ? end - overlap + first.index + first[0].length : end;
}

function skipSpace(text: string, from: number): number {
  const space = /\s*/y;
  space.lastIndex = from;
  return from + (space.exec(text)?.[0].length ?? 0);
}
