import { truncateSync } from "node:fs";
import { deflateSync } from "node:zlib";
import iconv from "iconv-lite";
import { expect, test } from "vitest";
import { bareCall } from "../../../test/support/call.js";
import { docx, paragraph, pdf, printed, zip } from "../../../test/support/handmade-documents.js";
import { workspace } from "../../../test/support/toolbox.js";
import { gather } from "./document.js";
import { extractDocument } from "./extract.js";

async function loader(options = {}) {
  const { text, put } = await workspace(options);
  return (bytes, args = {}) => {
    put({ f: bytes });
    return text("load", { source: "f", ...args });
  };
}

test("says what a file is not, or has not", async () => {
  const load = await loader();
  for (const bytes of [zip({ "a.txt": "a" }), "\0\0"])
    expect(await load(bytes)).toContain(
      "f is not a PDF, DOCX, XLSX, PPTX, OpenDocument, EPUB, RTF, notebook or text file.",
    );
  expect(await load(docx(""))).toBe("The document has no text.");
  expect(await load("text", { pages: "2" })).toContain("Only a PDF, slides and sheets have pages.");
  expect(await load('a\n"', { type: "CSV" })).toContain("As CSV");
});

test("a secret is masked in a table, where its bar is escaped", async () => {
  const load = await loader({ env: { SHOP_TOKEN: "17|dummy9f3c1b7e5d" } });
  expect(await load("key\n17|dummy9f3c1b7e5d", { type: "csv" })).toBe("| key |\n| --- |\n| [redacted:SHOP_TOKEN] |");
});

test("a secret that a page breaks over lines is masked", async () => {
  const load = await loader({ env: { SHOP_TOKEN: "dummy9f3c1b7e5d4a2c8b6f0" } });
  const lines = ["The key is dummy9f3", "c1b7e5d4", "a2c8b6f0 for now, and", "not for long"];
  expect(await load(printed(lines.map((text, n) => [72, 700 - 12 * n, text])))).toBe(
    "[Page 1 of 1]\nThe key is [redacted:SHOP_TOKEN] for now, and\nnot for long",
  );
});

test("so is one that it wraps within a cell", async () => {
  const load = await loader({ env: { SHOP_TOKEN: "dummy9f3c1b7e5d4a2c8b6f0" } });
  const line = (x1, y1, x2, y2) => `${x1} ${y1} m ${x2} ${y2} l S`;
  const rules = [
    ...[712, 695, 665].map((y) => line(68, y, 300, y)),
    ...[68, 150, 300].map((x) => line(x, 665, x, 712)),
  ];
  const texts = [
    [72, 700, "Name"],
    [154, 700, "Key"],
    [72, 677, "Shop"],
    [154, 683, "dummy9f3c1b7"],
    [154, 671, "e5d4a2c8b6f0"],
  ];
  expect(await load(printed([...rules, ...texts]))).toContain("| Shop | [redacted:SHOP_TOKEN] |");
});

