import type { Arguments, Call, Tool, ToolOutput } from "../../core/index.js";
import {
  defineTool,
  formatBytes,
  lazy,
  lines,
  objectOf,
  PAGES_SYNONYMS,
  PATH_SYNONYMS,
  plural,
  ToolError,
} from "../../core/index.js";
import { isBinary, linesOf, type Source, wholeOf } from "../../host/files/lines.js";
import { targetOf } from "../../host/files/paths.js";
import { containerOf, imageTypeOf, isNotebook } from "../../host/files/signatures.js";
import { reading, viewLine } from "../../host/files/spills.js";
import type { Host } from "../../host/host.js";
import type { DocumentStream } from "../documents/index.js";

const DEFAULT_LIMIT = 2000;
/** The length of a larger file is given in bytes, since counting its lines would cost more than the page. */
const MAX_COUNTED_BYTES = 2_000_000;
/** Room for a note, and for the sentence that says how to go on. */
const FOOTER_BYTES = 200;
const NOTES: Partial<Record<DocumentStream["format"], string>> = {
  rtf: "[The text of an RTF file. Read with raw=true for the source, which edit_file works on.]",
  ipynb: "[A notebook. edit_file works on its cells, and a line such as [Cell new: code] adds one.]",
};

export function readFile(host: Host): Tool {
  const documents = lazy(async () => (await import("../documents/index.js")).createDocumentLoader(host));
  return defineTool({
    name: "read_file",
    description: "Read a text file or document (PDF, Office…) as numbered lines, or look at an image.",
    parameters: objectOf(["file_path"], {
      file_path: { type: "string", minLength: 1 },
      offset: { type: "integer", minimum: 0, description: "First line, from 1" },
      limit: { type: "integer", minimum: 1, description: "Number of lines" },
      pages: { type: "string", description: "Or slides, sheets: 1-3,7" },
      raw: { type: "boolean", description: "RTF or notebook source" },
      encoding: { type: "string", description: "If not UTF-8" },
    }),
    aliases: ["cat", "read", "open", "view", "view_file", "show", "less", "more", "get_file", "file_read"],
    variants: { head: (args) => ({ limit: 10, ...args }) },
    synonyms: {
      file_path: PATH_SYNONYMS,
      offset: ["start_line", "start", "line"],
      limit: ["lines", "n", "count"],
      pages: PAGES_SYNONYMS,
    },
    reshape: withRange,
    mend: (args) => ({ ...args, ...splitPlace(args.file_path, host), ...(args.offset && { offset: args.offset }) }),
    clearance: "read",
    governs: "read",
    access: ({ file_path }) => reading(file_path),
    advertised: true,
    lean: true,

    async run({ file_path, offset, limit = DEFAULT_LIMIT, pages, raw, encoding }, call) {
      const { files, secrets, settings } = host;
      let guess: string | undefined;
      const onGuess = (notice: string): string => (guess = `[${notice}]`);
      const file = { ...(await files.read(file_path, call, { raw, encoding })), onGuess };
      const mediaType = imageTypeOf(file.start);
      if (mediaType) return readImage(file, file_path, mediaType, settings.tools.read.max_image_mb);
      const mayBeDocument = !raw && (containerOf(file.start) || isNotebook(file.path));
      const document = mayBeDocument ? await (await documents())(file, { name: file_path, pages }, call) : undefined;
      if (!document && (await isBinary(file))) {
        throw new ToolError(
          `${file_path} is a binary file of ${formatBytes(file.size)}. Try \`file\` or \`xxd\` in the shell.`,
        );
      }
      // A document, or one line asked for alone, is clipped only to what a page holds, at up to three bytes a character.
      const lineLength =
        document || limit === 1 ? call.pageBytes / 3 - FOOTER_BYTES : Math.min(call.pageBytes / 4, 2000);
      const view = (line: string): string => viewLine(line, file_path, secrets, lineLength);
      const first = offset || 1;
      const isFar = !document && first > 1 && file.start.length < file.size;
      const place = isFar
        ? await (await import("../../host/files/bookmarks.js")).seekLine(file, first, call.signal)
        : undefined;
      const batches = document ? documentLines(document) : linesOf(file, call.signal, place?.offset);
      const { page, total } = await readPage(
        batches,
        { first, limit, skipped: place?.skipped, countsAll: !document && file.size <= MAX_COUNTED_BYTES },
        view,
        call,
      );
      if (page.length === 0) return emptyPage(total ?? 0, file.noteShown);
      const shown = {
        path: `${file.path} ${pages} ${raw} ${encoding}`,
        first,
        last: first + page.length - 1,
        lines: page.join("\n"),
      };
      // A notebook's cells are not the lines of its file.
      file.noteShown?.(document ? "" : shown.lines);
      const note = document ? NOTES[document.format] : guess;
      const length = total === undefined ? !document && formatBytes(file.size) : plural(total, "line");
      const footer =
        shown.last !== total &&
        `[${length ? `The file has ${length}` : "More follows"}. Go on with offset=${shown.last + 1}.]`;
      return { text: lines(note, shown.lines, footer), paged: true, shown };
    },
  });
}

