import { posix } from "node:path";
import { type Archive, encrypted } from "./archive.js";
import { formula } from "./formula.js";
import { code, footnote, heading, joinBlocks, link, listItem, raised, table } from "./markdown.js";
import { numeral } from "./numbering.js";
import { child, type Element, elementsOf, findAll, indexBy, type MarkupNode, textIn } from "./tree.js";

const UNSEEN = ["tracked-changes", "binary-data"];
const CHARACTERS: Record<string, string> = { tab: "\t", "line-break": "\n" };

export async function readOdt(archive: Archive): Promise<string> {
  if (findAll(await archive.xml("META-INF/manifest.xml"), "encryption-data").length > 0) throw encrypted();
  const content = await archive.xml("content.xml");
  const both = { ...content, children: [await archive.xml("styles.xml"), content] };
  const styles = indexBy(both, "style", "name");
  const listStyles = indexBy(both, "list-style", "name");
  const lastNumbers = new Map<Element | undefined, number>();
  const notes: string[] = [];
  const formulas = new Map<Element | undefined, Element | undefined>();
  for (const object of findAll(content, "object")) {
    const part = await archive.xml(posix.join(object.attributes.href ?? "missing", "content.xml"));
    formulas.set(object, child(part, "math"));
  }

  const blocks = (parent: Element | undefined): string => joinBlocks(elementsOf(parent).map(block));

  function block(element: Element): string {
    const { name, attributes } = element;
    if (UNSEEN.includes(name)) return "";
    if (name === "h") return heading(Number(attributes["outline-level"] ?? 1), inline(element));
    if (name === "p") return paragraph(element);
    if (name === "list") return list(element, 0);
    if (name !== "table") return blocks(element);
    const rows = findAll(element, "table-row");
    return table(rows.map((row) => findAll(row, "table-cell", "covered-table-cell").map(blocks)));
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
    const goesOn = attributes["continue-numbering"] === "true" || attributes["continue-list"];
    let count = (goesOn && lastNumbers.get(level)) || Number(level?.attributes["start-value"] ?? 1) - 1;

    const items = elementsOf(element).flatMap((item) =>
      elementsOf(item).map((part, index) => {
        if (part.name === "list") return list(part, depth + 1, style);
        if (index > 0 || part.name === "h") return block(part);
        count = Number(item.attributes["start-value"] ?? count + 1);
        lastNumbers.set(level, count);
        return listItem(depth, format ? prefix + numeral(count, format) + suffix : "-", block(part));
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
    if (name === "frame") {
      const math = formulas.get(child(node, "object"));
      return math ? formula(math) : `\n${blocks(node)}\n`;
    }
    const text = CHARACTERS[name] ?? children.map(inline).join("");
    const position = child(styles.get(attributes["style-name"]), "text-properties")?.attributes["text-position"];
    if (/^(super|[1-9])/.test(position ?? "")) return raised(text);
    return name === "a" ? link(text, attributes.href) : text;
  }

  return joinBlocks([blocks(findAll(content, "body")[0]), notes.join("\n")]);
}
