// What lies on top of a sheet's cells: check boxes, pictures, text boxes and charts.
import type { Archive } from "../archive.js";
import { joinBlocks, oneLine, picture } from "../markdown.js";
import { child, type Element, findAll, parseTree, textIn } from "../tree.js";
import { drawingsOf, linesIn } from "./drawing.js";
import { MAX_COLUMNS } from "./merged-cells.js";
import { type Relations, relationsOf } from "./relations.js";

/** In pixels: what reaches further into a row than this stands in it. */
const HALF_ROW = 10;
const UNITS_A_PIXEL = 9525;

/** Rows count from 1, and columns from 0. */
interface Placed {
  row: number;
  column: number;
  text: string;
}

export interface SheetDrawing {
  /** Adds the boxes and icons that stand in a row to its cells. */
  addTo(cells: string[], row: number): void;
  /** All that no row took. */
  rest(): Promise<string>;
}

/** `after` is what follows the sheet's rows. */
export async function drawingOn(archive: Archive, relations: Relations, after: Element): Promise<SheetDrawing> {
  const path = relations.ofType("drawing")[0] ?? "";
  const anchors = findAll(await archive.xml(path), "twoCellAnchor", "oneCellAnchor", "absoluteAnchor");
  const controls = await boxControlsOf(archive, relations, after);
  const vml = await archive.text(relations.byId(findAll(after, "legacyDrawing")[0]?.attributes.id));
  const byRow = new Map<number, Placed[]>();
  for (const item of [...boxesIn(vml, [...controls.values()]), ...anchors.flatMap(picturesIn)]) {
    if (!byRow.has(item.row)) byRow.set(item.row, []);
    byRow.get(item.row)?.push(item);
  }

  return {
    addTo(cells, row) {
      for (const { column, text } of byRow.get(row) ?? []) cells[column] = `${cells[column] ?? ""} ${text}`.trim();
      byRow.delete(row);
    },
    async rest() {
      const left = [...byRow].sort(([one], [other]) => one - other).flatMap(([, items]) => items);
      // A box's label is a shape here too.
      const lines = anchors
        .flatMap((anchor) => findAll(anchor, "sp"))
        .flatMap((shape) => (controls.has(findAll(shape, "cNvPr")[0]?.attributes.id) ? [] : linesIn(shape)));
      const charts = await drawingsOf(archive, await relationsOf(archive, path));
      return joinBlocks([...left.map(({ text }) => text), ...lines, ...charts.values()]);
    },
  };
}

/** Whether each check box or option button is ticked, by the id of its shape. Older files do not list them. */
async function boxControlsOf(
  archive: Archive,
  relations: Relations,
  after: Element,
): Promise<Map<string | undefined, boolean>> {
  const controls = new Map<string | undefined, boolean>();
  for (const { attributes } of findAll(after, "control")) {
    const { objectType = "", checked } =
      child(await archive.xml(relations.byId(attributes.id)), "formControlPr")?.attributes ?? {};
    if (/^(CheckBox|Radio)$/.test(objectType)) controls.set(attributes.shapeId, checked === "Checked");
  }
  return controls;
}

/** Excel keeps a box's place, label and state in an older kind of drawing. LibreOffice has the state only in `states`. */
function boxesIn(vml: string, states: boolean[]): Placed[] {
  if (!/ObjectType="(Checkbox|Radio)"/.test(vml)) return [];
  const hasStates = /<\w+:Checked\b/.test(vml);
  const shapes = findAll(parseTree(vml, "xml"), "shape").filter((shape) =>
    /^(Checkbox|Radio)$/.test(child(shape, "ClientData")?.attributes.ObjectType ?? ""),
  );
  return shapes.flatMap((shape, index) => {
    if (/visibility:\s*hidden/.test(shape.attributes.style ?? "")) return [];
    const value = (name: string): string => textIn(findAll(shape, name)[0] ?? "");
    const [column = 0, , top = 0, , , , bottom = top, reach = 0] = value("Anchor").split(",").map(Number);
    const isTicked = hasStates ? value("Checked").trim() === "1" : states[index];
    return placed(column, top, bottom, reach, `${isTicked ? "☒" : "☐"} ${oneLine(value("textbox"))}`);
  });
}

function picturesIn(anchor: Element): Placed[] {
  const at = (corner: string, name: string): number => Number(textIn(child(child(anchor, corner), name) ?? ""));
  const [top, reach] = [at("from", "row"), at("to", "rowOff") / UNITS_A_PIXEL];
  return findAll(anchor, "pic")
    .map((each) => picture(findAll(each, "cNvPr")[0]?.attributes.descr))
    .filter(Boolean)
    .map((text) => placed(at("from", "col"), top, Math.max(at("to", "row"), top), reach, text));
}

/** By its middle, since a box often starts in the row above. What covers several rows is in none. */
function placed(column: number, top: number, bottom: number, reach: number, text: string): Placed {
  const middle = bottom - top === 1 ? (reach > HALF_ROW ? bottom : top) : (top + bottom) / 2;
  return { row: bottom - top > 2 ? Infinity : middle + 1, column: Math.min(column, MAX_COLUMNS - 1) || 0, text };
}
