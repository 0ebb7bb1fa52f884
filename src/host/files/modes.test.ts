import { statSync } from "node:fs";
import { expect, test } from "vitest";
import { scratch } from "../../../test/support/scratch.js";
import { undoSpace } from "../../../test/support/undo.js";
import { appendWhole, writeAtomically } from "./atomic.js";
import { changeMode } from "./modes.js";

const OUTSIDE = { "../out/file": "kept" };
const SET_UP = "mkfifo ../out/pipe; chmod 666 ../out/*; chmod 777 ../out";
const UNTOUCHED = [0o40777, 0o100666, 0o10666, "kept"];
const outside = (space) => [
  ...["", "file", "pipe"].map((name) => statSync(space.path(`../out/${name}`)).mode),
  space.read("../out/file"),
];

test("a mode is set on a file or a folder, and neither on a pipe nor through a link", () => {
  const space = scratch({ ...OUTSIDE, "d/f": "" });
  space.sh(`${SET_UP}; chmod 0 d/f; ln -s ../out/file ../out/pipe ../out .`);
  const names = ["d/f", "d", "file", "pipe", "out", "../out/pipe"];
  expect(names.filter((name) => changeMode(space.path(name), 0o700))).toEqual(["d/f", "d"]);
  expect([statSync(space.path("d/f")).mode, statSync(space.path("d")).mode]).toEqual([0o100700, 0o40700]);
  expect(outside(space)).toEqual(UNTOUCHED);
});

test("a write neither replaces a pipe nor goes through a link", async () => {
  const space = scratch(OUTSIDE);
  space.sh(`${SET_UP}; ln ../out/file second-name; ln -s ../out/file ../out/pipe .`);
  await expect(writeAtomically(space.path("../out/pipe"), "new", 0o644)).rejects.toThrow("not a regular file");
  for (const name of ["file", "pipe"]) {
    await expect(appendWhole(space.path(name), Buffer.from("new"))).rejects.toThrow("ELOOP");
    await writeAtomically(space.path(name), "new", 0o644);
  }
  expect(outside(space)).toEqual(UNTOUCHED);
});

test.each(["file", "pipe", ""])("undo and redo leave what a link to out/%s points at", async (target) => {
  const j = await undoSpace({ ...OUTSIDE, plain: "1", linked: "1", later: "1", "d/f": "1", "closed/f": "1" });
  const link = (names) => `for name in ${names}; do rm -r $name; ln -s ../out/${target} $name; done`;
  j.sh(`${SET_UP}; ln linked twin`);
  await j.run(`echo 2 > linked; chmod 600 later; chmod 500 closed; ${link("plain d")}`);
  j.sh(`chmod 700 closed; ${link("linked later closed")}`);
  for (const move of [j.undo.undo, j.undo.redo]) {
    for (const force of [false, true]) await move({ force });
    expect(outside(j)).toEqual(UNTOUCHED);
  }
  await j.undo.undo({ force: true });
  expect([j.sh("cat plain linked later d/f"), outside(j)]).toEqual(["1111", UNTOUCHED]);
});
