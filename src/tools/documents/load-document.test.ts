import { truncateSync } from "node:fs";
import { zipSync } from "fflate";
import iconv from "iconv-lite";
import { expect, test } from "vitest";
import { bareCall } from "../../../test/support/call.js";
import { workspace } from "../../../test/support/toolbox.js";
import { extractDocument } from "../../services/documents/extract.js";

const TABLE = "| name | note |\n| --- | --- |\n| Zoë | a, b |\n| Al | c |";
const OLE = Buffer.from("d0cf11e0a1b11ae1", "hex");

const zip = (parts) =>
  Buffer.from(
    zipSync(Object.fromEntries(Object.entries(parts).map(([name, text]) => [name, Buffer.from(text)])), { level: 1 }),
  );
const docx = (body) => zip({ "word/document.xml": `<w:document><w:body>${body}</w:body></w:document>` });
const paragraph = (text) => `<w:p><w:r><w:t>${text}</w:t></w:r></w:p>`;
const load = async (bytes, args = {}) =>
  (await workspace({ files: { f: bytes } })).text("load", { source: "f", ...args });

test.each([
  ["CSV with a mark, CRLF and empty lines", '\uFEFFname,note\r\n\r\nZoë,"a, b"\r\nAl,c\r\n', TABLE],
  ["CSV with semicolons in Windows-1252", iconv.encode("name;note\nZoë;a, b\nAl;c", "1252"), TABLE],
  ["TSV in UTF-16", iconv.encode("name\tnote\nZoë\ta, b\nAl\tc", "utf16le", { addBOM: true }), TABLE],
  ["code that is no CSV", "go();\nstop();\ngo();", "go();\nstop();\ngo();"],
  [
    "loose HTML",
    "<HTML><title>t</title><script>x()</script><H2>A &amp; B</H2>one<br>two<ol start=3><li>a<li>b</ol>",
    "## A & B\n\none\ntwo\n\n3. a\n4. b",
  ],
  [
    "RTF in code pages",
    String.raw`{\rtf1\ansicpg1251{\fonttbl{\f1\fcharset128 M;}}\'e4\'e0 {\f1\'8c\'ea} \u-10179?\u-8704?\{{\pict\bin1 }}}`,
    "да 語 😀{",
  ],
  ["a DOCX with no text", docx(""), "The document has no text."],
  [
    "a DOCX that declares entities",
    zip({ "word/document.xml": `<!DOCTYPE d [<!ENTITY a "b">]>${paragraph("&a;")}` }),
    "&a;",
  ],
])("reads %s", async (_, bytes, text) => {
  expect(await load(bytes)).toBe(text);
});

test.each([
  [zip({ "a.txt": "a" }), {}, "f is not a PDF, DOCX, ODT, EPUB, RTF or text file."],
  ["\0\0", {}, "f is not a PDF"],
  [Buffer.concat([OLE, Buffer.from("EncryptedPackage", "utf16le")]), {}, "It is encrypted."],
  [Buffer.concat([OLE, Buffer.from("WordDocument", "utf16le")]), {}, "It is in Word's old format."],
  [
    zip({ mimetype: "application/vnd.oasis.opendocument.text", "META-INF/manifest.xml": "<m:encryption-data/>" }),
    {},
    "It is encrypted.",
  ],
  ['a,b\n1,"2', { type: "CSV" }, "a quote is out of place in row 2."],
  ["text", { pages: "2" }, "Only a PDF has pages."],
])("says what is wrong, case %#", async (bytes, args, message) => {
  expect(await load(bytes, args)).toContain(message);
});

test("an archive that expands too far is refused, also when it states a small size", async () => {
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
