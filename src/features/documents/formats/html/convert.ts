import { formula } from "../formula.js";
import {
  code,
  footnote,
  heading,
  joinBlocks,
  link,
  listItem,
  oneLine,
  picture,
  shifted,
  spanning,
  struck,
  table,
} from "../markdown.js";
import { numeral } from "../numbering.js";
import { child, type Element, findAll, findWhere, type MarkupNode, parseTree, textIn } from "../tree.js";
import { createLooks, tellingRules } from "./styles.js";

const words = (list: string): Set<string> => new Set(list.split(/\s+/));
const UNSEEN = words("title script style template noscript rp datalist");
const BLOCK = words(`h1 h2 h3 h4 h5 h6 p div ol ul li dl dd dt pre table tr td th blockquote hr html body main section
  article aside header footer nav figure figcaption details summary form fieldset legend address center`);
const SHAPED = words("h1 h2 h3 h4 h5 h6 pre blockquote ul ol table a");
const NUMERALS: Record<string, string> = {
  "lower-alpha": "a",
  "upper-alpha": "A",
  "lower-roman": "i",
  "upper-roman": "I",
};
const SPACES = /[\t\n][ \t\n]*| [ \t\n]+/g;
/** The class that draws an icon in the common icon fonts, such as `fa-check`. */
const ICON = /\b(?:fa|bi|icon|octicon|glyphicon|mdi)-(?!(?:solid|regular|light|fw|lg|sm|\dx)\b)([a-z][\w-]*)/;

export interface HtmlContext {
  /** Footnotes are added to it. */
  notes: string[];
  /** Of a web page, whose relative links and bold text are kept too. */
  url?: string;
  /** From the style sheets that it links to. */
  rules?: string[];
}

export function parseHtml(source: string): Element {
  return parseTree(source.replace(/\r\n?/g, "\n"), "html");
}

