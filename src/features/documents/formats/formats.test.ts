import { deflateSync } from "node:zlib";
import iconv from "iconv-lite";
import { expect, test } from "vitest";
import { docx, paragraph, pdf, zip } from "../../../../test/support/handmade-documents.js";
import { readDocument } from "./index.js";
import { linesOf } from "./pdf/lines.js";

const TABLE = "| name | note |\n| --- | --- |\n| Zoë | a, b |\n| Al | c |";
const OLE = Buffer.from("d0cf11e0a1b11ae1", "hex");

const read = async (bytes, textType = "") => (await readDocument({ bytes: Buffer.from(bytes), textType })).pages.join();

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
  ["CSV that names its separator", "sep=|\r\nname|note\r\nZoë|a, b\r\nAl|c\r\n", TABLE],
  ["HTML in the encoding that it names", iconv.encode("<html><meta charset=windows-1251>да", "1251"), "да"],
  [
    "HTML with a cell that spans rows, in a table that lays out the page",
    "<html><table><tr><td><ul>loose<li>item</ul><td><table><tr><td rowspan=2>a<td>b<tr><td>c</table></table>",
    "- loose\n- item\n\n| a | b |\n| --- | --- |\n|  | c |",
  ],
  [
    "Word's symbols and check boxes",
    docx(`<w:p><w:sym w:font="Symbol" w:char="F06D"/><w:sym w:font="Symbol" w:char="F0B3"/><w:sym w:font="X" w:char="F041"/>
      <w:checkBox><w:default w:val="0"/><w:checked/></w:checkBox><w:checkBox><w:default w:val="0"/></w:checkBox></w:p>`),
    "μ≥\uFFFD☒☐",
  ],
  [
    "a Word table whose row starts late",
    docx(`<w:tbl><w:tr><w:tc>${paragraph("a")}</w:tc><w:tc>${paragraph("b")}</w:tc></w:tr>
      <w:tr><w:trPr><w:gridBefore w:val="1"/></w:trPr><w:tc>${paragraph("c")}</w:tc></w:tr></w:tbl>`),
    "| a | b |\n| --- | --- |\n|  | c |",
  ],
  [
    "Word's diagrams and comments",
    zip({
      "word/document.xml": '<w:p><dgm:relIds r:dm="r1"/></w:p><w:p><w:t>Hm</w:t><w:commentReference w:id="1"/></w:p>',
      "word/_rels/document.xml.rels": '<Relationship Id="r1" Type="x/diagramData" Target="d.xml"/>',
      "word/d.xml": paragraph("Box"),
      "word/comments.xml": `<w:comment w:id="1" w:author="Editor">${paragraph("Why?")}</w:comment>`,
    }),
    "Box\n\nHm[^1]\n\n[^1]: Comment by Editor: Why?",
  ],
  [
    "a comment in ODT",
    zip({
      mimetype: "application/vnd.oasis.opendocument.text",
      "content.xml":
        "<o:body><t:p>Hm<o:annotation><d:creator>Editor</d:creator><t:p>Why?</t:p></o:annotation></t:p></o:body>",
    }),
    "Hm[^1]\n\n[^1]: Comment by Editor: Why?",
  ],
  [
    "a PDF with a tight table of numbers, and a form",
    pdf("BT /F 10 Tf 10 80 Td (10) Tj 19 0 Td (20) Tj -19 -14 Td (30) Tj 19 0 Td (40) Tj ET", {
      Town: "Oslo",
      Left: "",
    }),
    "| 10 | 20 |\n| --- | --- |\n| 30 | 40 |\n\n[Field Town: Oslo]",
  ],
  [
    "a DOCX that declares entities",
    zip({ "word/document.xml": `<!DOCTYPE d [<!ENTITY a "b">]>${paragraph("&a;")}` }),
    "&a;",
  ],
])("reads %s", async (_, bytes, text) => {
  expect(await read(bytes)).toBe(text);
});

test.each([
  [Buffer.concat([OLE, Buffer.from("EncryptedPackage", "utf16le")]), "It is encrypted."],
  [Buffer.concat([OLE, Buffer.from("WordDocument", "utf16le")]), "It is in Word's old format."],
  [
    zip({ mimetype: "application/vnd.oasis.opendocument.text", "META-INF/manifest.xml": "<m:encryption-data/>" }),
    "It is encrypted.",
  ],
  ['a,b\n1,"2', "a quote is out of place in row 2.", "csv"],
])("says what is wrong, case %#", async (bytes, message, type = undefined) => {
  await expect(read(bytes, type)).rejects.toThrow(message);
});

test("a PDF whose stream expands too far is refused, however often it is compressed", async () => {
  const once = deflateSync(Buffer.alloc(51_000_000, " "), { level: 1 });
  for (const stream of [once, deflateSync(once)]) await expect(read(pdf(stream))).rejects.toThrow("limit of 50 MB");
});

test("Arabic that is drawn shape by shape from the left is read from the right", () => {
  const items = [..."\uFE8E\uFE92\uFEA3\uFEAE\uFEE3"].map((str, n) => ({
    str,
    width: 5,
    transform: [10, 0, 0, 10, n * 5, 0],
  }));
  expect(linesOf({ items, styles: {} }).map(({ text }) => text)).toEqual(["مرحبا"]);
});
