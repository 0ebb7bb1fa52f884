import fc from "fast-check";
import { expect, test } from "vitest";
import { BOX, layOut } from "./layout.js";

const graphs = fc.array(fc.array(fc.nat(), { maxLength: 4 }), { minLength: 1, maxLength: 12 }).map((needs) =>
  needs.map((picks, index) => ({
    id: `r${index}`,
    action: "exec",
    requires: index > 0 ? picks.map((pick) => `r${pick % index}`) : [],
  })),
);

test("boxes stay apart, inside the picture and below what they require, with an arrow from each", () => {
  const holds = (resources) => {
    const { width, height, boxes, lines } = layOut(resources);
    expect(boxes).toHaveLength(resources.length);
    for (const box of boxes) {
      expect([box.x >= 0, box.x + BOX.width <= width, box.y + BOX.height <= height]).toEqual([true, true, true]);
      expect(boxes.filter(({ x, y }) => y === box.y && Math.abs(x - box.x) < BOX.width)).toEqual([box]);
      expect(boxes.filter(({ id, y }) => box.requires.includes(id) && y >= box.y)).toEqual([]);
      const arriving = lines.filter(({ path }) => path.includes(` ${box.x + BOX.width / 2} ${box.y - 6}v6m`));
      expect(arriving.map(({ from }) => from).sort()).toEqual([...new Set(box.requires)].sort());
    }
  };
  fc.assert(fc.property(graphs, holds), { seed: 1 });
});