/** All that is in an element of a page or a chapter. */
export function readHtml(root: Element, { notes, url, rules = [] }: HtmlContext): string {
  const { blockElements, noteBodies, sheets } = survey(root);
  const lookOf = createLooks([...rules, ...sheets.flatMap(tellingRules)]);
  const isStruck = (element: Element): boolean => !!lookOf(element).isStruck;
  const marks = new Map<Element, string>();
  const origin = url && new URL(url).origin;

  function resolve(address = ""): string {
    if (!url || !address || /^(#|https?:)/.test(address)) return address;
    if (/^\/(?!\/)[!-~]*$/.test(address)) return origin + address;
    return URL.canParse(address, url) ? new URL(address, url).href : address;
  }

  function blocks(parent: Element): string {
    const found: string[] = [];
    collect(parent, found);
    const text = found.length > 1 ? joinBlocks(found) : (found[0] ?? "");
    return isStruck(parent) ? struck(text) : text;
  }

  /** Text between blocks is a paragraph of its own. What only wraps blocks adds them as they are. */
  function collect(parent: Element, found: string[]): void {
    let loose = "";
    for (const node of parent.children) {
      if (typeof node === "string" || !blockElements.has(node)) loose += inline(node);
      else if (!isUnseen(node)) {
        if (loose.trim()) found.push(tidy(loose));
        loose = "";
        if (SHAPED.has(node.name) || isStruck(node)) found.push(block(node));
        else collect(node, found);
      }
    }
    if (loose.trim()) found.push(tidy(loose));
  }

  function block(element: Element): string {
    const { name, attributes } = element;
    if (/^h\d$/.test(name)) return heading(Number(name[1]), blocks(element));
    if (name === "pre") return code(verbatim(element), languageOf(element));
    if (name === "blockquote") return blocks(element).replace(/^(?=.)/gm, "> ");
    if (name === "ul" || name === "ol") return list(element);
    if (name === "table" && !isLayout(element)) return grid(element);
    const text = blocks(element);
    // A card is a link around a heading and some lines.
    return name === "a" ? text.replace(/(?<=^#* ?)[^#\s].*/, (first) => link(first, resolve(attributes.href))) : text;
  }

  function grid(element: Element): string {
    /** For each column, the first row that no cell from above reaches into. */
    const freeFrom: number[] = [];
    const rows = findAll(element, "tr")
      .filter((row) => !isUnseen(row))
      .map((row, index) => {
        const cells: string[] = [];
        for (const cell of findAll(row, "th", "td").filter((each) => !isUnseen(each))) {
          while ((freeFrom[cells.length] ?? 0) > index) cells.push("");
          const content = blocks(cell) || iconIn(cell);
          for (const text of spanning(isStruck(row) ? struck(content) : content, cell.attributes.colspan)) {
            freeFrom[cells.length] = index + Number(cell.attributes.rowspan ?? 1);
            cells.push(text);
          }
        }
        return cells;
      });
    return joinBlocks([...findAll(element, "caption").map(blocks), table(rows)]);
  }

  function list(element: Element): string {
    const { start, type, reversed, style = "" } = element.attributes;
    const step = reversed === undefined ? 1 : -1;
    const numerals = NUMERALS[/list-style(?:-type)?:\s*([\w-]+)/.exec(style)?.[1] ?? ""] ?? (type || "1");
    let count = (integer(start) ?? (step > 0 ? 1 : findAll(element, "li").length)) - step;
    const items = element.children.map((item) => {
      const text = blocks({ ...element, children: [item] }).replace(/\n\n(?=(-|\d+\.) )/g, "\n");
      // Editors put a nested list beside its item, not in it.
      if (typeof item !== "string" && /^[ou]l$/.test(item.name)) return text.replace(/^/gm, "    ");
      if (text) count = integer(typeof item === "string" ? undefined : item.attributes.value) ?? count + step;
      return listItem(0, element.name === "ol" ? `${numeral(count, numerals)}.` : "-", text);
    });
    return joinBlocks(items);
  }

  function inline(node: MarkupNode): string {
    if (typeof node === "string") return node.replace(SPACES, " ");
    const { name, attributes, children } = node;
    if (name === "script" && attributes.type?.startsWith("math/tex")) return `$${oneLine(textIn(node))}$`;
    if (isUnseen(node)) return "";
    if (name === "br") return "\n";
    if (name === "math") return formula(node);
    if (name === "img") return picture(attributes.alt || labelOf(node), url && resolve(attributes.src));
    if (name === "svg") return labelOf(node);
    if (name === "input" || name === "select") return control(node);
    const note = name === "a" && noteBodies.get(attributes.href);
    if (note) return markOf(note);
    let text = "";
    if (name === "code")
      text = oneLine(verbatim(node)).replace(/.+/, (all) => (all.includes("`") ? `\`\` ${all} \`\`` : `\`${all}\``));
    else for (const each of children) text += inline(each);
    if (!text.trim()) return name === "a" || name === "button" ? text : labelOf(node) || text;
    const look = lookOf(node);
    if (look.isStruck) text = struck(text);
    if (look.position && name !== "a") return shifted(text, look.position);
    if (url && (name === "b" || name === "strong")) return text.replace(/\S(.*\S)?/g, "**$&**");
    return name === "a" ? link(text, resolve(attributes.href)) : text;
  }

  /** A note may be referred to again, even from within itself. */
  function markOf(note: Element): string {
    if (!marks.has(note)) marks.set(note, "").set(note, footnote(notes, blocks(note)));
    return marks.get(note) ?? "";
  }

  return blocks(root);
}

function isUnseen(element: Element): boolean {
  const { hidden, style, role, "aria-hidden": isMuted } = element.attributes;
  if (UNSEEN.has(element.name) || role === "doc-backlink") return true;
  const isHidden =
    (hidden !== undefined && hidden !== "until-found") ||
    (isMuted === "true" && !BLOCK.has(element.name)) ||
    (!!style && /display:\s*none/.test(style));
  // A tab is only a click away, and a formula's readable form hides behind its picture.
  return isHidden && role !== "tabpanel" && !child(element, "math");
}

const integer = (text = ""): number | undefined => (/^-?\d+$/.test(text) ? Number(text) : undefined);

function tidy(text: string): string {
  const spaced = text.includes("  ") ? text.replace(/ {2,}/g, " ") : text;
  return (spaced.includes("\n") ? spaced.replace(/ ?\n ?/g, "\n") : spaced).trim();
}

/** Code, with a line for each `br` and each block that a highlighter made. */
function verbatim(node: MarkupNode): string {
  if (typeof node === "string") return node;
  if (node.name === "br") return "\n";
  if (node.name === "button" || (node.name !== "pre" && isUnseen(node))) return "";
  const text = node.children.map(verbatim).join("");
  return (node.name === "div" || node.name === "p" || node.name === "tr") && !text.endsWith("\n") ? `${text}\n` : text;
}

function languageOf(pre: Element): string {
  const classes = `${child(pre, "code")?.attributes.class} ${pre.attributes.class} lang-${pre.attributes["data-language"] ?? ""}`;
  return /\blang(?:uage)?-([\w+#-]+)/.exec(classes)?.[1] ?? "";
}

/** A table that holds tables, or code of several lines, only lays out the page, as in most emails. */
function isLayout(element: Element): boolean {
  const inner = findAll(element, "table", "pre").some(
    (each) => each.name === "table" || verbatim(each).trim().includes("\n"),
  );
  return inner || element.attributes.role === "presentation" || findAll(element, "td", "th").length < 2;
}

/** What an icon says to those who cannot see it. */
function labelOf(element: Element): string {
  const { "aria-label": label, title } = element.attributes;
  return oneLine(label ?? title ?? (element.name === "svg" ? textIn(child(element, "title") ?? "") : ""));
}

/** For a cell that has no text, even an icon's class or file name is better than nothing. */
function iconIn(cell: Element): string {
  const nameOf = (each: Element): string =>
    labelOf(each) ||
    ICON.exec(each.attributes.class ?? "")?.[1] ||
    (each.name === "img" &&
      each.attributes.alt !== "" &&
      /^(?!data:).*?([^/]+)\.\w+$/.exec(each.attributes.src ?? "")?.[1]) ||
    "";
  const [icon] = nameOf(cell) ? [cell] : findWhere(cell, (each) => nameOf(each) !== "");
  return icon ? nameOf(icon) : "";
}

function control(element: Element): string {
  const { type = "text", checked, value = "" } = element.attributes;
  if (/^(checkbox|radio)$/i.test(type)) return checked === undefined ? "☐ " : "☒ ";
  const [chosen] = findWhere(element, ({ attributes }) => attributes.selected !== undefined);
  return chosen ? oneLine(textIn(chosen)) : /^(text|number|date|email)$/i.test(type) ? value : "";
}

/**
 * Finds in one walk the elements that are or hold blocks, the page's own styles, and the footnotes
 * that its links refer to, which it takes out.
 */
function survey(root: Element): {
  blockElements: Set<Element>;
  sheets: string[];
  noteBodies: Map<string | undefined, Element>;
} {
  const [blockElements, addresses] = [new Set<Element>(), new Set<string | undefined>()];
  const sheets: string[] = [];
  const marked: Element[] = [];
  function visit(element: Element): boolean {
    const {
      name,
      attributes: { id, type, role, href },
    } = element;
    if (href?.startsWith("#")) addresses.add(href);
    if (id && (type || role) && /\b(foot|end)note\b/.test(`${type} ${role}`)) marked.push(element);
    if (name === "style") sheets.push(textIn(element));
    let isBlock = BLOCK.has(name);
    for (const node of element.children) if (typeof node !== "string" && visit(node)) isBlock = true;
    if (isBlock) blockElements.add(element);
    return isBlock;
  }
  visit(root);
  const referred = marked.filter(({ attributes }) => addresses.has(`#${attributes.id}`));
  const noteBodies = new Map(
    referred.map((each) => [`#${each.attributes.id}`, { ...each, children: each.children.splice(0) }]),
  );
  return { blockElements, sheets, noteBodies };
}
