import type { GraphView } from "../../views.js";

export const BOX = { width: 176, height: 52 };
const GAP = { x: 20, y: 36 };
const MARGIN = 4;

type Resource = GraphView["resources"][number];

/** A resource's box or, with no resource, the room for a line that passes this row. */
interface Slot {
  resource?: Resource;
  above: Slot[];
  row: number;
  /** Of its middle. */
  x: number;
}

export interface Layout {
  width: number;
  height: number;
  boxes: (Resource & { x: number; y: number })[];
  /** SVG paths, each with the resource that it comes from. */
  lines: { from: string; path: string }[];
}

/** Puts each resource in the row below its lowest requirement. No line passes behind a box. */
export function layOut(resources: Resource[]): Layout {
  const rows = rowsOf(resources);
  const widthOf = ({ resource }: Slot): number => (resource ? BOX.width : 0) + GAP.x;
  const span = (row: Slot[]): number => row.reduce((sum, slot) => sum + widthOf(slot), 0);
  const width = Math.max(0, ...rows.map(span));
  // Near what it hangs from, so that few lines cross.
  const pull = ({ above }: Slot): number => above.reduce((sum, { x }) => sum + x / above.length, 0);
  for (const row of rows) {
    let left = (width - span(row)) / 2;
    for (const slot of row.sort((a, b) => pull(a) - pull(b))) {
      slot.x = left + widthOf(slot) / 2;
      left += widthOf(slot);
    }
  }
  const slots = rows.flat();
  return {
    width,
    height: topOf(rows.length) - GAP.y + MARGIN,
    boxes: slots.flatMap(({ resource, x, row }) =>
      resource ? { ...resource, x: x - BOX.width / 2, y: topOf(row) } : [],
    ),
    lines: slots.flatMap((slot) => slot.above.map((from) => ({ from: sourceOf(from), path: pathOf(from, slot) }))),
  };
}

function rowsOf(resources: Resource[]): Slot[][] {
  const rows: Slot[][] = [];
  /** For each resource, its box and then the slots of the line that leaves it. */
  const trails = new Map<string, Slot[]>();
  function add(row: number, above: Slot[], resource?: Resource): Slot {
    const slot = { resource, above, row, x: 0 };
    rows[row] = [...(rows[row] ?? []), slot];
    return slot;
  }
  for (const resource of resources) {
    const needed = [...new Set(resource.requires)].map((id) => trails.get(id) ?? []);
    const row = Math.max(0, ...needed.map(([box]) => (box ? box.row + 1 : 0)));
    for (const trail of needed) {
      for (let end = trail.at(-1); end && end.row < row - 1; end = trail.at(-1)) trail.push(add(end.row + 1, [end]));
    }
    const above = needed.flat().filter((slot) => slot.row === row - 1);
    trails.set(resource.id, [add(row, above, resource)]);
  }
  return rows;
}

const topOf = (row: number): number => MARGIN + row * (BOX.height + GAP.y);

function sourceOf({ resource, above: [from] }: Slot): string {
  return resource?.id ?? (from ? sourceOf(from) : "");
}

function pathOf(from: Slot, to: Slot): string {
  const [start, end] = [topOf(to.row) - GAP.y, topOf(to.row)];
  const middle = (start + end) / 2;
  const ending = to.resource ? "m-4 -6l4 6l4 -6" : `v${BOX.height}`;
  return `M${from.x} ${start}C${from.x} ${middle + 4} ${to.x} ${middle - 10} ${to.x} ${end - 6}v6${ending}`;
}
