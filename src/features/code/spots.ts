// From a symbol's name to the positions that a server can be asked about, and from its answers back to lines.
import { statSync } from "node:fs";
import type { Location, LocationLink, TextDocumentPositionParams } from "vscode-languageserver-protocol";
import { quoteRegex, ToolError } from "../../core/index.js";
import type { LanguageClient } from "./lsp/client.js";
import { pathOf, readSource, uriOf } from "./lsp/documents.js";
import { familyOf, languageOf } from "./lsp/languages.js";
import { isComment } from "./patterns.js";
import { byPlace, definitionsOf, mentionsOf, openSource } from "./syntax.js";
import type { CodeContext, Place, SymbolTarget } from "./types.js";

const MAX_SPOTS = 10;
const MAX_OPENED_MENTIONS = 100;
/** Models miscount lines too, by a little. */
const LINE_SLACK = 2;
const LETTER = String.raw`\p{L}\p{N}_`;
const QUOTED = /"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'/g;

type Locations = Location | (Location | LocationLink)[];

/** One occurrence of a name, in a file that its server has open. */
export interface Spot extends Place {
  client: LanguageClient;
  at: TextDocumentPositionParams;
}

/** Where the name first stands in a line as a whole word, or -1. A string or a `name$` counts only as a last resort. */
export function columnOf(name: string, text: string): number {
  const literal = quoteRegex(name);
  const wholeWord = (letter: string): RegExp => new RegExp(`(?<![${letter}])${literal}(?![${letter}])`, "u");
  const code = text.replace(QUOTED, (quoted) => " ".repeat(quoted.length));
  const column = code.search(wholeWord(`${LETTER}$`));
  return column >= 0 ? column : text.search(wholeWord(LETTER));
}

/** Models write `Cart.total()` for `total`. */
export function withBareName(target: SymbolTarget): SymbolTarget {
  const symbol = target.symbol
    .replace(/[(<].*/s, "")
    .trim()
    .split(/\.|::|->|\s/)
    .at(-1);
  if (!symbol) throw new ToolError("Give the symbol's name, such as total.");
  return { ...target, symbol, path: target.path || "." };
}

export function isFolder(path: string, { host }: CodeContext): boolean {
  return statSync(host.paths.resolve(path), { throwIfNoEntry: false })?.isDirectory() ?? false;
}

/** The server of a file's language, once it has that file open. */
export async function openInServer(path: string, { servers, call }: CodeContext): Promise<LanguageClient | undefined> {
  const client = await servers.clientFor(path, call.signal);
  await client?.documents.open(path);
  return client;
}

/** The line that the target names; else the name's definitions within its path; else its first uses there. */
async function occurrencesOf({ symbol, path = ".", line }: SymbolTarget, context: CodeContext): Promise<Place[]> {
  if (line && !isFolder(path, context)) {
    const file = await openSource(path, context);
    const distance = (place: Place): number => Math.abs(place.line - line);
    const [nearest] = file.lines
      .map((text, index) => ({ path: file.path, line: index + 1, text }))
      .filter(({ text }) => text.includes(symbol) && columnOf(symbol, text) >= 0)
      .sort((one, other) => distance(one) - distance(other));
    if (nearest && distance(nearest) <= LINE_SLACK) return [nearest];
    const hint = nearest ? `The nearest is on line ${nearest.line}.` : "Check the name, or leave out the file.";
    throw new ToolError(`${symbol} is not on line ${line} of ${path}. ${hint}`);
  }
  const definitions = await definitionsOf(symbol, path, context);
  if (definitions.length > 0) return definitions;
  return (await mentionsOf(symbol, path, context)).filter(({ text }) => !isComment(text));
}

/** `skipped` are the definitions that have no server, or are too many to ask about. */
export async function spotsOf(
  target: SymbolTarget,
  context: CodeContext,
): Promise<{ spots: Spot[]; skipped: Place[] }> {
  // A wrong line is reported without a server too. Any other search would be for nobody.
  const occurrences = target.line || (await context.servers.areAny()) ? await occurrencesOf(target, context) : [];
  const spots: Spot[] = [];
  for (const place of occurrences) {
    const client = spots.length < MAX_SPOTS && (await openInServer(place.path, context));
    if (!client) continue;
    const text = client.documents.get(place.path)?.text.split("\n")[place.line - 1] ?? "";
    const position = { line: place.line - 1, character: columnOf(target.symbol, text) };
    if (position.character < 0) continue;
    spots.push({ ...place, client, at: { textDocument: { uri: uriOf(place.path) }, position } });
  }
  const isSkipped = (place: Place): boolean => "kind" in place && spots.every((spot) => byPlace(spot, place) !== 0);
  return { spots, skipped: occurrences.filter(isSkipped) };
}

/** Opens the files that may use a name. A server does not look at those outside its project, nor at once at the rest. */
export async function openMentions(
  name: string,
  spot: Pick<Spot, "path" | "client">,
  context: CodeContext,
): Promise<void> {
  const family = familyOf(languageOf(spot.path));
  const paths = new Set((await mentionsOf(name, ".", context)).map(({ path }) => path));
  const own = [...paths].filter((path) => family.includes(languageOf(path)));
  for (const path of own.slice(0, MAX_OPENED_MENTIONS)) await spot.client.documents.open(path);
}

export async function locate(method: string, { client, at }: Spot, { call }: CodeContext): Promise<Location[]> {
  const params = method === "references" ? { ...at, context: { includeDeclaration: true } } : at;
  const answer = await client.request<Locations>(`textDocument/${method}`, params, call.signal);
  return [answer ?? []]
    .flat()
    .map((each) => ("uri" in each ? each : { uri: each.targetUri, range: each.targetSelectionRange }));
}

/** Reads the line of each location. Those in files that are closed to reading are dropped. */
export async function placesOf<Found extends Location>(
  found: Found[],
  { host }: CodeContext,
): Promise<(Place & Found)[]> {
  const files = new Map<string, string[] | undefined>();
  const places: (Place & Found)[] = [];
  for (const location of found) {
    const path = pathOf(location.uri);
    if (!path || host.paths.isClosed(path)) continue;
    if (!files.has(path)) files.set(path, (await readSource(path))?.split("\n"));
    const { line } = location.range.start;
    places.push({ ...location, path, line: line + 1, text: files.get(path)?.[line] ?? "" });
  }
  return places.sort(byPlace);
}

export function distinct<Item extends Place>(places: Item[]): Item[] {
  return [...new Map(places.map((place) => [`${place.line} ${place.path}`, place])).values()];
}
