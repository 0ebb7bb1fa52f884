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
import type { Numbering } from "../numbering.js";
import { inFont } from "../symbols.js";
import { child, type Element, elementsOf, findAll, indexBy, type MarkupNode, textIn } from "../tree.js";
import { createLists } from "./lists.js";

/** `number` is a copy of a label that few writers leave. */
const UNSEEN = ["tracked-changes", "binary-data", "notes", "forms", "page-number", "number"];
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
  const lists = createLists(all);
  const boxes = new Map([...indexBy(all, "checkbox", "id"), ...indexBy(all, "radio", "id")]);
  const notes: string[] = [];

  /** A value from a style, or from the nearest one that it is based on. */
  function inherited(name: string | undefined, read: (style: Element) => string | undefined): string | undefined {
    let style = name ? styles.get(name) : undefined;
    for (let depth = 0; style && depth < 20; depth++, style = styles.get(style.attributes["parent-style-name"])) {
      const value = read(style);
      if (value !== undefined) return value;
    }
    return undefined;
  }
  const trait = (name: string | undefined, key: string): string | undefined =>
    inherited(name, (style) => child(style, "text-properties")?.attributes[key]);
  const listStyleOf = (paragraph: Element | undefined): string | undefined =>
    inherited(paragraph?.attributes["style-name"], (style) => style.attributes["list-style-name"]);
  // Calc may name only the type of the line.
  const isStruck = (style: string | undefined): boolean =>
    (trait(style, "text-line-through-style") ?? trait(style, "text-line-through-type") ?? "none") !== "none";

  const blocks = (parent: Element | undefined): string => joinParagraphs(elementsOf(parent).map(block));

  function block(element: Element): string {
    const { name } = element;
    if (UNSEEN.includes(name)) return "";
    if (name === "h") return title(element, outlineLabel(element));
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

  function title(element: Element, label = ""): string {
    const text = inline(element);
    return heading(levelOf(element), text.trim() && `${label} ${text}`);
  }

  function outlineLabel(element: Element): string | undefined {
    // An empty name takes a style out of the count.
    const isCounted = element.attributes["is-list-header"] !== "true" && listStyleOf(element) !== "";
    return isCounted ? lists.labelOf(element, lists.headings, levelOf(element) - 1) : undefined;
  }

  function list(element: Element, depth: number, outer?: Numbering): string {
    const style = element.attributes["style-name"] ?? (outer ? undefined : listStyleOf(findAll(element, "p", "h")[0]));
    const numbering = lists.open(element, style, outer);
    const items = elementsOf(element).flatMap((item) =>
      elementsOf(item)
        .filter(({ name }) => name !== "number" && name !== "soft-page-break")
        .map((part, index, parts) => {
          // A second list in one item starts its count again.
          if (part.name === "list" && parts[index - 1]?.name === "list") numbering.counts.length = depth + 1;
          if (part.name === "list") return list(part, depth + 1, numbering);
          const label =
            index > 0 || item.name === "list-header" ? undefined : (lists.labelOf(item, numbering, depth) ?? "-");
          if (part.name === "h") return title(part, label);
          return label === undefined ? block(part) : listItem(depth, label, block(part));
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
    if (name === "fieldmark") return answerIn(node);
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

const levelOf = ({ attributes }: Element): number => Number(attributes["outline-level"] ?? 1);

function box(control: Element | undefined): string {
  if (!control) return "";
  const { "current-state": state, "current-selected": selected, label = "" } = control.attributes;
  return `${state === "checked" || selected === "true" ? "☒" : "☐"} ${label}`;
}

/** A check box or a list of a form that came from Word. */
function answerIn(field: Element): string {
  const values = (name: string): (string | undefined)[] =>
    elementsOf(field).flatMap(({ attributes }) => (attributes.name === name ? attributes.value : []));
  if (field.attributes.type?.endsWith("CHECKBOX")) return values("Checkbox_Checked")[0] === "true" ? "☒" : "☐";
  return values("Dropdown_ListEntry")[Number(values("Dropdown_Selected")[0] ?? 0)] ?? "";
}
