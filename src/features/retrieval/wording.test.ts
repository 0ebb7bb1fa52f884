import { expect, test } from "vitest";
import { describeSkipped, NOT_TEXT } from "./wording.js";

test("among many pictures, the files that may hold words are still named", () => {
  const pictures = Array.from({ length: 30 }, (_, n) => `${n}.png`);
  const reasons = [...[...pictures, "data.db"].map((name) => name + NOT_TEXT), "big.log is over 5 MB."];
  const shown = ["data.db", ...pictures.slice(0, 19)].join(", ");
  expect(describeSkipped(reasons)).toEqual([
    `[Skipped 32 files: big.log is over 5 MB. Not text: ${shown} (and 11 more).]`,
  ]);
});
