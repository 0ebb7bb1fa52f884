import { ToolError } from "../../core/errors.js";
import { defineTool, type Tool } from "../../core/tool.js";
import type { Host } from "../../host/host.js";
import { contextOf } from "../../services/code/service.js";
import { listSymbols } from "./code-search.js";
import { list, PATHS, reader } from "./shared.js";

const MAX_SYMBOLS = 1000;

export const codeSymbols = (host: Host): Tool =>
  defineTool({
    name: "code_symbols",
    description: "Outline a source file: its functions, types and members, with their lines.",
    parameters: {
      type: "object",
      properties: {
        path: { type: "string" },
        query: { type: "string", description: "Search as code_search does instead" },
        language: { type: "string" },
      },
    },
    aliases: ["symbols", "outline", "document_symbols"],
    synonyms: { path: PATHS },
    ...reader(host),

    async run({ path, query, language }, call) {
      if (query) return listSymbols({ query, path, language }, host, call);
      if (!path) throw new ToolError("Give the path of a file to outline, or a query to search for.");
      const { outline } = await import("../../services/code/symbols.js");
      const answer = await outline(path, await contextOf(host, call));
      return list(answer, ({ line, kind, name }) => `${line}: ${kind} ${name}`, "No symbols were found.", MAX_SYMBOLS);
    },
  });
