import { heading, joinBlocks } from "../markdown.js";
import { type Element, elementsOf, textIn } from "../tree.js";
import { parseHtml, readHtml } from "./convert.js";

/** What a page itself marks as no part of its text. Guesses by class or score take whole sections from a manual. */
const CLUTTER_TAG = new Set(["nav", "footer", "dialog", "iframe", "noscript"]);
const CLUTTER_ROLE = /^(navigation|banner|dialog|contentinfo|search)$/;
/** With less of the page's text than this, such an element is only a part of what the page is about. */
const [MAIN_SHARE, ARTICLE_SHARE] = [0.25, 0.7];
/** If less than this is shown, the rest waits for a script to reveal it. */
const SHOWN_SHARE = 0.2;

/** What one walk finds: the elements of interest by name, each with the length of its text. */
type Found = Record<string, { element: Element; size: number }[] | undefined>;

/** The main content of a web page as Markdown, under its title. */
export function readPage(source: string, url: string, reveals = false): string {
  const root = parseHtml(source);
  if (reveals) reveal(root);
  const found: Found = Object.assign(Object.create(null), { main: [], article: [], title: [], base: [], style: [] });
  const whole = withoutClutter(root, found);
  const only = (name: string, share: number): Found[string] =>
    found[name]?.length === 1 ? found[name].filter(({ size }) => size >= whole * share) : [];
  const [main] = [...(only("main", MAIN_SHARE) ?? []), ...(only("article", ARTICLE_SHARE) ?? [])];
  const base = found.base?.[0]?.element.attributes.href ?? "";
  const styles = found.style?.map(({ element }) => element) ?? [];
  const notes: string[] = [];
  const content = main ? { ...root, children: [...styles, main.element] } : root;
  const text = readHtml(content, { notes, url: URL.canParse(base, url) ? new URL(base, url).href : url });
  if (!reveals && text.length < (main?.size ?? whole) * SHOWN_SHARE) return readPage(source, url, true);
  const title = text && !/^# /m.test(text.slice(0, 2000)) ? textIn(found.title?.[0]?.element ?? "") : "";
  return joinBlocks([heading(1, title), text, notes.join("\n")]);
}

function reveal(element: Element): void {
  Object.assign(element.attributes, { hidden: undefined, style: element.attributes.style?.replace("none", "") });
  elementsOf(element).forEach(reveal);
}

/** Empties the clutter, and gives the length of the text that is left. */
function withoutClutter(element: Element, found: Found): number {
  const { name, attributes } = element;
  if (isClutter(element)) Object.assign(element, { name: "template", children: [] });
  let size = 0;
  for (const node of name === "svg" ? [] : element.children) {
    size += typeof node === "string" ? node.trim().length : withoutClutter(node, found);
  }
  found[attributes.role === "main" ? "main" : name]?.push({ element, size });
  return name === "style" || name === "script" || name === "template" ? 0 : size;
}

function isClutter({ name, attributes: { role, id, class: classes }, children }: Element): boolean {
  if (CLUTTER_TAG.has(name) || (role && CLUTTER_ROLE.test(role))) return true;
  if (name === "div") return id === "sidebar" || /(^| )sidebar( |$)/.test(classes ?? "");
  // A link to a translation, or the sign that links a heading to itself.
  if (name === "li") return children.some((node) => typeof node !== "string" && node.attributes.hreflang);
  if (name === "a")
    return !!classes?.includes("headerlink") || (children.length === 1 && /^[#¶]$/.test(`${children[0]}`));
  return name === "input" && role === "button";
}
