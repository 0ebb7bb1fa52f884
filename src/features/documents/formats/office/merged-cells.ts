import { MERGED_LEFT, MERGED_UP } from "../grid.js";
import { type Element, findAll } from "../tree.js";

export const MAX_COLUMNS = 16_384;

/** Rows count from 1, and columns from 0. */
interface Area {
  top: number;
  left: number;
  bottom: number;
  right: number;
  hasText?: boolean;
}

/** Takes each row of a sheet in order, with its texts by column, and marks the places that a merged cell covers. */
export function mergeMarker(afterRows: Element): (row: Element, cells: string[]) => string[] {
  const merged = findAll(afterRows, "mergeCell").map(({ attributes }) => areaOf(attributes.ref));
  merged.sort((one, other) => other.top - one.top);
  let [number, open] = [0, [] as Area[]];

  return (row, cells) => {
    number = Number(row.attributes.r ?? number + 1);
    while ((merged.at(-1)?.top ?? Infinity) <= number) open.push(merged.pop() as Area);
    // An empty row is left out, so the mark under an empty cell could point to another's text.
    for (const area of open) if (area.top === number) area.hasText = Boolean(cells[area.left]);
    open = open.filter(({ bottom, hasText }) => bottom >= number && hasText);
    for (const { top, left, right } of cells.length > 0 ? open : []) {
      if (number > top) cells[left] = MERGED_UP;
      for (let at = left + 1; at <= Math.min(right, left + 100); at++) cells[at] = MERGED_LEFT;
    }
    return Array.from(cells, (cell) => cell ?? "");
  };
}

export function columnOf(address: string): number {
  let column = 0;
  for (let at = 0; address.charCodeAt(at) >= 65; at++) column = column * 26 + (address.charCodeAt(at) & 31);
  return Math.min(Math.max(column, 1), MAX_COLUMNS) - 1;
}

function areaOf(range = ""): Area {
  const [first = "", last = first] = range.split(":");
  const rowOf = (address: string): number => Number(address.replace(/\D/g, ""));
  return { top: rowOf(first), left: columnOf(first), bottom: rowOf(last), right: columnOf(last) };
}
