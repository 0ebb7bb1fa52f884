// What can be told from the text alone.
import { formatBytes, ToolError } from "../../core/index.js";
import { MAX_SOURCE_BYTES, readSource } from "./lsp/documents.js";
import { languageOf, SOURCE_GLOB } from "./lsp/languages.js";
import { definedBy, definingPattern, isComment, opensList, signatureAt, WITH_SCRIPTS } from "./patterns.js";
import type { CodeContext, Definition, Place } from "./types.js";

export const MAX_PLACES = 2000;
const MAX_COMMENT_LINES = 20;
const IN_SOURCE = [`--type-add=source:${SOURCE_GLOB}`, `--type-add=source:*.{${WITH_SCRIPTS}}`, "--type=source"];
const NOT_IN_PROSE = [
  "--type-add=prose:*.{md,txt,rst,adoc,csv,tsv,json,jsonl,yaml,yml,toml,log,lock,map,svg}",
  "--type-not=prose",
];

export type SourceFile = { path: string; lines: string[] };

export function byPlace(one: Omit<Place, "text">, other: Omit<Place, "text">): number {
  return one.path.localeCompare(other.path) || one.line - other.line;
}

/** `lines` are those of its file, which only a signature over several lines needs. */
function definitionAt(place: Place, lines?: string[]): Definition[] {
  const [, ...below] = lines ? signatureAt(lines, place.line - 1) : [];
  const language = languageOf(place.path);
  const defined =
    (below.length > 0 && definedBy(place.text + below.at(-1)?.trim(), language)) || definedBy(place.text, language);
  return defined ? [{ ...place, ...defined }] : [];
}

/** What `pick` makes of each line that holds `text`. `flags` tell ripgrep how to match, and in which files. */
async function search<Item extends Place>(
  { text, path, flags }: { text: string; path: string; flags: string[] },
  { host, call }: CodeContext,
  pick: (place: Place) => Item[] | Promise<Item[]>,
): Promise<Item[]> {
  const found: Item[] = [];
  let file = { name: "", path: "" };
  for await (const hit of host.search.lines(text, { path, flags }, call)) {
    if (hit.file !== file.name) file = { name: hit.file, path: host.paths.resolve(hit.file) };
    if (found.push(...(await pick({ path: file.path, line: hit.line, text: hit.text }))) >= MAX_PLACES) break;
  }
  return found.sort(byPlace);
}

function searchDefinitions(
  query: { text: string; path: string; flags: string[] },
  context: CodeContext,
  isWanted: (name: string) => boolean,
): Promise<Definition[]> {
  let file: SourceFile | undefined;
  return search({ ...query, flags: [...query.flags, ...IN_SOURCE] }, context, async (place) => {
    const { path, text } = place;
    if (opensList(text) && file?.path !== path) file = { path, lines: (await readSource(path))?.split("\n") ?? [] };
    return definitionAt(place, file?.path === path ? file.lines : undefined).filter(({ name }) => isWanted(name));
  });
}

/** The lines that hold the name as a whole word: in any language, and in templates too. */
export function mentionsOf(name: string, path: string, context: CodeContext): Promise<Place[]> {
  const flags = ["--fixed-strings", "--word-regexp", ...NOT_IN_PROSE];
  return search({ text: name, path, flags }, context, (place) => [place]);
}

/** The definitions whose name holds `part`, in any letter case. */
export function definitionsLike(part: string, path: string, context: CodeContext): Promise<Definition[]> {
  const flags = ["--fixed-strings", "--ignore-case"];
  return searchDefinitions({ text: part, path, flags }, context, (name) =>
    name.toLowerCase().includes(part.toLowerCase()),
  );
}

export function definitionsOf(name: string, path: string, context: CodeContext): Promise<Definition[]> {
  // A common name is on far more lines than could be judged here.
  return searchDefinitions({ text: definingPattern(name), path, flags: [] }, context, (each) => each === name);
}

export function definitionsIn(path: string, lines: string[]): Definition[] {
  return lines.flatMap((text, index) => definitionAt({ path, line: index + 1, text }, lines));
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

/** A definition's signature with the comment above it, or the docstring below. */
export async function withComment({ path, line }: Place): Promise<string> {
  const lines = (await readSource(path))?.split("\n") ?? [];
  const above = lines.slice(Math.max(line - 1 - MAX_COMMENT_LINES, 0), line - 1);
  const comment = above.slice(above.findLastIndex((text) => !isComment(text) && !/^\s*@/.test(text)) + 1);
  const signature = signatureAt(lines, line - 1);
  const below = lines.slice(line - 1 + signature.length, line + signature.length + MAX_COMMENT_LINES).join("\n");
  const docstring = /^\s*("""|''').*?(\1|$)/s.exec(below)?.[0] ?? [];
  return [...comment, ...signature].concat(docstring).join("\n");
}
