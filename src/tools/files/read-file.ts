import { readFile as readBytes } from "node:fs/promises";
import { ToolError } from "../../core/errors.js";
import type { Arguments } from "../../core/message.js";
import { formatBytes, plural } from "../../core/text.js";
import { type Call, defineTool, type Tool, type ToolOutput } from "../../core/tool.js";
import { imageTypeOf } from "../../host/files/image.js";
import { isBinary, linesOf, type Source } from "../../host/files/lines.js";
import type { Host } from "../../host/host.js";
import { PATH_SYNONYMS, reading, viewLine } from "./shared.js";

const DEFAULT_LIMIT = 2000;
/** Room for the sentence that says how to go on. */
const FOOTER_BYTES = 200;

export const readFile = ({ files, secrets, settings }: Host): Tool =>
  defineTool({
    name: "read_file",
    description: "Read a text file as numbered lines, or look at an image.",
    parameters: {
      type: "object",
      properties: {
        file_path: { type: "string", minLength: 1 },
        offset: { type: "integer", minimum: 0, description: "First line, from 1" },
        limit: { type: "integer", minimum: 1, description: "Number of lines" },
      },
      required: ["file_path"],
    },
    aliases: ["cat", "read", "open", "view", "view_file", "show", "less", "more", "get_file", "file_read"],
    variants: { head: (args) => ({ limit: 10, ...args }) },
    synonyms: { file_path: PATH_SYNONYMS, offset: ["start_line", "start", "line"], limit: ["lines", "n", "count"] },
    reshape: withRange,
    clearance: "read",
    access: ({ file_path }) => reading(file_path),
    advertised: true,
    lean: true,

    async run({ file_path, offset, limit = DEFAULT_LIMIT }, call) {
      const source = await files.read(file_path, call);
      const mediaType = imageTypeOf(source.start);
      if (mediaType) return readImage(source, file_path, mediaType, settings.tools.read.max_image_mb);
      if (await isBinary(source)) {
        throw new ToolError(
          `${file_path} is a binary file of ${formatBytes(source.size)}. Try \`file\` or \`xxd\` in the shell.`,
        );
      }
      // Asking for one line shows as much of it as a page holds, at up to three bytes a character.
      const lineLength = limit === 1 ? call.pageBytes / 3 - FOOTER_BYTES : Math.min(call.pageBytes / 4, 2000);
      return readPage(source, offset || 1, limit, (line) => viewLine(line, file_path, secrets, lineLength), call);
    },
  });

/** Other agents' tools take the last line, not a count. */
function withRange({ view_range, end_line, ...args }: Arguments): Arguments {
  const [first = 1, last] = Array.isArray(view_range) ? view_range : [args.offset, end_line];
  const limit = Number(last) - Math.max(Number(first), 1) + 1;
  return { ...(Array.isArray(view_range) && { offset: first }), ...(limit > 0 && { limit }), ...args };
}

async function readImage(source: Source, name: string, mediaType: string, maxMb: number): Promise<ToolOutput> {
  if (maxMb > 0 && source.size > maxMb * 1024 * 1024) {
    throw new ToolError(
      `${name} is ${formatBytes(source.size)}, over the ${maxMb} MB of max_image_mb. Scale it down first.`,
    );
  }
  const bytes = source.start.length < source.size ? await readBytes(source.path) : source.start;
  return {
    text: `${name}: ${mediaType}, ${formatBytes(source.size)}`,
    images: [{ mediaType, data: bytes.toString("base64") }],
  };
}

async function readPage(
  source: Source,
  first: number,
  limit: number,
  view: (line: string) => string,
  call: Call,
): Promise<ToolOutput> {
  const page: string[] = [];
  let room = call.pageBytes - FOOTER_BYTES;
  let number = 0;
  for await (const batch of linesOf(source, call.signal)) {
    for (const line of batch) {
      if (++number < first) continue;
      const shown = `${number}| ${view(line)}`;
      room -= Buffer.byteLength(shown) + 1;
      if (page.length === limit || (room < 0 && page.length > 0)) {
        return { text: `${page.join("\n")}\n[More follows. Go on with offset=${number}.]`, paged: true };
      }
      page.push(shown);
    }
  }
  if (number === 0) return { text: "The file is empty." };
  if (page.length === 0) throw new ToolError(`The file has only ${plural(number, "line")}. Use a smaller offset.`);
  return { text: page.join("\n"), paged: true };
}
