// The paragraphs, lists and tables that texts, slides and sheets share.
import { formula } from "../formula.js";
import {
  code,
  figure,
  footnote,
  heading,
  joinBlocks,
  joinInline,
  joinParagraphs,
  link,
  listItem,
  picture,
  positionOf,
  shifted,
  struck,
  table,
} from "../markdown.js";
import { numeral } from "../numbering.js";
import { inFont } from "../symbols.js";
import { child, type Element, elementsOf, findAll, indexBy, type MarkupNode, textIn } from "../tree.js";

const UNSEEN = ["tracked-changes", "binary-data", "notes", "forms", "page-number"];
const CHARACTERS: Record<string, string> = { tab: "\t", "line-break": "\n" };

export interface ContentReader {
  blocks(parent: Element | undefined): string;
  block(element: Element): string;
  isStruck(style: string | undefined): boolean;
  /** Footnotes and comments, as they are met. */
  notes: string[];
}

/** `trees` hold the styles and the form controls. `formulas` are by the address of their object. */
export function createContentReader(
  trees: Element[],
  formulas = new Map<string | undefined, Element | undefined>(),
): ContentReader {
  const all: Element = { name: "", attributes: {}, children: trees };
  const styles = indexBy(all, "style", "name");
  const listStyles = indexBy(all, "list-style", "name");
  const boxes = new Map([...indexBy(all, "checkbox", "id"), ...indexBy(all, "radio", "id")]);
  const lastNumbers = new Map<Element | undefined, number>();
  const notes: string[] = [];

  /** A property of text, from a style or the nearest one that it is based on. */
  function trait(name: string | undefined, key: string, depth = 0): string | undefined {
    const style = depth < 20 && name ? styles.get(name) : undefined;
    return (
      style &&
      (child(style, "text-properties")?.attributes[key] ?? trait(style.attributes["parent-style-name"], key, depth + 1))
    );
  }
  const isStruck = (style: string | undefined): boolean =>
    (trait(style, "text-line-through-style") ?? "none") !== "none";

  const blocks = (parent: Element | undefined): string => joinParagraphs(elementsOf(parent).map(block));

  function block(element: Element): string {
    const { name, attributes } = element;
    if (UNSEEN.includes(name)) return "";
    if (name === "h") return heading(Number(attributes["outline-level"] ?? 1), inline(element));
    if (name === "p") return paragraph(element);
    if (name === "list") return list(element, 0);
    if (name === "annotation" || name === "control") return inline(element);
    if (name === "frame") return frame(element);
    if (name !== "table") return blocks(element);
    const rows = findAll(element, "table-row");
    return table(rows.map((row) => findAll(row, "table-cell", "covered-table-cell").map(blocks)));
  }

  function frame(element: Element): string {
    if (/^(page-number|date-time|header|footer)$/.test(element.attributes.class ?? "")) return "";
    const math = formulas.get(child(element, "object")?.attributes.href);
    if (math) return formula(math);
    const text = blocks(element);
    if (element.attributes.class === "title") return heading(1, text);
    const label = textIn(child(element, "title") ?? child(element, "desc") ?? "");
    return text || (child(element, "image") ? figure(label) : picture(label));
  }

  function paragraph(element: Element): string {
    const own = element.attributes["style-name"];
    const names = [own, styles.get(own)?.attributes["parent-style-name"]];
    if (names.includes("Title")) return heading(1, inline(element));
    const isCode = names.includes("Preformatted_20_Text") || names.includes("Source_20_Code");
    return isCode ? code(inline(element)) : inline(element).trim();
  }

  function list(element: Element, depth: number, inherited?: Element): string {
    const { attributes } = element;
    const style = listStyles.get(attributes["style-name"]) ?? inherited;
    const level = elementsOf(style).find((each) => Number(each.attributes.level) === depth + 1);
    const { "num-format": format, "num-prefix": prefix = "", "num-suffix": suffix = "" } = level?.attributes ?? {};
    const { "font-name": font, "font-family": family } = child(level, "text-properties")?.attributes ?? {};
    const bullet = inFont(font ?? family, level?.attributes["bullet-char"] ?? "-");
    const goesOn = attributes["continue-numbering"] === "true" || attributes["continue-list"];
    let count = (goesOn && lastNumbers.get(level)) || Number(level?.attributes["start-value"] ?? 1) - 1;

    const items = elementsOf(element).flatMap((item) =>
      elementsOf(item).map((part, index) => {
        if (part.name === "list") return list(part, depth + 1, style);
        if (index > 0 || part.name === "h" || item.name === "list-header") return block(part);
        count = Number(item.attributes["start-value"] ?? count + 1);
        lastNumbers.set(level, count);
        return listItem(depth, format ? prefix + numeral(count, format) + suffix : bullet, block(part));
      }),
    );
    return joinBlocks(items);
  }

  function inline(node: MarkupNode): string {
    if (typeof node === "string") return node.replace(/[ \t\r\n]+/g, " ");
    const { name, attributes, children } = node;
    if (UNSEEN.includes(name)) return "";
    if (name === "s") return " ".repeat(Math.min(Number(attributes.c ?? 1), 100));
    if (name === "note") return footnote(notes, blocks(child(node, "note-body")));
    if (name === "annotation") return footnote(notes, blocks(node), textIn(child(node, "creator") ?? ""));
    if (name === "control") return box(boxes.get(attributes.control));
    if (name === "frame" || name === "custom-shape")
      return child(node, "text-box") || name !== "frame" ? `\n${block(node)}\n` : frame(node);
    const style = attributes["style-name"];
    if (trait(style, "display") === "none") return "";
    const font = trait(style, "font-name");
    let text = CHARACTERS[name] ?? joinInline(children.map(inline));
    if (name === "span") text = text.replace(/[\uF020-\uF0FF]/g, (sign) => inFont(font, sign));
    text = shifted(text, positionOf(trait(style, "text-position")));
    if (isStruck(style)) text = struck(text);
    return name === "a" ? link(text, attributes.href) : text;
  }

  return { blocks, block, isStruck, notes };
}

function box(control: Element | undefined): string {
  if (!control) return "";
  const { "current-state": state, "current-selected": selected, label = "" } = control.attributes;
  return `${state === "checked" || selected === "true" ? "☒" : "☐"} ${label}`;
}
