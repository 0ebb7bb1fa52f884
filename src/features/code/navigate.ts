import type { Hover } from "vscode-languageserver-protocol";
import { plural } from "../../core/index.js";
import { answer } from "./fallback.js";
import { pathOf } from "./lsp/documents.js";
import { distinct, isFolder, locate, openMentions, placesOf, type Spot, spotsOf, withBareName } from "./spots.js";
import { definitionsOf, mentionsOf, withComment } from "./syntax.js";
import type { CodeContext, Found, Place, SymbolTarget } from "./types.js";

const MAX_HOVERS = 5;

export function findDefinitions(given: SymbolTarget, context: CodeContext): Promise<Found<Place>> {
  const target = withBareName(given);
  return answer(context, {
    byServer: () =>
      askAt(target, context, async (spot) => placesOf(await locate("definition", spot, context), context)),
    byText: async () => ({ items: await likelyDefinitions(target, context) }),
    caveat: "it goes by the look of a line, and does not follow imports",
  });
}

export function findReferences(given: SymbolTarget, context: CodeContext): Promise<Found<Place>> {
  const target = withBareName(given);
  return answer(context, {
    byServer: () =>
      askAt(target, context, async (spot) => {
        await openMentions(target.symbol, spot, context);
        return placesOf(await locate("references", spot, context), context);
      }),
    byText: async () => ({ items: await mentionsOf(target.symbol, folderOf(target, context), context) }),
    caveat: "it includes namesakes, comments and strings, and skips prose and data files",
  });
}

/** Each item's text is the signature and its documentation. */
export function describeSymbol(given: SymbolTarget, context: CodeContext): Promise<Found<Place>> {
  const target = withBareName(given);
  return answer(context, {
    byServer: () => askAt(target, context, (spot) => hoverAt(spot, context)),
    async byText() {
      const places = await likelyDefinitions(target, context);
      const shown = places.slice(0, MAX_HOVERS).map(async (place) => ({ ...place, text: await withComment(place) }));
      return { items: await Promise.all(shown), note: leftOut(places.slice(MAX_HOVERS), context) };
    },
    caveat: "it shows the definition as written, and cannot know inferred types",
  });
}

async function askAt(
  target: SymbolTarget,
  context: CodeContext,
  ask: (spot: Spot) => Promise<Place[]>,
): Promise<Found<Place> | undefined> {
  const { spots, skipped } = await spotsOf(target, context);
  if (spots.length === 0) return undefined;
  const items: Place[] = [];
  for (const spot of spots) items.push(...(await ask(spot)));
  return { items: distinct(items), note: leftOut(skipped, context) };
}

function leftOut(namesakes: Place[], { host }: CodeContext): string | undefined {
  const [example] = namesakes.map(({ path, line }) => `${host.paths.show(path)}:${line}`);
  return example && `Left out: ${plural(namesakes.length, "namesake")}, such as ${example}. Give a path to choose.`;
}

async function hoverAt(spot: Spot, context: CodeContext): Promise<Place[]> {
  const homes = await locate("definition", spot, context);
  // A hover quotes the definition.
  if (homes.some(({ uri }) => context.host.paths.isClosed(pathOf(uri) ?? spot.path))) return [];
  const hover = await spot.client.request<Hover>("textDocument/hover", spot.at, context.call.signal);
  const parts = [hover?.contents ?? []].flat().map((part) => (typeof part === "string" ? part : part.value));
  const text = parts.join("\n").trim();
  const [{ path, line } = spot] = await placesOf(homes, context);
  return text ? [{ path, line, text }] : [];
}

/** Those in the named file, if it has any. */
async function likelyDefinitions(target: SymbolTarget, context: CodeContext): Promise<Place[]> {
  const { symbol, path = "." } = target;
  const near = await definitionsOf(symbol, path, context);
  const found = near.length > 0 || isFolder(path, context) ? near : await definitionsOf(symbol, ".", context);
  return found.map(({ name, kind, ...place }) => place);
}

/** A folder limits a search. A file only tells which symbol is meant. */
function folderOf({ path = "." }: SymbolTarget, context: CodeContext): string {
  return isFolder(path, context) ? path : ".";
}
