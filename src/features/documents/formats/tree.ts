import { Parser } from "htmlparser2";
import { ToolError } from "../../../core/index.js";

/** Names have no namespace prefix, since writers choose their own. */
export interface Element {
  name: string;
  attributes: Record<string, string | undefined>;
  children: MarkupNode[];
}

export type MarkupNode = Element | string;

/** As in browsers. */
const MAX_DEPTH = 512;

const localName = (name: string): string => name.slice(name.indexOf(":") + 1);

/** Entities that a file declares for itself are never expanded. */
export function parseTree(source: string, dialect: "xml" | "html"): Element {
  const root: Element = { name: "", attributes: {}, children: [] };
  const open = [root];
  const isLarge = source.length > 2_000_000;
  const handlers = {
    onopentag(name: string, given: Record<string, string>): void {
      const element: Element = { name: localName(name), attributes: given, children: [] };
      // Of `id` and `r:id`, the second is the one that refers to something.
      if (dialect === "xml" || given["epub:type"])
        for (const key in given) if (key.includes(":")) given[localName(key)] = given[key] as string;
      if (open.length > MAX_DEPTH) throw new ToolError(`Its elements are nested over ${MAX_DEPTH} deep.`);
      open.at(-1)?.children.push(element);
      open.push(element);
    },
    ontext: (text: string): unknown => open.at(-1)?.children.push(text),
    onclosetag(): void {
      const element = open.pop();
      // An array that has grown holds spare room, which for a million elements is most of the heap.
      if (element && isLarge) element.children = element.children.slice();
    },
  };
  new Parser(handlers, { xmlMode: dialect === "xml", recognizeSelfClosing: true }).end(source);
  return root;
}

export function elementsOf(parent: Element | undefined): Element[] {
  return parent?.children.filter((node) => typeof node !== "string") ?? [];
}

export function child(parent: Element | undefined, name: string): Element | undefined {
  return parent?.children.find((node): node is Element => typeof node !== "string" && node.name === name);
}

/** The outermost elements with one of these names, at any depth. */
export function findAll(parent: Element | undefined, ...names: string[]): Element[] {
  return findWhere(parent, ({ name }) => names.includes(name));
}

export function findWhere(
  parent: Element | undefined,
  fits: (element: Element) => boolean,
  found: Element[] = [],
): Element[] {
  for (const node of parent?.children ?? []) {
    if (typeof node === "string") continue;
    if (fits(node)) found.push(node);
    else findWhere(node, fits, found);
  }
  return found;
}

/** The elements of a name, by one of their attributes. */
export function indexBy(parent: Element, name: string, attribute: string): Map<string | undefined, Element> {
  return new Map(findAll(parent, name).map((element) => [element.attributes[attribute] ?? "", element]));
}

export const isOn = (value: string | undefined): boolean => value === "1" || value === "true";

export function textIn(node: MarkupNode): string {
  return typeof node === "string" ? node : node.children.map(textIn).join("");
}
