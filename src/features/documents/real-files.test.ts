import { expect, test, vi } from "vitest";
import { cli } from "../../../test/support/cli.js";
import { LONG_CELL, REPORT, realDocuments, SECRET, SENTENCES, SUMS } from "../../../test/support/documents.js";
import { readDocument } from "../../../test/support/read-document.js";
import { workspace } from "../../../test/support/toolbox.js";
import { OPEN, site } from "../../../test/support/web.js";
import { loadFiles, workflowFiles } from "../../../test/support/workflows.js";
import { startWorker } from "../../host/processes/workers/worker.js";

vi.mock("../../host/processes/workers/worker.js", { spy: true });
// Whichever test is first waits for LibreOffice.
vi.setConfig({ testTimeout: 180_000 });

const open = (context, options = {}) =>
  workspace({ files: realDocuments(context), env: { PORT_TOKEN: SECRET }, ...options });
const UNFENCED = REPORT.replaceAll("```\n", "");
const PRINTED = `[Page 1 of 1]\n${REPORT.replace(/\[the plan\]\(.*\)/, "the plan")}`;
const [ONE, TWO, THREE, FOUR] = [
  "One.",
  "The key is [redacted:PORT_TOKEN].",
  "[No text. If this page is a scan, ocr_image can read it.]",
  "Four.",
].map((text, index) => `[Page ${index + 1} of 4]\n${text}`);

test.for([
  ["pandoc/report.docx", REPORT],
  ["pandoc/report.odt", REPORT],
  ["pandoc/report.epub", REPORT],
  ["pandoc/report.html", REPORT],
  ["pandoc/report.rtf", UNFENCED],
  ["office/report.docx", REPORT],
  ["office/report.odt", REPORT],
  ["office/report.rtf", UNFENCED],
  ["office/report.pdf", PRINTED],
  ["pandoc/clauses.docx", "- (a) First\n- (b) Second\n\nBetween.\n\n- iv. Fourth\n- v. Fifth\n\nKept added."],
  ...["docx", "odt", "epub"].map((format) => [`pandoc/sums.${format}`, SUMS]),
  ["pandoc/sums.rtf", SUMS],
  // pandoc tracks no changes in ODT.
  ["pandoc/clauses.odt", "- (a) First\n- (b) Second\n\nBetween.\n\n- iv. Fourth\n- v. Fifth\n\nKept cutadded."],
  [
    "office/wrapped.pdf",
    `[Page 1 of 1]\n| What | Count | Why |\n| --- | --- | --- |\n| ${LONG_CELL} | 1 | short |\n| short | 2 | ${LONG_CELL} |`,
  ],
])("%s keeps its structure", async ([path, text], context) => {
  expect(await readDocument(realDocuments(context)[path], "bin")).toBe(text);
});

test("two columns are read one after the other, with the table that ends the first", async (context) => {
  const text = await (await open(context)).text("read_pdf", { path: "office/columns.pdf" });
  const table = "| Port | Ships | | --- | --- | | Oslo | 12 |";
  expect(text.replace(/\s+/g, " ")).toBe(["[Page 1 of 1]", ...SENTENCES.toSpliced(30, 0, table)].join(" "));
});

test("the built command reads a PDF, and prints nothing else", async (context) => {
  const ended = await cli(await open(context), ["call", "load_document", '{"source":"office/report.pdf"}']);
  expect(ended).toEqual({ code: 0, stdout: `${PRINTED}\n`, stderr: "" });
});

test("pages are chosen by range, and one extraction of them serves until the file changes", async (context) => {
  const { text, runtime, put } = await open(context);
  const load = (args) => text("load_document", { source: "office/pages.pdf", ...args });
  expect(await load()).toBe([ONE, TWO, THREE, FOUR].join("\n\n"));
  expect(await load({ pages: "3-, 1" })).toBe([ONE, THREE, FOUR].join("\n\n"));
  expect(await load({ page: 2 })).toBe(TWO);
  expect(await load({ pages: [1, 4] })).toBe(`${ONE}\n\n${FOUR}`);
  expect(await load({ pages: "5" })).toBe("The PDF has only 4 pages.");
  expect(await load({ pages: "3-1" })).toBe("3-1 is no page range. Write one such as 1-3,7.");
  await runtime.host.pools.close();
  startWorker.mockClear();
  expect(await load({ pages: "2", chunkSize: 22 })).toBe(
    "[Chunk 1 of 2, page 2]\nThe key is\n\n[Chunk 2 of 2, page 2]\n[redacted:PORT_TOKEN].",
  );
  expect(startWorker).not.toHaveBeenCalled();
  put({ "office/pages.pdf": realDocuments(context)["office/report.pdf"] });
  expect(await load()).toBe(PRINTED);
});

