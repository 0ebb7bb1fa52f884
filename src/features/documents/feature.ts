import type { Tool } from "../../core/index.js";
import { defineTool, lazy, objectOf, PAGES_SYNONYMS, PATH_SYNONYMS, ToolError } from "../../core/index.js";
import { reading } from "../../host/files/spills.js";
import type { Host } from "../../host/host.js";
import type { Feature } from "../feature.js";
import { notADocument } from "./document.js";

export const documents: Feature = ({ host }) => ({
  tools: [loadDocumentTool(host)],
  kinds: async () => [(await import("./kind.js")).loader],
});

function loadDocumentTool(host: Host): Tool {
  const loader = lazy(async () => (await import("./load.js")).createDocumentLoader(host));
  return defineTool({
    name: "load_document",
    description: "Extract a PDF, Office, EPUB, RTF, HTML, CSV or notebook file as Markdown, whole or in chunks.",
    parameters: objectOf(["source"], {
      source: { type: "string", minLength: 1, description: "Path" },
      type: { type: "string", description: "html, csv or text. Default: by content" },
      pages: { type: "string", description: "Or slides or sheets: 1-3,7" },
      password: { type: "string", description: "Of a PDF" },
      encoding: { type: "string", description: "Of text that is not UTF-8, such as windows-1251" },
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

    async run({ source: name, type, pages, password, encoding, chunkSize, chunkOverlap = 0, start_index = 0 }, call) {
      if (/^https?:\/\//i.test(name)) throw new ToolError(`${name} is not a file. Use web_fetch.`);
      const [{ textTypeOf }, { resultOf }] = [await import("./load.js"), await import("./result.js")];
      const notices: string[] = [];
      const source = {
        ...(await host.files.peek(name, call)),
        encoding,
        onGuess: (notice: string) => notices.push(notice),
      };
      const document = await (await loader())(
        source,
        { name, pages, password, textType: textTypeOf(name, type) },
        call,
      );
      if (!document) throw notADocument(name);
      const chunking = chunkSize ? { size: chunkSize, overlap: chunkOverlap } : undefined;
      return resultOf(document, start_index, chunking, call, notices);
    },
  });
}
