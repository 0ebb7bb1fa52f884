import { expect, test } from "vitest";
import { loadFiles, workflowFiles } from "../../../test/support/workflows.js";

const SOURCES = {
  "a.py": "# Adds up.\ndef total(xs):\n    return sum(xs)\n",
  "b.py": "from a import total\ntotal([1])\n",
};
const DEFINITION = { file: "a.py", line: 2, content: "def total(xs):" };
const SYMBOL = { ...DEFINITION, name: "total", kind: "function" };

const load = (codeIntelligence) => loadFiles({ ...SOURCES, ...workflowFiles("w", { look: { codeIntelligence } }) });

test.each([
  [{ operation: "symbolSearch", query: "TOT", languageId: "python" }, { symbols: [SYMBOL] }],
  [{ operation: "documentSymbols", path: "a.py" }, { symbols: [SYMBOL] }],
  [{ operation: "definition", symbol: "{{ get('name') }}", path: "b.py" }, { definitions: [DEFINITION] }],
  [{ operation: "references", symbol: "total", exclude: ["b.*"] }, { references: [DEFINITION] }],
  [
    { operation: "references", symbol: "total", pattern: "b.py", limit: 1 },
    { references: [{ file: "b.py", line: 1, content: "from a import total" }] },
  ],
  [{ operation: "hover", symbol: "total" }, { hover: { contents: "# Adds up.\ndef total(xs):" } }],
  [{ operation: "diagnostics" }, { diagnostics: [], count: 0 }],
])("answers %j", async (spec, found) => {
  const { run } = await load(spec);
  const note = expect.stringContaining("No language server");
  expect((await run({ name: "total" })).data).toEqual({ success: true, count: 1, note, ...found });
});

test("a graph operation loads with a warning, and fails by name", async () => {
  const { run, faults } = await load({ operation: "graphTopic", topic: "auth" });
  expect(faults).toEqual([expect.stringMatching(/^warning .* Handloom has no graphTopic operation/)]);
  await expect(run()).rejects.toThrow("Handloom has no graphTopic operation");
});
