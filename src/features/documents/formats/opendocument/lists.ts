import { type ListLevel, type Numbering, nextLabel } from "../numbering.js";
import { inFont } from "../symbols.js";
import { child, type Element, elementsOf, findAll, indexBy } from "../tree.js";

export interface Lists {
  headings: Numbering;
  /** How a list is numbered. `outer` is the list that it is nested in. */
  open(list: Element, style: string | undefined, outer?: Numbering): Numbering;
  /** Counts a list's item or a heading. */
  labelOf(item: Element, numbering: Numbering, depth: number): string | undefined;
}

export function createLists(styles: Element): Lists {
  const named = new Map([...indexBy(styles, "list-style", "name")].map(([name, style]) => [name, levelsOf(style)]));
  const [byId, lastByStyle] = [new Map<string | undefined, Numbering>(), new Map<string | undefined, Numbering>()];

  function open({ attributes }: Element, style: string | undefined, outer?: Numbering): Numbering {
    const levels = named.get(style) ?? outer?.levels ?? [];
    if (outer) return { ...outer, levels };
    const last = attributes["continue-numbering"] === "true" ? lastByStyle.get(style) : undefined;
    const numbering = { levels, counts: (byId.get(attributes["continue-list"]) ?? last)?.counts ?? [] };
    if (attributes.id) byId.set(attributes.id, numbering);
    lastByStyle.set(style, numbering);
    return numbering;
  }

  function labelOf({ attributes }: Element, numbering: Numbering, depth: number): string | undefined {
    const levels = named.get(attributes["style-override"]) ?? numbering.levels;
    const number = attributes["start-value"] ?? (attributes["restart-numbering"] === "true" && levels[depth]?.start);
    return nextLabel({ ...numbering, levels }, depth, number ? Number(number) : undefined);
  }

  return { open, labelOf, headings: { levels: levelsOf(findAll(styles, "outline-style")[0]), counts: [] } };
}

function levelsOf(style: Element | undefined): ListLevel[] {
  const levels: ListLevel[] = [];
  for (const element of elementsOf(style)) {
    const { level, "start-value": start = 1, "num-format": format = "", "num-letter-sync": sync } = element.attributes;
    const style = sync === "true" && /^a$/i.test(format) ? format + format : format.replace(/,.*/, "");
    const isDecimal = element.attributes["is-legal"] === "true";
    levels[Number(level) - 1] = { label: patternOf(element), style, start: Number(start), isDecimal };
  }
  return levels;
}

function patternOf(element: Element): string {
  const { attributes } = element;
  if (attributes["num-format"] === undefined) {
    const { "font-name": font, "font-family": family } = child(element, "text-properties")?.attributes ?? {};
    return inFont(font ?? family, attributes["bullet-char"] ?? "-");
  }
  const { "num-prefix": prefix = "", "num-suffix": suffix = "", "display-levels": shown = 1 } = attributes;
  const places = Array.from({ length: Math.min(Number(attributes.level), 10) }, (_, index) => `%${index + 1}`);
  return attributes["num-list-format"]?.replace(/(%\d+)%/g, "$1") ?? prefix + places.slice(-shown).join(".") + suffix;
}
