import { truncateSync } from "node:fs";
import { expect, test } from "vitest";
import { bareCall } from "../../../test/support/call.js";
import { docx, paragraph, pdf, zip } from "../../../test/support/handmade-documents.js";
import { workspace } from "../../../test/support/toolbox.js";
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
    expect(await load(bytes)).toContain("f is not a PDF, DOCX, ODT, EPUB, RTF or text file.");
  expect(await load(docx(""))).toBe("The document has no text.");
  expect(await load("text", { pages: "2" })).toContain("Only a PDF has pages.");
  expect(await load('a\n"', { type: "CSV" })).toContain("As CSV");
});

test("a secret is masked in a table, where its bar is escaped", async () => {
  const load = await loader({ env: { SHOP_TOKEN: "17|dummy9f3c1b7e5d" } });
  expect(await load("key\n17|dummy9f3c1b7e5d", { type: "csv" })).toBe("| key |\n| --- |\n| [redacted:SHOP_TOKEN] |");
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
  const job = { bytes: docx(paragraph("text")) };
  const control = new AbortController();
  const cancelled = extractDocument(job, "f", host, control.signal);
  control.abort(new Error("cancelled"));
  await expect(cancelled).rejects.toThrow(/^cancelled$/);
  expect(await extractDocument(job, "f", host, bareCall().signal)).toEqual({ format: "docx", pages: ["text"] });
});
