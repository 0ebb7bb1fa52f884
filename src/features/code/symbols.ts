import type { DocumentSymbol, Location, SymbolInformation } from "vscode-languageserver-protocol";
import { ToolError } from "../../core/index.js";
import { isWithin } from "../../host/files/paths.js";
import { answer } from "./fallback.js";
import { uriOf } from "./lsp/documents.js";
import { familyOf, languageNamed, languageOf } from "./lsp/languages.js";
import { isKnown } from "./patterns.js";
import { distinct, openInServer, placesOf } from "./spots.js";
import { definitionsIn, definitionsLike, MAX_PLACES, openSource } from "./syntax.js";
import type { CodeContext, Definition, Found } from "./types.js";

/** In the order of the protocol's numbers, from 1. */
const KINDS = [
  ...["file", "module", "namespace", "package", "class", "method", "property", "field", "constructor", "enum"],
  ...["interface", "function", "variable", "constant", "string", "number", "boolean", "array", "object", "key"],
  ...["null", "member", "struct", "event", "operator", "type"],
];
/** What these hold is local, and no part of an outline. */
const LEAVES = ["method", "constructor", "function", "variable", "constant", "property"];
const CAVEAT = "it goes by the look of a line";

export interface SymbolQuery {
  query: string;
  path?: string;
  language?: string;
}

type Listed = (DocumentSymbol | SymbolInformation)[];
type Located = Location & Pick<Definition, "name" | "kind">;

/** The symbols whose name holds the query, the closest names first. */
export async function searchSymbols(
  { query, path, language }: SymbolQuery,
  context: CodeContext,
): Promise<Found<Definition>> {
  const part = query.trim().toLowerCase();
  if (!/^.+$/.test(part)) throw new ToolError("Give a part of the symbol's name, on one line.");
  const { host, call } = context;
  const root = await host.files.locate(path || ".", call);
  const languages = language ? familyOf(languageNamed(language)) : undefined;
  const isWanted = (file: string): boolean => isWithin(root, file) && (languages?.includes(languageOf(file)) ?? true);
  const seen = (await definitionsLike(part, root, context)).filter((each) => isWanted(each.path));

  async function byServer(files: string[]): Promise<Found<Definition> | undefined> {
    // A server may load a project only once it has one of its files open.
    const samples = new Map(
      [...files, ...seen.map((each) => each.path)].filter(isWanted).map((file) => [languageOf(file), file]),
    );
    const found: Located[] = [];
    let hasAsked = false;
    for (const file of samples.values()) {
      const client = await openInServer(file, context);
      if (!client) continue;
      hasAsked = true;
      const symbols = await client.request<SymbolInformation[]>("workspace/symbol", { query }, call.signal);
      // Servers match loosely.
      found.push(...flatten(symbols ?? [], "").filter(({ name }) => name.toLowerCase().includes(part)));
    }
    if (!hasAsked) return undefined;
    const known = (await placesOf(found.slice(0, MAX_PLACES), context)).filter((each) => isWanted(each.path));
    const items = distinct([...seen, ...known]);
    const isMixed = items.length > distinct(known).length;
    return { items, note: isMixed ? "Some of these come from a syntactic search, not from a server." : undefined };
  }

  const { items, note } = await answer(context, { byServer, byText: async () => ({ items: seen }), caveat: CAVEAT });
  return { items: items.sort((one, other) => one.name.length - other.name.length), note };
}

export async function outline(name: string, context: CodeContext): Promise<Found<Definition>> {
  const { path, lines } = await openSource(name, context);
  async function byServer(): Promise<Found<Definition> | undefined> {
    const client = await openInServer(path, context);
    if (!client) return undefined;
    const textDocument = { uri: uriOf(path) };
    const symbols = await client.request<Listed>("textDocument/documentSymbol", { textDocument }, context.call.signal);
    return { items: await placesOf(flatten(symbols ?? [], textDocument.uri), context) };
  }
  const caveat = isKnown(languageOf(path)) ? CAVEAT : "it does not know this file's language, so read the file instead";
  return answer(context, { byServer, byText: async () => ({ items: definitionsIn(path, lines) }), caveat });
}

function flatten(symbols: Listed, uri: string): Located[] {
  return symbols.flatMap((symbol) => {
    const [name, kind] = [symbol.name, KINDS[symbol.kind - 1] ?? "symbol"];
    if ("location" in symbol) return { ...symbol.location, name, kind };
    const members = LEAVES.includes(kind) ? [] : flatten(symbol.children ?? [], uri);
    return [{ uri, range: symbol.selectionRange, name, kind }, ...members];
  });
}
