import iconv from "iconv-lite";
import { expect, test } from "vitest";
import { bareCall } from "../../../test/support/call.js";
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

const table = async (content, more) =>
  (
    await (
      await loadFiles({ t: content, ...workflowFiles("w", { t: { loader: { source: "t", type: "table", ...more } } }) })
    ).run()
  ).data;
const STYLES = `<numFmts><numFmt numFmtId="200" formatCode="00000"/></numFmts><cellXfs>${[0, 3, 15, 200].map((id) => `<xf numFmtId="${id}"/>`).join("")}</cellXfs>`;

test.each([
  ["plain", "name,age\nAl,3\n"],
  ["as Excel saves it, with a title", "\uFEFFAges\r\n\r\nname;age\r\nAl;3\r\n;\r\n"],
  ["with spaces and a last comma", "name, age,\nAl, 3,\n"],
  ["in a workbook with an empty sheet", xlsx({ None: "", Ages: row("name", "age") + row("Al", 3) })],
])("a table that is %s gives its rows", async (_, content) => {
  expect(await table(content)).toMatchObject({ rows: [{ name: "Al", age: "3" }], columns: ["name", "age"], count: 1 });
});

test("a table's columns are found in any case, and a sheet's values are not rounded", async () => {
  const cells = [1234.567, 45306, 501].map((value, at) => `<c s="${at + 1}"><v>${value}</v></c>`).join("");
  const book = xlsx(
    { A: row("x"), B: `${row("Sum", "Day", "ZIP")}<row hidden="1">${cells}</row>` },
    { "xl/styles.xml": STYLES },
  );
  expect((await table(book, { sheet: "b", columns: ["sum", "day", "zip"] })).rows).toEqual([
    { sum: "1234.567", day: "2024-01-15", zip: "00501" },
  ]);
});

test.each([
  ["", "is empty"],
  ["a,a\n1,2\n", "two columns named a"],
  [xlsx({ A: row("x"), B: row("y") }), "has several sheets. Set sheet to one of A, B."],
])("table %# is refused", (content, told) => expect(table(content)).rejects.toThrow(told));

test("a last row that looks like a sum is kept, and pointed out", async () => {
  const files = {
    t: "name,n\nAl,3\nTotal,3\n",
    ...workflowFiles("w", { t: { loader: { source: "t", type: "table" } } }),
  };
  const call = bareCall();
  expect((await (await loadFiles(files)).run({}, { call })).data.count).toBe(2);
  expect(call.turn.events).toMatchObject([{ text: expect.stringContaining('starts with "Total"') }]);
});

const merges = (...areas) => areas.map((area) => `<mergeCell ref="${area}"/>`).join("");

test("a cell that is merged downward is in each of its rows, and a header may have two", async () => {
  const header = row("Supplier", "Amount", "", "Trend") + row("", "Net", "Gross", "");
  const body = row("Acme", 10, 12, "↑") + row("", 20, 24, "↑") + row("Bolt", "free", "", "←");
  const book = xlsx({ A: header + body + merges("A1:A2", "B1:C1", "D1:D2", "A3:A4", "B5:C5") });
  const { columns, rows } = await table(book);
  expect([columns, ...rows.map(Object.values)]).toEqual([
    ["Supplier", "Amount Net", "Amount Gross", "Trend"],
    ["Acme", "10", "12", "↑"],
    ["Acme", "20", "24", "↑"],
    ["Bolt", "free", "", "←"],
  ]);
});

test("an empty merged cell takes no other's value, and a long number keeps its digits", async () => {
  const body = row("Acme", 1234567890123456) + row("", "") + row("", 7);
  expect((await table(xlsx({ A: row("Name", "Id") + body + merges("A3:A4") }))).rows).toEqual([
    { Name: "Acme", Id: "1234567890123456" },
    { Name: "", Id: "7" },
  ]);
});

test("a named encoding takes the place of a guess, which the output states", async () => {
  const csv = iconv.encode("name,n\nﾄﾖﾀ,3\n", "cp932");
  expect(await table(csv, { encoding: "cp932" })).toEqual({
    rows: [{ name: "ﾄﾖﾀ", n: "3" }],
    columns: ["name", "n"],
    count: 1,
  });
  expect((await table(csv, { encoding: "cp932", type: "text" })).documents[0].content).toContain("ﾄﾖﾀ");
  expect((await table("name,n\nﾄﾖﾀ,3\n", { encoding: "cp932" })).rows[0].name).toBe("ﾄﾖﾀ");
  await expect(table(csv, { encoding: "japanese" })).rejects.toThrow("japanese is not an encoding");
  expect((await table(iconv.encode("品名,数量\nりんご,3", "cp932"))).notices).toEqual([
    expect.stringContaining("CP932"),
  ]);
});
