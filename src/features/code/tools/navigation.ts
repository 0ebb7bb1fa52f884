import { type Call, defineTool, objectOf, type Tool, ToolError } from "../../../core/index.js";
import type { SymbolQuery } from "../symbols.js";
import type { CodeService } from "../types.js";
import { ABOUT_SYMBOL, list, PATHS, placeLine, problemLine, reader } from "./shared.js";

const MAX_FOUND = 50;

export const codeSearch = (service: CodeService): Tool =>
  defineTool({
    name: "code_search",
    description: "Find the functions, types and other symbols in the code whose name contains the query.",
    parameters: objectOf(["query"], {
      query: { type: "string", minLength: 1 },
      path: { type: "string" },
      language: { type: "string" },
    }),
    aliases: ["code_lookup", "symbol_search"],
    synonyms: { query: ["symbol", "name", "pattern", "q"], path: PATHS },
    ...reader(service.host),
    run: (query, call) => listSymbols(query, service, call),
  });

async function listSymbols(query: SymbolQuery, { host, contextFor }: CodeService, call: Call): Promise<string> {
  const { searchSymbols } = await import("../symbols.js");
  const answer = await searchSymbols(query, await contextFor(call));
  const none = `No symbol's name contains ${query.query}. For other text, use search_local.`;
  return list(answer, (symbol) => placeLine(host, symbol), none, MAX_FOUND);
}

export const codeDefinition = ({ host, contextFor }: CodeService): Tool =>
  defineTool({
    name: "code_definition",
    description: "Find where a function, type or variable is defined, by its name.",
    aliases: ["definition", "go_to_definition", "goto_definition", "find_definition", "jump_to_def"],
    ...ABOUT_SYMBOL,
    ...reader(host),

    async run(target, call) {
      const { findDefinitions } = await import("../navigate.js");
      const answer = await findDefinitions(target, await contextFor(call));
      return list(
        answer,
        (place) => placeLine(host, place),
        `No definition of ${target.symbol} was found. Try code_search.`,
      );
    },
  });

export const codeReferences = ({ host, contextFor }: CodeService): Tool =>
  defineTool({
    name: "code_references",
    description: "Find every use of a symbol in the code, by its name.",
    aliases: ["references", "find_references", "find_usages", "usages"],
    ...ABOUT_SYMBOL,
    ...reader(host),

    async run(target, call) {
      const { findReferences } = await import("../navigate.js");
      const answer = await findReferences(target, await contextFor(call));
      return list(answer, (place) => placeLine(host, place), `No use of ${target.symbol} was found.`);
    },
  });

const MAX_SYMBOLS = 1000;

export const codeSymbols = (service: CodeService): Tool =>
  defineTool({
    name: "code_symbols",
    description: "Outline a source file: its functions, types and members, with their lines.",
    parameters: objectOf([], {
      path: { type: "string" },
      query: { type: "string", description: "Search as code_search does instead" },
      language: { type: "string" },
    }),
    aliases: ["symbols", "outline", "document_symbols"],
    synonyms: { path: PATHS },
    ...reader(service.host),

    async run({ path, query, language }, call) {
      if (query) return listSymbols({ query, path, language }, service, call);
      if (!path) throw new ToolError("Give the path of a file to outline, or a query to search for.");
      const { outline } = await import("../symbols.js");
      const answer = await outline(path, await service.contextFor(call));
      return list(answer, ({ line, kind, name }) => `${line}: ${kind} ${name}`, "No symbols were found.", MAX_SYMBOLS);
    },
  });

export const codeHover = ({ host, contextFor }: CodeService): Tool =>
  defineTool({
    name: "code_hover",
    description: "Show a symbol's type or signature and its documentation, by its name.",
    aliases: ["hover", "doc", "signature"],
    ...ABOUT_SYMBOL,
    ...reader(host),

    async run(target, call) {
      const { describeSymbol } = await import("../navigate.js");
      const answer = await describeSymbol(target, await contextFor(call));
      return list(
        answer,
        ({ path, line, text }) => `${host.paths.show(path)}:${line}\n${text}`,
        `Nothing is known of ${target.symbol}. Try code_search.`,
      );
    },
  });

const MAX_AFTER_EDIT = 20;

export const codeDiagnostics = ({ host, reported, contextFor }: CodeService): Tool =>
  defineTool({
    name: "code_diagnostics",
    description: "List the compiler's errors and warnings for a source file, a folder or the project.",
    parameters: { type: "object", properties: { path: { type: "string" } } },
    aliases: ["diagnostics", "lint", "errors", "problems"],
    synonyms: { path: PATHS },
    ...reader(host),

    async run({ path }, call) {
      const { findProblems } = await import("../problems.js");
      const findings = await findProblems(path || ".", await contextFor(call), reported);
      return list(findings, (each) => problemLine(host, each), findings.isComplete ? "No errors or warnings." : "");
    },
  });

/** What to add to the result of a change to these files. Empty if there is no news. */
export async function diagnosticsAfter(
  files: string[],
  { host, reported, contextFor }: CodeService,
  call: Call,
): Promise<string> {
  const { findNewProblems } = await import("../problems.js");
  const answer = await findNewProblems(files, await contextFor(call), reported);
  const text = list(answer, (each) => problemLine(host, each), "", MAX_AFTER_EDIT);
  return answer.items.length > 0 ? `The change is saved. The language server now reports:\n${text}` : text;
}
