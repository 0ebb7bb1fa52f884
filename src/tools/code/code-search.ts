import { type Call, defineTool, type Tool } from "../../core/tool.js";
import type { Host } from "../../host/host.js";
import { contextOf } from "../../services/code/service.js";
import type { Query } from "../../services/code/symbols.js";
import { list, PATHS, placeLine, reader } from "./shared.js";

const MAX_SYMBOLS = 50;

export const codeSearch = (host: Host): Tool =>
  defineTool({
    name: "code_search",
    description: "Find the functions, types and other symbols in the code whose name contains the query.",
    parameters: {
      type: "object",
      properties: { query: { type: "string", minLength: 1 }, path: { type: "string" }, language: { type: "string" } },
      required: ["query"],
    },
    aliases: ["code_lookup", "symbol_search"],
    synonyms: { query: ["symbol", "name", "pattern", "q"], path: PATHS },
    ...reader(host),
    run: (query, call) => listSymbols(query, host, call),
  });

export async function listSymbols(query: Query, host: Host, call: Call): Promise<string> {
  const { searchSymbols } = await import("../../services/code/symbols.js");
  const answer = await searchSymbols(query, await contextOf(host, call));
  const none = `No symbol's name contains ${query.query}. For other text, use search_local.`;
  return list(answer, (symbol) => placeLine(host, symbol), none, MAX_SYMBOLS);
}