test("read_file pages through a document by lines", async (context) => {
  const { text } = await open(context);
  expect(await text("read_file", { file_path: "pandoc/report.docx", offset: 7, limit: 2 })).toBe(
    "7| - Timber\n8|     - Oak\n[More follows. Go on with offset=9.]",
  );
  expect(await text("read_file", { file_path: "office/pages.pdf", pages: 2 })).toBe(
    "1| [Page 2 of 4]\n2| The key is [redacted:PORT_TOKEN].",
  );
});

test("a scan, an encrypted file and a damaged one each say so", async (context) => {
  const { text, put } = await open(context);
  const load = (source, password = undefined) => text("load_document", { source, password });
  expect(await load("office/scan.pdf")).toMatch(/scan, which needs OCR. Use ocr_image/);
  expect(await load("locked/pages.pdf", "sesame")).toContain(ONE);
  expect(await load("locked/pages.pdf")).toMatch(/It is encrypted. Give load_document its password/);
  expect(await load("locked/pages.pdf", "barley")).toMatch(/that password is wrong/);
  for (const format of ["pdf", "docx", "odt", "rtf"]) {
    const bytes = realDocuments(context)[`office/report.${format}`];
    put({ half: bytes.subarray(0, bytes.length / 2) });
    expect(await load("half")).toMatch(/^half cannot be read. It is damaged \(.+\). Ask for another copy.$/);
  }
});

test("having read a document does not let text ruin it", async (context) => {
  const { call, read } = await open(context);
  for (const format of ["pdf", "docx", "odt", "rtf"]) {
    const file_path = `office/report.${format}`;
    const before = read(file_path, "hex");
    expect((await call("read_file", { file_path })).ok).toBe(true);
    await call("write_file", { file_path, content: "# Harbour report" });
    await call("edit_file", { file_path, old_string: "# Harbour", new_string: "# Port" });
    if (format !== "rtf") await call("write_file", { file_path, content: "more", append: true });
    expect(read(file_path, "hex")).toBe(before);
  }
});

test("an RTF file's source can be read and edited", async (context) => {
  const { text } = await open(context);
  const file_path = "pandoc/report.rtf";
  expect(await text("read_file", { file_path })).toMatch(/^\[The text of an RTF file.*\n1\| # Harbour report/);
  await text("read_file", { file_path, raw: true });
  await text("edit_file", { file_path, old_string: "Harbour", new_string: "Port" });
  expect(await text("read_file", { file_path, raw: true })).toMatch(/^1\| \{\\rtf1.*Port report\\par/s);
});

test("web_fetch and the scraper read a PDF, whatever type it is served as", async (context) => {
  const body = realDocuments(context)["office/report.pdf"];
  const { origin } = await site({ headers: { "content-type": "application/octet-stream" }, body });
  const { box, run } = await loadFiles(workflowFiles("w", { get: { scraper: { url: origin } } }), { config: OPEN });
  expect(await box.text("web_fetch", { url: origin })).toBe(PRINTED);
  expect((await run()).data.content).toBe(PRINTED);
  const small = await workspace({ config: `${OPEN}[web.fetch]\nmax_size_bytes = 1000` });
  expect(await small.text("web_fetch", { url: origin })).toMatch(/is over the 1 KB of \[web.fetch\] max_size_bytes/);
});

test("the loader kind gives a text for each page", async (context) => {
  const loader = { type: "pdf", source: "locked/pages.pdf", password: "sesame" };
  const { run } = await loadFiles({ ...realDocuments(context), ...workflowFiles("w", { load: { loader } }) });
  expect((await run()).data.documents).toEqual(
    ["One.", `The key is ${SECRET}.`, "", "Four."].map((content, index) => ({
      content,
      metadata: { page: index + 1, total_pages: 4 },
    })),
  );
});