test("so is one that it wraps within a column of aligned text, whose other columns keep their rows", async () => {
  const load = await loader({ env: { SHOP_TOKEN: "dummy9f3c1b7e5d4a2c8b6f0" } });
  const rows = [
    ["Name", "Key", "Owner"],
    ["Shop", "dummy9f3c1b7", "Sales"],
    ["Port", "e5d4a2c8b6f0 is old", "Ships"],
  ];
  const texts = rows.flatMap((row, y) => row.map((text, x) => [[72, 154, 300][x], 700 - 12 * y, text]));
  const across = [
    [72, 664, "A remark under two columns"],
    [300, 664, "None"],
  ];
  const text = await load(printed([...texts, ...across]));
  expect(text).toMatch(/```\nName .*\nShop +\[redacted:SHOP_TOKEN\] +Sales\nPort +is old +Ships\n/);
});

test.for([String.raw`{\rtf1 Rich}`, pdf("BT /F 10 Tf 10 80 Td (Rich) Tj ET")])(
  "a document that is text can be replaced once its source has been read, case %#",
  async (f) => {
    const { text, read } = await workspace({ files: { f } });
    const replace = () => text("write_file", { file_path: "f", content: "plain" });
    expect(await text("read_file", { file_path: "f" })).toMatch(/\| Rich$/);
    expect(await replace()).toMatch(/plain text would ruin.*raw=true/);
    await text("read_file", { file_path: "f", raw: true });
    await replace();
    expect(read("f")).toBe("plain");
  },
);

test("an archive that expands too far is refused, also when it states a small size", async () => {
  const load = await loader();
  const bomb = docx(" ".repeat(51_000_000));
  expect(await load(bomb)).toBe("f cannot be read. Its text expands past the limit of 50 MB. Ask for a part of it.");
  bomb.writeUInt32LE(100, 22);
  bomb.writeUInt32LE(100, bomb.lastIndexOf("PK\x01\x02") + 24);
  expect(await load(bomb)).toContain("It is damaged (too many bytes in the stream)");
});

test("a file past the limit is refused", async () => {
  const { text, path } = await workspace({ files: { f: "%PDF-1.7" } });
  truncateSync(path("f"), 2e9);
  expect(await text("read_file", { file_path: "f" })).toContain("f is 2 GB, over the 100 MB that a document may have.");
});

test("a long paragraph is shown whole, in parts that join up", async () => {
  const prose = "A sentence of some length. ".repeat(3000).trim();
  const { text } = await workspace({ files: { f: docx(paragraph(prose)) } });
  const first = await text("load_document", { source: "f" });
  const [, start, start_index] = /^(.*)\n\[.*start_index=(\d+)\.\]$/s.exec(first);
  const rest = await text("load_document", { source: "f", start_index });
  expect(prose.startsWith((start + rest.replace(/\n\[.*$/, "")).replaceAll("\n", " "))).toBe(true);
  expect(await text("read_file", { file_path: "f" })).not.toContain("clipped");
});

test("a rule that closes a file binds every way to its text, through a link too", async () => {
  const config = '[[rules]]\ntool = "read_file"\npattern = "**/closed.docx"\nverdict = "deny"';
  const { text, sh } = await workspace({ files: { "closed.docx": docx(paragraph("hush")) }, config });
  sh("ln -s closed.docx link");
  for (const tool of ["read_file", "load_document"]) {
    for (const path of ["closed.docx", "link"]) expect(await text(tool, { path })).toMatch(/^permission denied/);
  }
});

test("an extraction can be cancelled, and the next one works", async () => {
  const { host } = (await workspace()).runtime;
  const start = docx(paragraph("text"));
  const extract = (signal) => extractDocument({ path: "", size: start.length, start }, { name: "f" }, host, signal);
  const control = new AbortController();
  const cancelled = extract(control.signal);
  control.abort(new Error("cancelled"));
  await expect(cancelled).rejects.toThrow(/^cancelled$/);
  expect(await gather(await extract(bareCall().signal))).toEqual({ format: "docx", parts: [{ text: "text" }] });
});

test("a PDF whose stream expands too far is refused, however often it is compressed, and the next one is read", async () => {
  const load = await loader();
  const twice = deflateSync(deflateSync(Buffer.alloc(1_100_000_000, " "), { level: 1 }), { level: 1 });
  const bomb = pdf(twice).toString("latin1").replace("<</Length", "<</Filter[/FlateDecode/FlateDecode]/Length");
  expect(await load(Buffer.from(bomb, "latin1"))).toMatch(/^f cannot be read.* memory/);
  expect(await load(printed([[72, 700, "Hello"]]))).toBe("[Page 1 of 1]\nHello");
});

/** All the results of load_document, each from where the last said to go on. */
async function pagedThrough(text, args) {
  let whole = "";
  for (let start_index = 0; start_index !== undefined; ) {
    const [, page, next] = /^(.*?)(?:\n\[[^\n]*start_index=(\d+)\.\])?$/s.exec(
      await text("load_document", { ...args, start_index }),
    );
    whole += page;
    start_index = next && Number(next);
  }
  return whole;
}

test("a long PDF is read in batches that join up, and a page of it alone", async () => {
  const lines = (page) =>
    Array.from({ length: 40 }, (_, n) => `Line ${n} of page ${page} tells of the tide and the ships.`);
  const numbers = Array.from({ length: 70 }, (_, n) => n + 1);
  const f = printed(...numbers.map((page) => lines(page).map((line, n) => [72, 700 - 12 * n, line])));
  const pages = numbers.map((page) => `[Page ${page} of 70]\n${lines(page).join("\n")}`);
  const { text } = await workspace({ files: { f } });
  expect(await text("load_document", { source: "f", pages: "69" })).toBe(pages[68]);
  expect(await pagedThrough(text, { source: "f" })).toBe(pages.join("\n\n"));
  expect(await text("read_file", { file_path: "f", offset: 69 * 42 + 1, limit: 1 })).toMatch(
    /^2899\| \[Page 70 of 70\]/,
  );
  expect((await pagedThrough(text, { source: "f", chunkSize: 3000 })).match(/^\[Chunk.*/gm)).toEqual(
    numbers.map((n) => `[Chunk ${n}, page ${n}]`),
  );
});

test("a long CSV is read only as far as it is shown, and its encoding may show late", async () => {
  const rows = Array.from({ length: 12_000 }, (_, n) => [n, n < 11_999 ? "a line\r\nand one more" : "café"]);
  const csv = iconv.encode(`n,note\r\n${rows.map(([n, note]) => `${n},"${note}"\r\n`).join("")}`, "1252");
  const { text } = await workspace({ files: { "a.csv": csv, "b.csv": Buffer.concat([csv, Buffer.from('1,"2')]) } });
  const table = rows.map(([n, note]) => `| ${n} | ${note.replace("\r\n", " ")} |`).join("\n");
  const pages = await pagedThrough(text, { source: "a.csv" });
  expect(pages.replace(/\[Not valid UTF-8.*\n/g, "")).toBe(`| n | note |\n| --- | --- |\n${table}`);
  expect(await text("load_document", { source: "b.csv" })).toMatch(
    /\[More follows\. Continue with start_index=\d+\.\]$/,
  );
  expect(await text("load_document", { source: "b.csv", start_index: table.length })).toContain(
    "a quote is out of place in row 12002",
  );
});
