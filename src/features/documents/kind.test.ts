import { expect, test } from "vitest";
import { row, xlsx } from "../../../test/support/handmade-documents.js";
import { loadFiles, workflowFiles, workflowSpace } from "../../../test/support/workflows.js";

const FILES = {
  "d/a.md": "First part.\n\nSecond part.",
  "d/b.rtf": String.raw`{\rtf1 Rich}`,
  "d/c.bin": "\0\0",
  "d/inner/e.md": "Deeper",
  "t.csv": "name,age\nAl,3\nBo,4\n",
  "wide.csv": " name \nAl,3\nBo,4\n",
  "titled.csv": "Ages\nname,age\nAl,3\n",
  "b.xlsx": xlsx({ Stock: row(7) }),
  "p.html": "<h1>Title</h1>",
};
const plain = (content) => ({ content, metadata: {} });
const filed = (filename, content) => ({ content, metadata: { source: `d/${filename}`, filename } });
const run = async (loader) =>
  (await loadFiles({ ...FILES, ...workflowFiles("w", { load: { loader } }) })).run({ name: "t.csv" });

test.each([
  [{ source: "{{ get('name') }}" }, [plain(FILES["t.csv"])]],
  [{ source: "p.html", type: "HTML" }, [plain("# Title")]],
  [
    { source: "t.csv", type: "csv", columns: ["age"] },
    [1, 2].map((row) => ({ content: `age: ${row + 2}`, metadata: { row } })),
  ],
  [
    { source: "wide.csv", type: "csv" },
    ["Al\ncolumn 2: 3", "Bo\ncolumn 2: 4"].map((rest, n) => ({ content: `name: ${rest}`, metadata: { row: n + 1 } })),
  ],
  [{ source: "d/a.md", chunkSize: 16 }, [plain("First part."), plain("Second part.")]],
  [{ source: "d/a.md", chunkSize: 4, chunkSplitter: "token" }, [plain("First part."), plain("Second part.")]],
  [{ source: "titled.csv", type: "csv" }, [{ content: "name: Al\nage: 3", metadata: { row: 1, title: "Ages" } }]],
  [{ source: "b.xlsx" }, [{ content: "| 7 |\n| --- |", metadata: { page: 1, total_pages: 1, sheet: "Stock" } }]],
  [{ source: "d", type: "notion" }, [filed("a.md", FILES["d/a.md"])]],
])("loads %j", async (loader, documents) => {
  expect((await run(loader)).data).toEqual({ documents, count: documents.length, json: JSON.stringify(documents) });
});

test("a folder's files are loaded, or named", async () => {
  expect((await run({ source: "d", type: "directory" })).data).toMatchObject({
    documents: [filed("a.md", FILES["d/a.md"]), filed("b.rtf", "Rich")],
    count: 2,
    skipped: [{ source: "d/c.bin", reason: expect.stringMatching(/^d\/c.bin is not a PDF/) }],
  });
});

test("an unknown column is named", async () => {
  await expect(run({ source: "t.csv", type: "csv", columns: ["Age"] })).rejects.toThrow("Choose from name, age.");
});

test("a file that a rule closes is left out of its folder", async () => {
  const config = '[[rules]]\ntool = "read_file"\npattern = "**/a.md"\nverdict = "deny"';
  const { output } = await workflowSpace(
    { load: { loader: { source: "d", type: "directory" } } },
    { files: FILES, config },
  );
  expect((await output()).documents).toEqual([filed("b.rtf", "Rich")]);
});
