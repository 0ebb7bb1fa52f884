import { posix } from "node:path";
import type { Archive } from "./archive.js";
import { formula } from "./formula.js";
import { code, footnote, heading, joinBlocks, link, listItem, raised, spanning, table } from "./markdown.js";
import { numeral } from "./numbering.js";
import { child, type Element, elementsOf, findAll, indexBy, textIn } from "./tree.js";

/** Properties, text that tracked changes took away, and the second copy of a drawing. */
const UNSEEN = ["pPr", "rPr", "del", "moveFrom", "Fallback"];
const CHARACTERS: Record<string, string> = { tab: "\t", ptab: "\t", br: "\n", cr: "\n", noBreakHyphen: "-" };
const NUMERALS: Record<string, string> = { lowerLetter: "a", upperLetter: "A", lowerRoman: "i", upperRoman: "I" };

const setting = (parent: Element | undefined, name: string): string | undefined => child(parent, name)?.attributes.val;
const isOn = (flag: Element | undefined): boolean => !!flag && !/^(0|false|off)$/.test(flag.attributes.val ?? "");

/** `main` is the path of the document's body. */
export async function readDocx(archive: Archive, main: string): Promise<string> {
  const part = (name: string): Promise<Element> => archive.xml(posix.join(posix.dirname(main), name));
  const styles = indexBy(await part("styles.xml"), "style", "styleId");
  const links = indexBy(await part(`_rels/${posix.basename(main)}.rels`), "Relationship", "Id");
  const nextLabel = createCounter(await part("numbering.xml"));
  const noteBodies = new Map([
    ["footnoteReference", indexBy(await part("footnotes.xml"), "footnote", "id")],
    ["endnoteReference", indexBy(await part("endnotes.xml"), "endnote", "id")],
    ["commentReference", indexBy(await part("comments.xml"), "comment", "id")],
  ]);
  const diagrams = new Map<string | undefined, Element>();
  for (const [id, { attributes }] of links) {
    if (attributes.Type?.endsWith("/diagramData")) diagrams.set(id, await part(attributes.Target ?? ""));
  }
  const notes: string[] = [];

  function blocks(parent: Element | undefined): string {
    return joinBlocks(findAll(parent, "p", "tbl").map((each) => (each.name === "p" ? paragraph(each) : grid(each))));
  }

  function grid(element: Element): string {
    const cells = (cell: Element): string[] => spanning(blocks(cell), setting(child(cell, "tcPr"), "gridSpan"));
    const skipped = (row: Element): string[] => {
      const count = Number(setting(child(row, "trPr"), "gridBefore"));
      return count > 0 ? spanning("", `${count}`) : [];
    };
    return table(findAll(element, "tr").map((row) => [...skipped(row), ...findAll(row, "tc").flatMap(cells)]));
  }

  function paragraph(element: Element): string {
    const text = inline(element).trimEnd();
    const lineage = lineageOf(styles.get(setting(child(element, "pPr"), "pStyle")), styles);
    const properties = [element, ...lineage].map((each) => child(each, "pPr"));
    const numbering = properties.map((each) => child(each, "numPr"));
    const nearest = (parents: (Element | undefined)[], name: string): string | undefined =>
      parents.map((each) => setting(each, name)).find(Boolean);

    const styleName = nearest(lineage, "name") ?? "";
    const depth = Number(nearest(numbering, "ilvl") ?? 0);
    const label = nextLabel(nearest(numbering, "numId"), depth);
    const named = /^title$/i.test(styleName) ? 1 : /^heading (\d)$/i.exec(styleName)?.[1];
    // Outline levels count from 0, and 9 is body text.
    const level = Number(named ?? Number(nearest(properties, "outlineLvl") ?? 9) + 1);
    if (level < 10) return heading(level, text && `${label ?? ""} ${text}`);
    if (label !== undefined) return listItem(depth, label, text);
    return /source code|preformatted/i.test(styleName) ? code(text) : text.trim();
  }

  function inline(element: Element): string {
    const { name, attributes } = element;
    if (UNSEEN.includes(name)) return "";
    if (name === "t") return textIn(element);
    if (name === "txbxContent") return `\n${blocks(element)}\n`;
    if (name === "relIds") return `\n${blocks(diagrams.get(attributes.dm))}\n`;
    if (name === "oMath") return formula(element);
    if (name === "sym") return symbol(attributes.font, attributes.char);
    if (name === "checkBox") return isOn(child(element, "checked") ?? child(element, "default")) ? "☒" : "☐";
    if (noteBodies.has(name)) {
      const note = noteBodies.get(name)?.get(attributes.id);
      return footnote(notes, blocks(note), note?.attributes.author);
    }
    const text = CHARACTERS[name] ?? elementsOf(element).map(inline).join("");
    if (setting(child(element, "rPr"), "vertAlign") === "superscript") return raised(text);
    return name === "hyperlink" ? link(text, links.get(attributes.id)?.attributes.Target) : text;
  }

  return joinBlocks([blocks(await archive.xml(main)), notes.join("\n")]);
}

/** A style, and then those that it is based on. */
function lineageOf(first: Element | undefined, styles: Map<string | undefined, Element>): Element[] {
  const lineage: Element[] = [];
  for (let style = first; style && !lineage.includes(style); style = styles.get(setting(style, "basedOn"))) {
    lineage.push(style);
  }
  return lineage;
}

/** The file does not hold labels such as `2.1`: each is counted from the paragraphs before it. */
function createCounter(numbering: Element): (id: string | undefined, depth: number) => string | undefined {
  const lists = indexBy(numbering, "num", "numId");
  const definitions = indexBy(numbering, "abstractNum", "abstractNumId");
  const countsOf = new Map<Element, number[]>();

  return (id, depth) => {
    const list = lists.get(id);
    const definition = definitions.get(setting(list, "abstractNumId"));
    const levels = findAll(definition, "lvl");
    if (!list || !definition || !levels[depth]) return undefined;
    if (setting(levels[depth], "numFmt") === "bullet") return "-";

    const restarts = indexBy(list, "lvlOverride", "ilvl");
    const start = (level: number): number =>
      Number(setting(restarts.get(String(level)), "startOverride") ?? setting(levels[level], "start") ?? 1);
    // Lists with one definition count on from each other, unless they restart.
    const counts = countsOf.get(list) ?? (restarts.size > 0 ? [] : (countsOf.get(definition) ?? []));
    counts[depth] = (counts[depth] ?? start(depth) - 1) + 1;
    counts.length = depth + 1;
    countsOf.set(list, counts).set(definition, counts);
    return setting(levels[depth], "lvlText")?.replace(/%(\d)/g, (_, place: string) => {
      const level = Number(place) - 1;
      return numeral(counts[level] ?? start(level), NUMERALS[setting(levels[level], "numFmt") ?? ""]);
    });
  };
}

/** For each font of symbols, runs of characters by the code of the first. */
const FONTS: Record<string, Record<number, string>> = {
  Symbol: {
    65: "ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ",
    97: "αβχδεφγηιϕκλμνοπθρστυϖωξψζ",
    45: "−",
    162: "′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…",
    210: "®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓",
  },
  Wingdings: { 111: "☐", 168: "☐", 223: "←→↑↓", 251: "✗✓☒☑" },
};

/** What Word's "Insert Symbol" stands for. One that is not known is marked, since `5 μg` must not read as `5 g`. */
function symbol(font = "", hex = ""): string {
  const code = Number.parseInt(hex, 16) % 0xf000;
  const found = Object.entries(FONTS[font] ?? {}).map(([first, run]) => run[code - Number(first)]);
  return found.find(Boolean) ?? "\uFFFD";
}