/** Searches and compilers name a place as `cart.py:12`. */
function splitPlace(name: string, { paths }: Host): { file_path?: string; offset?: number } {
  const [, file, line] = /^(.+?):(\d+)(:\d+)?$/.exec(name) ?? [];
  const isPlace = file && !targetOf(paths.resolve(name)) && targetOf(paths.resolve(file));
  return isPlace ? { file_path: file, offset: Number(line) } : {};
}

/** Other agents' tools take the last line, not a count. */
function withRange({ view_range, end_line, ...args }: Arguments): Arguments {
  const [first = 1, last] = Array.isArray(view_range) ? view_range : [args.offset, end_line];
  const limit = Number(last) - Math.max(Number(first), 1) + 1;
  return { ...(Array.isArray(view_range) && { offset: first }), ...(limit > 0 && { limit }), ...args };
}

async function* documentLines({ parts }: DocumentStream): AsyncGenerator<string[]> {
  const { showPart } = await import("../documents/index.js");
  let isFirst = true;
  for await (const part of parts) {
    // Each further part starts with the end of the line before it.
    yield (showPart(part, isFirst) || "[The document has no text.]").split("\n").slice(isFirst ? 0 : 1);
    isFirst = false;
  }
}

async function readImage(source: Source, name: string, mediaType: string, maxMb: number): Promise<ToolOutput> {
  if (maxMb > 0 && source.size > maxMb * 1024 * 1024) {
    throw new ToolError(
      `${name} is ${formatBytes(source.size)}, over the ${maxMb} MB of max_image_mb. Scale it down first.`,
    );
  }
  const bytes = await wholeOf(source);
  return {
    text: `${name}: ${mediaType}, ${formatBytes(source.size)}`,
    images: [{ mediaType, data: bytes.toString("base64") }],
  };
}

/** `total` is the number of lines, if the end was reached. */
async function readPage(
  batches: AsyncIterable<string[]>,
  { first, limit, skipped = 0, countsAll }: { first: number; limit: number; skipped?: number; countsAll: boolean },
  view: (line: string) => string,
  call: Call,
): Promise<{ page: string[]; total?: number }> {
  const page: string[] = [];
  let room = call.pageBytes - FOOTER_BYTES;
  let [number, isFull] = [skipped, false];
  for await (const batch of batches) {
    for (const line of batch) {
      if (++number < first || isFull) continue;
      const shown = `${number}| ${view(line)}`;
      room -= Buffer.byteLength(shown) + 1;
      isFull = page.length === limit || (room < 0 && page.length > 0);
      if (!isFull) page.push(shown);
      else if (!countsAll) return { page };
    }
  }
  return { page, total: number };
}

function emptyPage(total: number, noteShown?: (page: string) => void): string {
  if (total > 0) throw new ToolError(`The file has only ${plural(total, "line")}. Use a smaller offset.`);
  noteShown?.("");
  return "The file is empty.";
}
