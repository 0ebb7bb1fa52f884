// What can be told from the text alone.
import { formatBytes, ToolError } from "../../core/index.js";
import { MAX_SOURCE_BYTES, readSource } from "./lsp/documents.js";
import { languageOf, SOURCE_GLOB } from "./lsp/languages.js";
import { definedBy, definingPattern, isComment } from "./patterns.js";
import type { CodeContext, Definition, Place } from "./types.js";

export const MAX_PLACES = 2000;
const MAX_COMMENT_LINES = 20;

export type SourceFile = { path: string; lines: string[] };

export function byPlace(one: Omit<Place, "text">, other: Omit<Place, "text">): number {
  return one.path.localeCompare(other.path) || one.line - other.line;
}

function definitionAt(place: Place): Definition[] {
  const defined = definedBy(place.text, languageOf(place.path));
  return defined ? [{ ...place, ...defined }] : [];
}

/** What `pick` makes of each line of source that holds `text`. `flags` tell ripgrep how to match. */
async function search<Item extends Place>(
  { text, path, flags: given }: { text: string; path: string; flags: string[] },
  { host, call }: CodeContext,
  pick: (place: Place) => Item[],
): Promise<Item[]> {
  const flags = [...given, `--type-add=source:${SOURCE_GLOB}`, "--type=source"];
  const found: Item[] = [];
  for await (const hit of host.search.lines(text, { path, flags }, call)) {
    if (found.push(...pick({ path: host.paths.resolve(hit.file), line: hit.line, text: hit.text })) >= MAX_PLACES)
      break;
  }
  return found.sort(byPlace);
}

/** The lines that hold the name as a whole word. */
export function mentionsOf(name: string, path: string, context: CodeContext): Promise<Place[]> {
  return search({ text: name, path, flags: ["--fixed-strings", "--word-regexp"] }, context, (place) => [place]);
}

/** The definitions whose name holds `part`, in any letter case. */
export function definitionsLike(part: string, path: string, context: CodeContext): Promise<Definition[]> {
  const isLike = ({ name }: Definition): boolean => name.toLowerCase().includes(part.toLowerCase());
  return search({ text: part, path, flags: ["--fixed-strings", "--ignore-case"] }, context, (place) =>
    definitionAt(place).filter(isLike),
  );
}

export function definitionsOf(name: string, path: string, context: CodeContext): Promise<Definition[]> {
  const isNamed = (definition: Definition): boolean => definition.name === name;
  // A common name is on far more lines than could be judged here.
  return search({ text: definingPattern(name), path, flags: [] }, context, (place) =>
    definitionAt(place).filter(isNamed),
  );
}

export function definitionsIn(path: string, lines: string[]): Definition[] {
  return lines.flatMap((text, index) => definitionAt({ path, line: index + 1, text }));
}

/** A file that the model has named, through the gate. */
export async function openSource(name: string, { host, call }: CodeContext): Promise<SourceFile> {
  const { path } = await host.files.peek(name, call);
  const text = await readSource(path);
  if (text !== undefined) return { path, lines: text.split("\n") };
  throw new ToolError(
    `${name} is over the ${formatBytes(MAX_SOURCE_BYTES)} that the code tools read. Use search_local.`,
  );
}

/** A definition's line with the comment above it, or the docstring below. */
export async function withComment({ path, line }: Place): Promise<string> {
  const lines = (await readSource(path))?.split("\n") ?? [];
  const above = lines.slice(Math.max(line - 1 - MAX_COMMENT_LINES, 0), line - 1);
  const comment = above.slice(above.findLastIndex((text) => !isComment(text) && !/^\s*@/.test(text)) + 1);
  const below = lines.slice(line, line + MAX_COMMENT_LINES).join("\n");
  const docstring = /^\s*("""|''').*?(\1|$)/s.exec(below)?.[0] ?? [];
  return [...comment, lines[line - 1]].concat(docstring).join("\n");
}
