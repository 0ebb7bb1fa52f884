import { posix } from "node:path";
import type { Archive } from "../archive.js";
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
  margins,
  picture,
  positionOf,
  shifted,
  spanning,
  struck,
  table,
} from "../markdown.js";
import { inFont, isSymbolFont } from "../symbols.js";
import { child, type Element, elementsOf, findAll, indexBy, textIn } from "../tree.js";
import { createLabeller } from "./docx-lists.js";
import { isOn, setting } from "./docx-settings.js";
import { drawingsOf } from "./drawing.js";
import { type Relations, relationsOf } from "./relations.js";

/** Properties, text that tracked changes took away, and the second copy of a drawing. */
const UNSEEN = ["pPr", "rPr", "del", "moveFrom", "Fallback"];
const CHARACTERS: Record<string, string> = { tab: "\t", ptab: "\t", br: "\n", cr: "\n", noBreakHyphen: "-" };

/** `main` is the path of the document's body. */
export async function readDocx(archive: Archive, main: string): Promise<string> {
  const part = (name: string): Promise<Element> => archive.xml(posix.join(posix.dirname(main), name));
  const styles = indexBy(await part("styles.xml"), "style", "styleId");
  let relations = await relationsOf(archive, main);
  const drawings = await drawingsOf(archive, relations);
  const labelOf = createLabeller(await part("numbering.xml"));
  const noteParts = new Map<string, { bodies: Map<string | undefined, Element>; relations: Relations }>();
  for (const kind of ["footnote", "endnote", "comment"]) {
    const path = posix.join(posix.dirname(main), `${kind}s.xml`);
    const bodies = indexBy(await archive.xml(path), kind, "id");
    noteParts.set(`${kind}Reference`, { bodies, relations: await relationsOf(archive, path) });
  }
  const notes: string[] = [];

  function blocks(parent: Element | undefined): string {
    // A drop cap is a paragraph of its own, which holds the first letter of the next.
    let initial = "";
    const texts = findAll(parent, "p", "tbl").map((each) => {
      if (each.name === "tbl") return grid(each);
      const isInitial = /drop|margin/.test(child(child(each, "pPr"), "framePr")?.attributes.dropCap ?? "");
      const text = paragraph(each, initial);
      initial = isInitial ? text : "";
      return isInitial ? "" : text;
    });
    return joinParagraphs([...texts, initial]);
  }

  function grid(element: Element): string {
    const cells = (cell: Element): string[] => spanning(blocks(cell), setting(child(cell, "tcPr"), "gridSpan"));
    const skipped = (row: Element): string[] => {
      const count = Number(setting(child(row, "trPr"), "gridBefore"));
      return count > 0 ? spanning("", `${count}`) : [];
    };
    const rows = findAll(element, "tr").filter((row) => !child(child(row, "trPr"), "del"));
    return table(rows.map((row) => [...skipped(row), ...findAll(row, "tc").flatMap(cells)]));
  }

  function paragraph(element: Element, initial: string): string {
    const lineage = lineageOf(styles.get(setting(child(element, "pPr"), "pStyle")), styles);
    const text = initial + inline(element, lineage).trimEnd();
    const properties = [element, ...lineage].map((each) => child(each, "pPr"));
    const nearest = (parents: (Element | undefined)[], name: string): string | undefined =>
      parents.map((each) => setting(each, name)).find(Boolean);

    const styleName = nearest(lineage, "name") ?? "";
    const item = labelOf([element, ...lineage]);
    const named = /^title$/i.test(styleName) ? 1 : /^heading (\d)$/i.exec(styleName)?.[1];
    // Outline levels count from 0, and 9 is body text.
    const level = Number(named ?? Number(nearest(properties, "outlineLvl") ?? 9) + 1);
    if (level < 10) return heading(level, text && `${item?.label ?? ""} ${text}`);
    if (item) return listItem(item.depth, item.label, text);
    return /source code|preformatted/i.test(styleName) ? code(text) : text.trim();
  }

  /** `inherited` are the paragraph's styles. */
  function inline(element: Element, inherited: Element[]): string {
    const { name, attributes } = element;
    if (UNSEEN.includes(name)) return "";
    if (name === "t") return textIn(element);
    if (name === "txbxContent") return `\n${blocks(element)}\n`;
    if (name === "relIds" || name === "chart")
      return `\n${drawings.get(relations.byId(attributes.dm ?? attributes.id)) ?? ""}\n`;
    if (name === "docPr") return picture(attributes.descr || attributes.title);
    if (name === "shape" && child(element, "imagedata")) return figure(attributes.alt);
    if (name === "oMath") return formula(element);
    if (name === "sym") return symbol(attributes.font, attributes.char);
    if (name === "checkBox") return isOn(child(element, "checked") ?? child(element, "default")) ? "☒" : "☐";
    if (name === "ddList")
      return findAll(element, "listEntry")[Number(setting(element, "result") ?? 0)]?.attributes.val ?? "";
    if (noteParts.has(name)) return note(element);
    const text = CHARACTERS[name] ?? joinInline(elementsOf(element).map((each) => inline(each, inherited)));
    if (name === "drawing" && findAll(element, "blip").length > 0) return text || figure("");
    if (name === "r") return styled(text, element, inherited);
    return name === "hyperlink" ? link(text, relations.byId(attributes.id)) : text;
  }

  function styled(plain: string, run: Element, inherited: Element[]): string {
    const lineage = [run, ...lineageOf(styles.get(setting(child(run, "rPr"), "rStyle")), styles), ...inherited];
    const trait = (name: string): Element | undefined =>
      lineage.map((each) => child(child(each, "rPr"), name)).find(Boolean);
    if (isOn(trait("vanish"))) return "";
    const seen = child(run, "t") ? inFont(trait("rFonts")?.attributes.ascii, plain) : plain;
    // A few small letters that are moved off the line are a power or an index too.
    const [size, usual] = [[run], inherited].map((from) =>
      from.map((each) => setting(child(each, "rPr"), "sz")).find(Boolean),
    );
    const moved = seen.length < 9 && Number(size) < Number(usual ?? 24) ? trait("position") : undefined;
    const text = shifted(seen, trait("vertAlign")?.attributes.val ?? positionOf(moved?.attributes.val));
    return isOn(trait("strike")) || isOn(trait("dstrike")) ? struck(text) : text;
  }

  /** The links of a note are listed with its part. */
  function note({ name, attributes }: Element): string {
    const [outer, notePart] = [relations, noteParts.get(name)];
    const body = notePart?.bodies.get(attributes.id);
    relations = notePart?.relations ?? outer;
    const text = blocks(body);
    relations = outer;
    return footnote(notes, text, body?.attributes.author);
  }

  const texts = [blocks(await archive.xml(main))];
  for (const path of ["header", "footer"].flatMap(relations.ofType)) {
    relations = await relationsOf(archive, path);
    texts.push(blocks(await archive.xml(path)));
  }
  return joinBlocks([texts[0] ?? "", notes.join("\n"), margins(texts.slice(1))]);
}

/** A style, and then those that it is based on. */
function lineageOf(first: Element | undefined, styles: Map<string | undefined, Element>): Element[] {
  const lineage: Element[] = [];
  for (let style = first; style && !lineage.includes(style); style = styles.get(setting(style, "basedOn"))) {
    lineage.push(style);
  }
  return lineage;
}

/** What Word's "Insert Symbol" stands for. One that is not known is marked, since `5 μg` must not read as `5 g`. */
function symbol(font = "", hex = ""): string {
  const sign = String.fromCharCode(Number.parseInt(hex, 16));
  return isSymbolFont(font) ? inFont(font, sign) : sign.replace(/[\0\uE000-\uF8FF]/, "\uFFFD");
}
