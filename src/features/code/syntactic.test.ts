import { expect, test } from "vitest";
import { workspace } from "../../../test/support/toolbox.js";

const files = {
  "cart.py": '\uFEFFdef total(xs):\r\n    """Adds up."""\r\n    return sum(xs)\r\n\r\nclass Subtotal:\r\n    pass\r\n',
  "use.py": "from cart import total\ntotal([1])\n",
  "web/sum.ts": "/** In cents. */\nexport function total() {}\n",
  "notes.md": "def total(xs):\n",
};
const NOTE = /\n\[No language server is running for this\. This is a syntactic search: .*\]$/;

test.each([
  ["go_to_definition", { symbol: "total" }, "cart.py:1: def total(xs):\nweb/sum.ts:2: export function total() {}"],
  ["code_definition", { symbol: "cart.total()", path: "cart.py" }, "cart.py:1: def total(xs):"],
  ["code_definition", { symbol: "Subtotal", path: "use.py" }, "cart.py:5: class Subtotal:"],
  [
    "code_definition",
    { symbol: "a+[" },
    "No definition of a+[ was found. code_references lists every line with the name.",
  ],
  ["usages", { symbol: "total", path: "web" }, "web/sum.ts:2: export function total() {}"],
  [
    "references",
    { symbol: "total", file: "use.py", line: "2" },
    "cart.py:1: def total(xs):\nuse.py:1: from cart import total\nuse.py:2: total([1])\nweb/sum.ts:2: export function total() {}",
  ],
  ["symbols", { query: "TOTAL", language: "Python" }, "cart.py:1: def total(xs):\ncart.py:5: class Subtotal:"],
  ["symbols", { path: "cart.py" }, "1: function total\n5: class Subtotal"],
  [
    "hover",
    { symbol: "total" },
    'cart.py:1\ndef total(xs):\n    """Adds up."""\nweb/sum.ts:2\n/** In cents. */\nexport function total() {}',
  ],
])("%s %j answers from the text, and says so", async (name, args, expected) => {
  const text = await (await workspace({ files })).text(name, args);
  expect(text).toMatch(NOTE);
  expect(text.replace(NOTE, "")).toBe(expected);
});

test("diagnostics never call unchecked code clean", async () => {
  const box = await workspace({ files });
  expect(await box.text("diagnostics", { file: "cart.py" })).toBe(
    "[No language server is running for this. Errors cannot be known without one. Run the project's compiler, linter or tests.]",
  );
});

test.each([
  ["code_symbols", {}, "Give the path of a file to outline, or a query to search for."],
  ["code_symbols", { path: "car.py" }, "car.py does not exist. Did you mean cart.py?"],
  ["code_diagnostics", { path: "car.py" }, "car.py does not exist. Did you mean cart.py?"],
  ["code_definition", { symbol: "()" }, "Give the symbol's name, such as total."],
  [
    "definition",
    { symbol: "total", file: "cart.py", line: 6 },
    "total is not on line 6 of cart.py. The nearest is on line 1.",
  ],
  ["code_search", { query: "a\nb" }, "Give a part of the symbol's name, on one line."],
])("%s %j says what to do", async (name, args, text) => {
  expect(await (await workspace({ files })).call(name, args)).toEqual({ ok: false, text });
});

test("a file that is closed to reading does not show up", async () => {
  const box = await workspace({ files, deny: ["read_file:web"] });
  for (const name of ["code_search", "code_definition", "code_references", "code_hover"])
    expect(await box.text(name, { query: "total" })).toMatch(/^cart\.py:1(?!.*sum\.ts)/s);
  expect(await box.text("code_symbols", { path: "web/sum.ts" })).toMatch(/^permission denied/);
});

test("a method whose parameters take several lines is a definition, and such a call is not", async () => {
  const method = "  async load(\n    id: string,\n  ): Promise<void> {";
  const calls =
    "    load(\n      id,\n    )\n    load(\n      id,\n    ).then(() => {\n    })\n    load({\n      id,\n    })";
  const text = `class A {\n${method}\n${calls}\n  }\n  save({\n    id,\n  }: Row) {\n  }\n}\nconst add = (\n  a,\n) => a;\n`;
  const box = await workspace({ files: { "a.ts": text.replaceAll("\n", "\r\n") } });
  const ask = async (name, args) => (await box.text(name, args)).replace(NOTE, "");
  expect(await ask("code_symbols", { path: "a.ts" })).toBe(
    "1: class A\n2: method load\n16: method save\n21: function add",
  );
  expect(await ask("code_definition", { symbol: "load" })).toBe("a.ts:2: async load(");
  expect(await ask("code_search", { query: "sav" })).toBe("a.ts:16: save({");
  expect(await ask("code_hover", { symbol: "load" })).toBe(`a.ts:2\n${method}`);
});

test("references are found in templates and in languages whose definitions are not known", async () => {
  const box = await workspace({
    files: { "a.vue": "function total() {}\n", "b.ex": "total(1)\n", "c.html": "{{ total }}\n" },
  });
  expect(await box.text("code_references", { symbol: "total" })).toMatch(/^a\.vue:1.*\nb\.ex:1.*\nc\.html:1/);
  expect(await box.text("code_definition", { symbol: "total" })).toMatch(/^a\.vue:1/);
  expect(await box.text("code_symbols", { path: "b.ex" })).toContain("it does not know this file's language");
});

test("says what it left out", async () => {
  const box = await workspace({ files: { "a.py": "def total(): pass\n".repeat(7), "b.py": "use(1)\n".repeat(2500) } });
  expect(await box.text("code_hover", { symbol: "total" })).toContain("Left out: 2 namesakes, such as a.py:6.");
  expect(await box.text("code_references", { symbol: "use" })).toMatch(/The search stopped at 2,?000 lines\./);
});
