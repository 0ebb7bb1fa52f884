import type { Archive } from "../archive.js";
import { formula } from "../formula.js";
import { MERGED_LEFT, MERGED_UP } from "../grid.js";
import {
  heading,
  joinBlocks,
  joinInline,
  link,
  listItem,
  oneLine,
  picture,
  positionOf,
  shifted,
  struck,
  table,
} from "../markdown.js";
import { numeral } from "../numbering.js";
import type { FormatReader } from "../reader.js";
import { inFont } from "../symbols.js";
import { child, type Element, elementsOf, findAll, isOn, textIn } from "../tree.js";
import { drawingsOf } from "./drawing.js";
import { type Relations, relationsOf } from "./relations.js";

const NUMERALS: Record<string, string> = { alphaLc: "aa", alphaUc: "AA", romanLc: "i", romanUc: "I" };
/** What repeats on every slide, and the slide's picture on its page of notes. */
const UNSEEN = ["sldNum", "dt", "ftr", "hdr", "sldImg"];

const placeholderOf = (shape: Element): Element["attributes"] | undefined => findAll(shape, "ph")[0]?.attributes;
const isTitle = (shape: Element): boolean => /^(title|ctrTitle)$/.test(placeholderOf(shape)?.type ?? "");

export async function openPptx(archive: Archive, main: string): Promise<FormatReader> {
  const relations = await relationsOf(archive, main);
  // Sections list the slides a second time.
  const paths = findAll(findAll(await archive.xml(main), "sldIdLst")[0], "sldId").map(({ attributes }) =>
    relations.byId(attributes.id),
  );
  return {
    format: "pptx",
    pages: { unit: "Slide", count: paths.length },
    read: async (page) => [await readSlide(archive, paths[page - 1] ?? "")],
  };
}

async function readSlide(archive: Archive, path: string): Promise<string> {
  if (!archive.has(path)) throw new Error(`the slide ${path} is missing`);
  const relations = await relationsOf(archive, path);
  const related = (type: string): Promise<Element> => archive.xml(relations.ofType(type)[0] ?? "");
  const [slide, layout] = [await archive.xml(path), findAll(await related("slideLayout"), "sp")];
  const drawings = await drawingsOf(archive, relations);

  function shape(element: Element): string {
    const { name, attributes } = element;
    if (name === "Fallback" || isOn(findAll(element, "cNvPr")[0]?.attributes.hidden)) return "";
    if (name === "pic") return picture(findAll(element, "cNvPr")[0]?.attributes.descr);
    if (name === "chart" || name === "relIds")
      return drawings.get(relations.byId(attributes.id ?? attributes.dm)) ?? "";
    if (name === "tbl") return table(findAll(element, "tr").map((row) => findAll(row, "tc").map(cell)));
    if (name !== "sp") return joinBlocks(elementsOf(element).map(shape));

    const place = placeholderOf(element);
    if (UNSEEN.includes(place?.type ?? "")) return "";
    if (isTitle(element)) return heading(1, paragraphs(element, relations));
    const model = place && layout.find((each) => placeholderOf(each)?.idx === place.idx);
    const isOutline = !!place && /^(body|obj)$/.test(place.type ?? "body");
    return paragraphs(element, relations, model, isOutline);
  }

  function cell(element: Element): string {
    const { hMerge, vMerge } = element.attributes;
    return isOn(hMerge) ? MERGED_LEFT : isOn(vMerge) ? MERGED_UP : paragraphs(element, relations);
  }

  // Shapes are in the order in which a screen reader takes them, though the title may come late.
  const shapes = elementsOf(findAll(slide, "spTree")[0]).sort((a, b) => Number(isTitle(b)) - Number(isTitle(a)));
  const notePath = relations.ofType("notesSlide")[0] ?? "";
  const noteRelations = await relationsOf(archive, notePath);
  const noteShapes = findAll(await archive.xml(notePath), "sp").filter(
    (each) => !UNSEEN.includes(placeholderOf(each)?.type ?? ""),
  );
  const notes = joinBlocks(noteShapes.map((each) => paragraphs(each, noteRelations)));
  const comments = findAll(await related("comments"), "text", "txBody").map(
    (each) => `[Comment: ${oneLine(textIn(each))}]`,
  );
  const isHidden = /^(0|false)$/.test(child(slide, "sld")?.attributes.show ?? "");
  return joinBlocks([
    isHidden ? "[Hidden in the show.]" : "",
    ...shapes.map(shape),
    notes && `[Speaker notes]\n${notes}`,
    ...comments,
  ]);
}

/** A paragraph takes its bullet from itself, its shape or the layout's `model` of that. An outline has them anyway. */
function paragraphs(shape: Element, relations: Relations, model?: Element, isOutline = false): string {
  const counts: number[] = [];
  const blocks = findAll(shape, "p").map((paragraph) => {
    const text = joinInline(elementsOf(paragraph).map((run) => inline(run, relations))).trim();
    const own = child(paragraph, "pPr");
    const depth = Math.min(Number(own?.attributes.lvl ?? 0), 8) || 0;
    const styles = [own, ...[shape, model].map((each) => findAll(each, `lvl${depth + 1}pPr`)[0])];
    const [bullet] = styles.flatMap((style) => findAll(style, "buNone", "buChar", "buAutoNum", "buBlip"));
    if (!text) return "";
    counts.length = bullet?.name === "buAutoNum" ? depth + 1 : depth;
    if (bullet ? bullet.name === "buNone" : !isOutline) return text;
    const { type = "", startAt = 1, char = "-" } = bullet?.attributes ?? {};
    const font = styles.map((style) => child(style, "buFont")).find(Boolean)?.attributes.typeface;
    if (bullet?.name !== "buAutoNum") return listItem(depth, inFont(font, char), text);
    counts[depth] = (counts[depth] ?? Number(startAt) - 1) + 1;
    const number = numeral(counts[depth], NUMERALS[type.slice(0, 7)]);
    return listItem(depth, type.endsWith("Both") ? `(${number})` : number + (type.endsWith("R") ? ")" : "."), text);
  });
  return joinBlocks(blocks);
}

function inline(element: Element, relations: Relations): string {
  const { name } = element;
  if (name === "br") return "\n";
  if (name === "oMath") return formula(element);
  if (name === "Fallback") return "";
  if (name !== "r" && name !== "fld") return joinInline(elementsOf(element).map((each) => inline(each, relations)));
  const style = child(element, "rPr");
  const { strike = "noStrike", baseline } = style?.attributes ?? {};
  const plain = textIn(child(element, "t") ?? "").replace(/[\uF020-\uF0FF]/g, (sign) =>
    inFont(child(style, "sym")?.attributes.typeface, sign),
  );
  const text = link(shifted(plain, positionOf(baseline)), relations.byId(child(style, "hlinkClick")?.attributes.id));
  return strike === "noStrike" ? text : struck(text);
}
