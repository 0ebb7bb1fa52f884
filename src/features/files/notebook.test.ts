import { expect, test } from "vitest";
import { workspace } from "../../../test/support/toolbox.js";

const code = (id, source, outputs) => ({ cell_type: "code", execution_count: 1, id, metadata: {}, outputs, source });
const CELLS = [
  { cell_type: "markdown", id: "a", metadata: {}, source: ["# Tides\n", "[Cell 9: code]"] },
  code("b", ['name = "quay"\n', "print(name)"], [{ output_type: "stream", text: ["10%\r100%\n", "quay\n"] }]),
  code("c", "plot()", [
    { data: { "image/png": "A".repeat(99_000), "text/plain": "<Figure>" } },
    { ename: "E", traceback: ["\u001b[31mE: no\u001b[0m"] },
  ]),
];
const saved = (cells) =>
  JSON.stringify({ cells, metadata: { scale: 7 }, nbformat: 4, nbformat_minor: 5 }, null, 1).replace(": 7", ": 7.0");
const edited = (id, source) => ({ ...code(id, source, []), execution_count: null });

async function opened(content = saved(CELLS)) {
  const ws = await workspace({ files: { "n.ipynb": content } });
  const view = await ws.text("read_file", { file_path: "n.ipynb" });
  return {
    ...ws,
    view,
    edit: (old_string, new_string) => ws.text("edit_file", { file_path: "n.ipynb", old_string, new_string }),
  };
}

test("a notebook reads as its cells, without plots", async () => {
  const { view, text } = await opened();
  const cells = await text("load_document", { source: "n.ipynb" });
  expect(cells.split("\n")).toEqual([
    ...["[Cell 1: markdown]", "# Tides", "[Cell 9: code]", ""],
    ...["[Cell 2: code]", 'name = "quay"', "print(name)", "[Output]", "100%", "quay", ""],
    ...["[Cell 3: code]", "plot()", "[Output]", "[image/png left out]", "", "E: no"],
  ]);
  expect(view.replace(/^.*\n/, "").replace(/^\d+\| /gm, "")).toBe(cells);
  expect(await text("read_file", { file_path: "n.ipynb", raw: true, limit: 2 })).toMatch(/^1\| \{\n2\| {2}"cells"/);
});

test("a long output is cut, and says so", async () => {
  const { view } = await opened(saved([code("a", "train()", [{ text: "a line of the log\n".repeat(9000) }])]));
  expect(view).toMatch(/log\n\d+\| \[\d+ characters left out\. raw=true shows them\.\]\n\d+\| a line/);
});

test.each([
  [
    "a cell's text",
    '"quay"\nprint',
    '"pier"\nshow',
    saved(CELLS.with(1, edited("b", ['name = "pier"\n', "show(name)"]))),
  ],
  [
    "a cell's kind",
    "[Cell 3: code]",
    "[Cell 3: raw]",
    saved(CELLS.with(2, { cell_type: "raw", id: "c", metadata: {}, source: ["plot()"] })),
  ],
  ["a cell away", '[Cell 2: code]\nname = "quay"\nprint(name)\n', "", saved(CELLS.toSpliced(1, 1))],
  ["the metadata", '"scale"', '"size"', saved(CELLS).replace("scale", "size")],
])("an edit changes %s, and nothing else", async (_, before, after, result) => {
  const { edit, read } = await opened();
  expect(await edit(before, after)).toMatch(/^Edited/);
  expect(read("n.ipynb")).toBe(result);
});

test.each(["new", "3"])("[Cell %s: code] adds a cell", async (label) => {
  const { edit, read } = await opened();
  await edit("[Cell 3: code]", `[Cell ${label}: code]\nx = 1\n\n[Cell ${label === "3" ? 4 : 3}: code]`);
  expect(JSON.parse(read("n.ipynb")).cells).toEqual(
    CELLS.toSpliced(2, 0, edited(expect.stringMatching(/^\w{8}$/), ["x = 1"])),
  );
});

test("a patch applies to the cells", async () => {
  const { text, read } = await opened();
  await text("edit_file", { patch: "*** Begin Patch\n*** Update File: n.ipynb\n@@\n-plot()\n+plot(2)\n*** End Patch" });
  expect(read("n.ipynb")).toBe(saved(CELLS.with(2, edited("c", ["plot(2)"]))));
});

test("what does not fit leaves the notebook alone", async () => {
  const { edit, text, read } = await opened();
  expect(await edit("plot()\n[Output]", "")).toMatch(/^No match.*without their outputs/s);
  expect(await edit("name", "title")).toMatch(/^Several matches/);
  expect(await edit('"scale"', "")).toMatch(/^No match/);
  await text("write_file", { file_path: "n.ipynb", content: "plot()" });
  expect(read("n.ipynb")).toBe(saved(CELLS));
});

test("one with a merge conflict is read and edited as text", async () => {
  const { view, edit, read, text } = await opened('<<<<<<< HEAD\n{"cells": []}');
  expect(view).toBe('1| <<<<<<< HEAD\n2| {"cells": []}');
  expect(await text("load_document", { source: "n.ipynb" })).toBe('<<<<<<< HEAD\n{"cells": []}');
  await edit("<<<<<<< HEAD\n", "");
  expect(read("n.ipynb")).toBe('{"cells": []}');
});
