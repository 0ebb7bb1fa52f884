import { formula } from "./formula.js";
import { code, footnote, heading, joinBlocks, link, listItem, raised, spanning, table } from "./markdown.js";
import { numeral } from "./numbering.js";
import { type Element, elementsOf, findAll, type MarkupNode, parseTree, textIn } from "./tree.js";

const UNSEEN = /^(title|script|style|template|noscript|svg|select)$/;
const BLOCK =
  /^(h[1-6]|p|div|[ou]l|li|d[ldt]|pre|table|t[dh]|blockquote|hr|html|body|main|section|article|aside|header|footer|nav|figure|figcaption|details|summary|form|address|center)$/;

/** The whole of a page or a chapter, where `web_fetch` looks for the main part. Footnotes are added to `notes`. */
export function readHtml(source: string, notes: string[]): string {
  const root = parseTree(source.replace(/\r\n?/g, "\n"), "html");
  const noteBodies = takeFootnotes(root);

  /** Text between blocks is a paragraph of its own. */
  function blocks(parent: Element): string {
    const found: string[] = [];
    let loose = "";
    for (const node of parent.children) {
      if (typeof node === "string" || !isBlock(node)) loose += inline(node);
      else if (!isUnseen(node)) {
        found.push(tidy(loose), block(node));
        loose = "";
      }
    }
    return joinBlocks([...found, tidy(loose)]);
  }

  function block(element: Element): string {
    const { name } = element;
    if (/^h\d$/.test(name)) return heading(Number(name[1]), blocks(element));
    if (name === "pre") return code(textIn(element));
    if (name === "blockquote") return blocks(element).replace(/^(?=.)/gm, "> ");
    if (name === "ul" || name === "ol") return list(element);
    // A table that holds tables only lays out the page, as in most emails.
    return name === "table" && findAll(element, "table").length === 0 ? grid(element) : blocks(element);
  }

  function grid(element: Element): string {
    /** For each column, the first row that no cell from above reaches into. */
    const freeFrom: number[] = [];
    const rows = findAll(element, "tr").map((row, index) => {
      const cells: string[] = [];
      for (const cell of findAll(row, "th", "td")) {
        while ((freeFrom[cells.length] ?? 0) > index) cells.push("");
        for (const text of spanning(blocks(cell), cell.attributes.colspan)) {
          freeFrom[cells.length] = index + Number(cell.attributes.rowspan ?? 1);
          cells.push(text);
        }
      }
      return cells;
    });
    return joinBlocks([...findAll(element, "caption").map(blocks), table(rows)]);
  }

  function list(element: Element): string {
    const { start, type } = element.attributes;
    const label = (index: number): string =>
      element.name === "ol" ? `${numeral((Number(start) || 1) + index, type)}.` : "-";
    const tight = (item: MarkupNode): string =>
      blocks({ ...element, children: [item] }).replace(/\n\n(?=(-|\d+\.) )/g, "\n");
    const items = element.children.filter((node) => typeof node !== "string" || node.trim());
    return joinBlocks(items.map((item, index) => listItem(0, label(index), tight(item))));
  }

  function inline(node: MarkupNode): string {
    if (typeof node === "string") return node.replace(/[ \t\n]+/g, " ");
    const { name, attributes, children } = node;
    if (isUnseen(node)) return "";
    if (name === "br") return "\n";
    if (name === "math") return formula(node);
    if (name === "img") return attributes.alt ?? "";
    const note = name === "a" && noteBodies.get(attributes.href);
    if (note) return footnote(notes, blocks(note));
    const text = children.map(inline).join("");
    if (name === "sup") return raised(text);
    return name === "a" ? link(text, attributes.href) : text;
  }

  return blocks(root);
}

function isBlock(element: Element): boolean {
  return BLOCK.test(element.name) || elementsOf(element).some(isBlock);
}

function isUnseen({ name, attributes }: Element): boolean {
  return UNSEEN.test(name) || "hidden" in attributes || attributes.role === "doc-backlink";
}

function tidy(text: string): string {
  return text
    .replace(/ +/g, " ")
    .replace(/ ?\n ?/g, "\n")
    .trim();
}

/** Empties the footnotes that a link in this file refers to, and gives them by that link's address. */
function takeFootnotes(root: Element): Map<string | undefined, Element> {
  const addresses = new Set(findAll(root, "a").map((anchor) => anchor.attributes.href));
  const bodies = new Map<string | undefined, Element>();
  function visit(element: Element): void {
    const { id, type, role } = element.attributes;
    if (/\b(foot|end)note\b/.test(`${type} ${role}`) && addresses.has(`#${id}`)) {
      bodies.set(`#${id}`, { ...element });
      element.children = [];
    }
    elementsOf(element).forEach(visit);
  }
  visit(root);
  return bodies;
}
