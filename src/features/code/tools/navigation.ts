import type { Call, Tool } from "../../../core/index.js";
import { defineTool, FOLDER_SYNONYMS, objectOf, PATH_SYNONYMS, ToolError } from "../../../core/index.js";
import { reading } from "../../../host/files/spills.js";
import type { Host } from "../../../host/host.js";
import type { SymbolQuery } from "../symbols.js";
import type { CodeContext, CodeService, Place } from "../types.js";
import { list, placeLine, problemLine } from "./wording.js";

export const PATHS = [...PATH_SYNONYMS, ...FOLDER_SYNONYMS];
const MAX_FOUND = 50;
const MAX_SYMBOLS = 1000;
const MAX_AFTER_EDIT = 20;

export function navigationTools(service: CodeService): Tool[] {
  const makers = [codeSearch, codeDefinition, codeReferences, codeSymbols, codeHover, codeDiagnostics];
  return makers.map((make) => make(service));
}

/** What the six tools have in common. */
function reader({ settings }: Host): Pick<Tool<{ path?: string }>, "clearance" | "access" | "advertised" | "lean"> {
  return { clearance: "read", access: ({ path }) => reading(path), advertised: settings.lsp.enable, lean: true };
}

const codeSearch = (service: CodeService): Tool =>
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

interface SymbolQuestion extends Pick<Tool, "name" | "description" | "aliases"> {
  ask: keyof typeof import("../navigate.js");
  show?(host: Host, place: Place): string;
  /** The result when nothing is found. */
  none(symbol: string): string;
}

/** A tool that is asked about one symbol. */
function aboutSymbol({ ask, show = placeLine, none, ...spec }: SymbolQuestion): (service: CodeService) => Tool {
  return ({ host, contextFor }) =>
    defineTool({
      ...spec,
      parameters: objectOf(["symbol"], {
        symbol: { type: "string", minLength: 1 },
        path: { type: "string", description: "A file that uses it, to tell namesakes apart" },
        line: { type: "integer", minimum: 1 },
      }),
      synonyms: { symbol: ["name", "symbol_name", "identifier", "query"], path: PATHS },
      ...reader(host),

      async run(target, call) {
        const navigate = await import("../navigate.js");
        const answer = await navigate[ask](target, await contextFor(call));
        return list(answer, (place) => show(host, place), none(target.symbol));
      },
    });
}

const codeDefinition = aboutSymbol({
  name: "code_definition",
  description: "Find where a function, type or variable is defined, by its name.",
  aliases: ["definition", "go_to_definition", "goto_definition", "find_definition", "jump_to_def"],
  ask: "findDefinitions",
  none: (symbol) => `No definition of ${symbol} was found. code_references lists every line with the name.`,
});

const codeReferences = aboutSymbol({
  name: "code_references",
  description: "Find every use of a symbol in the code, by its name.",
  aliases: ["references", "find_references", "find_usages", "usages"],
  ask: "findReferences",
  none: (symbol) => `No use of ${symbol} was found.`,
});

const codeHover = aboutSymbol({
  name: "code_hover",
  description: "Show a symbol's type or signature and its documentation, by its name.",
  aliases: ["hover", "doc", "signature"],
  ask: "describeSymbol",
  show: ({ paths }, { path, line, text }) => `${paths.show(path)}:${line}\n${text}`,
  none: (symbol) => `Nothing is known of ${symbol}. Try code_search.`,
});

const codeSymbols = (service: CodeService): Tool =>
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

const codeDiagnostics = ({ host, contextFor }: CodeService): Tool =>
  defineTool({
    name: "code_diagnostics",
    description: "List the compiler's errors and warnings for a source file, a folder or the project.",
    parameters: { type: "object", properties: { path: { type: "string" } } },
    aliases: ["diagnostics", "lint", "errors", "problems"],
    synonyms: { path: PATHS },
    ...reader(host),

    async run({ path }, call) {
      const { findProblems } = await import("../problems.js");
      const findings = await findProblems(path || ".", await contextFor(call));
      return list(findings, (each) => problemLine(host, each), findings.isComplete ? "No errors or warnings." : "");
    },
  });

/** What to add to the result of a change to these files. Empty if there is no news. */
export async function diagnosticsAfter(files: string[], context: CodeContext): Promise<string> {
  const { findNewProblems } = await import("../problems.js");
  const answer = await findNewProblems(files, context);
  const text = list(answer, (each) => problemLine(context.host, each), "", MAX_AFTER_EDIT);
  return answer.items.length > 0 ? `The change is saved. The language server now reports:\n${text}` : text;
}
