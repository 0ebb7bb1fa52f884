import type { Tool } from "../../core/index.js";
import { defineTool, lazy, objectOf, PAGES_SYNONYMS, PATH_SYNONYMS, pageOf, ToolError } from "../../core/index.js";
import { reading } from "../../host/files/spills.js";
import type { Host } from "../../host/host.js";
import type { Feature } from "../feature.js";
import { type Chunk, chunkDocument } from "./chunk.js";
import { pageNumbers, textOf } from "./document.js";

export const documents: Feature = ({ host }) => ({
  tools: [loadDocumentTool(host)],
  kinds: async () => [(await import("./kind.js")).loader],
});

function loadDocumentTool(host: Host): Tool {
  const loader = lazy(async () => (await import("./load.js")).createDocumentLoader(host));
  return defineTool({
    name: "load_document",
    description: "Extract a PDF, DOCX, ODT, EPUB, RTF, HTML or CSV file as Markdown, whole or in chunks.",
    parameters: objectOf(["source"], {
      source: { type: "string", minLength: 1, description: "Path" },
      type: { type: "string", description: "html, csv or text. Default: by content" },
      pages: { type: "string", description: "Of a PDF, such as 1-3,7" },
      password: { type: "string", description: "Of a PDF" },
      chunkSize: { type: "integer", minimum: 0, description: "In characters" },
      chunkOverlap: { type: "integer", minimum: 0 },
      start_index: { type: "integer", minimum: 0 },
    }),
    aliases: ["load", "load_file", "read_document", "read_pdf", "parse_document"],
    synonyms: {
      source: ["file_path", ...PATH_SYNONYMS, "document", "url"],
      type: ["format"],
      pages: PAGES_SYNONYMS,
      chunkOverlap: ["overlap"],
      start_index: ["offset", "start"],
    },
    clearance: "read",
    access: ({ source }) => reading(source),
    lean: true,

    async run({ source: name, type, pages, password, chunkSize, chunkOverlap = 0, start_index = 0 }, call) {
      if (/^https?:\/\//i.test(name)) throw new ToolError(`${name} is not a file. Use web_fetch.`);
      const { textTypeOf } = await import("./load.js");
      const source = await host.files.peek(name, call);
      const document = await (await loader())(source, { name, password, textType: textTypeOf(name, type) }, call);
      if (!document) throw new ToolError(`${name} is not a PDF, DOCX, ODT, EPUB, RTF or text file. Convert it to one.`);

      const numbers = pageNumbers(document, pages);
      const chunks = chunkSize ? chunkDocument(document, { size: chunkSize, overlap: chunkOverlap }, numbers) : [];
      const text = chunks.length > 0 ? listChunks(chunks) : textOf(document, numbers);
      if (!text.trim()) return "The document has no text.";
      return pageOf(text, start_index, call.pageBytes, call);
    },
  });
}

function listChunks(chunks: Chunk[]): string {
  const shown = chunks.map(({ text, line, page }, index) => {
    return `[Chunk ${index + 1} of ${chunks.length}, ${page ? `page ${page}` : `line ${line}`}]\n${text}`;
  });
  return shown.join("\n\n");
}
