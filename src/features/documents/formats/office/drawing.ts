// The drawings that Word and PowerPoint share.
import type { Archive } from "../archive.js";
import { joinBlocks, table } from "../markdown.js";
import { child, type Element, findAll, textIn } from "../tree.js";
import type { Relations } from "./relations.js";

/** The text of a part's charts and SmartArt, by their paths. */
export async function drawingsOf(archive: Archive, relations: Relations): Promise<Map<string, string>> {
  const texts = new Map<string, string>();
  for (const path of relations.ofType("chart")) texts.set(path, chart(await archive.xml(path)));
  for (const path of relations.ofType("diagramData")) texts.set(path, joinBlocks(linesIn(await archive.xml(path))));
  return texts;
}

export function linesIn(element: Element | undefined): string[] {
  return findAll(element, "p").map((paragraph) => findAll(paragraph, "t").map(textIn).join(""));
}

/** Its title, and the values that it plots: a column for each series. */
function chart(root: Element): string {
  const title = linesIn(child(findAll(root, "chart")[0], "title")).join(" ");
  const series = findAll(root, "ser");
  const pointsOf = (parent: Element | undefined): Map<string | undefined, string> =>
    new Map(
      findAll(parent, "pt")
        .reverse()
        .map((point) => [point.attributes.idx, textIn(child(point, "v") ?? "")]),
    );
  // The series of a scatter chart each have places of their own.
  const rows = new Map<string, string[]>();
  for (const [column, each] of series.entries()) {
    const categories = pointsOf(child(each, "cat") ?? child(each, "xVal"));
    for (const [index, value] of [...pointsOf(child(each, "val") ?? child(each, "yVal"))].reverse()) {
      const name = categories.get(index) ?? `${Number(index) + 1}`;
      const row = rows.get(`${index} ${name}`) ?? [name, ...series.map(() => "")];
      row[column + 1] = value.replace(/^-?\d+\.\d{13,}$/, (long) => `${Number(Number(long).toPrecision(15))}`);
      rows.set(`${index} ${name}`, row);
    }
  }
  const names = series.map((each, index) => textIn(findAll(child(each, "tx"), "v")[0] ?? `Series ${index + 1}`));
  return joinBlocks([title ? `[Chart: ${title}]` : "[Chart]", table([["", ...names], ...rows.values()])]);
}
