import { defineTool, objectOf, PATH_SYNONYMS, type Tool, ToolError } from "../../core/index.js";
import { isBinary, linesOf, type Source } from "../../host/files/lines.js";
import { reading, viewLine } from "../../host/files/spills.js";
import type { Host } from "../../host/host.js";

const WINDOW_BYTES = 1024 * 1024;
/** Most calls need no more. */
const FIRST_BYTES = 16 * 1024;

export const tailFile = ({ files, secrets }: Host): Tool =>
  defineTool({
    name: "tail_file",
    description: "Read the last lines of a file of any size, such as the end of a log.",
    parameters: objectOf(["file_path"], {
      file_path: { type: "string", minLength: 1 },
      lines: { type: "integer", minimum: 1, description: "Default 20" },
      encoding: { type: "string", description: "If not UTF-8" },
    }),
    aliases: ["tail"],
    synonyms: { file_path: PATH_SYNONYMS, lines: ["n", "limit", "count"] },
    clearance: "read",
    access: ({ file_path }) => reading(file_path),

    async run({ file_path, lines: wanted = 20, encoding }, call) {
      let guess = "";
      const onGuess = (notice: string): string => (guess = `[${notice}]\n`);
      const source = { ...(await files.peek(file_path, call)), encoding, onGuess };
      if (await isBinary(source)) throw new ToolError(`${file_path} is a binary file. Try \`xxd\` in the shell.`);
      const few = await lastLines(source, FIRST_BYTES, call.signal);
      const lines = few.length >= wanted ? few : await lastLines(source, WINDOW_BYTES, call.signal);
      if (source.size === 0) return "The file is empty.";
      if (lines.length === 0) throw new ToolError("The last line is over 1 MB long. Use `tail -c` in the shell.");

      const page: string[] = [];
      let room = call.pageBytes - guess.length;
      for (const line of lines.slice(-wanted).reverse()) {
        const shown = viewLine(line, file_path, secrets);
        room -= Buffer.byteLength(shown) + 1;
        if (room < 0 && page.length > 0) break;
        page.push(shown);
      }
      const isCut = page.length < wanted && (page.length < lines.length || source.size > WINDOW_BYTES);
      if (isCut) page.push(`[Only the last ${page.length} lines fit.]`);
      return { text: guess + page.reverse().join("\n"), paged: true };
    },
  });

/** The whole lines within the file's last bytes. */
async function lastLines(source: Source, bytes: number, signal: AbortSignal): Promise<string[]> {
  // An even offset keeps UTF-16 aligned.
  const from = Math.max(source.size - (source.size % 2) - bytes, 0);
  const batches: string[][] = [];
  for await (const batch of linesOf(source, signal, from)) batches.push(batch);
  return batches.flat().slice(from > 0 ? 1 : 0);
}
