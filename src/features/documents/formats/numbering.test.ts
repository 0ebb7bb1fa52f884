import { expect, test } from "vitest";
import { zip } from "../../../../test/support/handmade-documents.js";
import { readDocument } from "../../../../test/support/read-document.js";
import { numeral } from "./numbering.js";

/** What stands before each `x`, without Markdown's own marks. */
const labelsIn = async (file) =>
  [...(await readDocument(file)).matchAll(/^[ #|]*(?:- (?!x))?(.*?) ?x/gm)].map(([, label]) => label).join(", ");

test.each([
  [28, "a", "ab"],
  [703, "A", "AAA"],
  [28, "aa", "bb"],
  [1994, "I", "MCMXCIV"],
  [7, "01", "07"],
  [10, "一", "十"],
  [25, "一", "二十五"],
  [0, "i", "0"],
  [3, "", ""],
])("%d in the style %j is %j", (count, style, shown) => {
  expect(numeral(count, style)).toBe(shown);
});

const level = (depth, text, format = "decimal", more = "") =>
  `<w:lvl w:ilvl="${depth}"><w:numFmt w:val="${format}"/><w:lvlText w:val="${text}"/>${more}</w:lvl>`;
const list = (id, definition, override) =>
  `<w:num w:numId="${id}"><w:abstractNumId w:val="${definition}"/>
    ${override ? `<w:lvlOverride w:ilvl="0">${override}</w:lvlOverride>` : ""}</w:num>`;
const NUMBERING = `
  <w:abstractNum w:abstractNumId="0"><w:styleLink w:val="Clauses"/>
    ${level(0, "%1.")}${level(1, "%1.%2", "decimal", '<w:pStyle w:val="Sub"/>')}${level(2, "%1.%2.%3")}</w:abstractNum>
  <w:abstractNum w:abstractNumId="1">${level(0, "Article %1", "upperRoman")}
    ${level(1, "%1.%2", "decimalZero", "<w:isLgl/>")}${level(2, "(%3)", "lowerLetter", '<w:lvlRestart w:val="1"/>')}</w:abstractNum>
  <w:abstractNum w:abstractNumId="2"><w:numStyleLink w:val="Clauses"/></w:abstractNum>
  ${list("plain", 0)}${list("legal", 1)}${list("linked", 2)}
  ${list("restart", 0, '<w:startOverride w:val="1"/>')}${list("restyled", 0, level(0, "%1)", "upperLetter"))}`;

test.each([
  ["plain plain restart plain plain", "1., 2., 1., 2., 3."],
  ["plain restart restart plain restart", "1., 1., 2., 3., 4."],
  ["plain plain restyled plain", "1., 2., C), 4."],
  ["plain plain:2 plain:1 plain plain:1", "1., 1.1.1, 1.2, 2., 2.1"],
  ["legal legal:1 legal:2 legal:1 legal:2 legal legal:2", "Article I, 1.01, (a), 1.02, (b), Article II, (a)"],
  ["linked linked:1", "1., 1.1"],
  ["plain Sub Sub", "1., 1.1, 1.2"],
])("DOCX items of the lists %s have the labels %s", async (items, labels) => {
  const place = ([id, depth = 0]) =>
    id === "Sub" ? '<w:pStyle w:val="Sub"/>' : `<w:numPr><w:ilvl w:val="${depth}"/><w:numId w:val="${id}"/></w:numPr>`;
  const item = (name) => `<w:p><w:pPr>${place(name.split(":"))}</w:pPr><w:t>x</w:t></w:p>`;
  const file = zip({
    "word/document.xml": items.split(" ").map(item).join(""),
    "word/numbering.xml": NUMBERING,
    "word/styles.xml": '<w:style w:styleId="Sub"><w:pPr><w:numPr><w:numId w:val="plain"/></w:numPr></w:pPr></w:style>',
  });
  expect(await labelsIn(file)).toBe(labels);
});

const ODT_LEVELS = `<t:l t:level="1" s:num-format="1" s:num-suffix="."/><t:l t:level="2" s:num-format="a" t:display-levels="2"/>`;
const ODT_STYLES = `<t:list-style s:name="n">${ODT_LEVELS}</t:list-style><t:outline-style>${ODT_LEVELS}</t:outline-style>
  <t:list-style s:name="r"><t:l t:level="1" s:num-format="I" l:num-list-format="Part %1%:"/></t:list-style>
  <s:style s:name="listed" s:list-style-name="n"/><s:style s:name="uncounted" s:list-style-name=""/>`;
const item = (inner = "", more = "") => `<t:list-item ${more}><t:p>x</t:p>${inner}</t:list-item>`;
const odtList = (items, more = 't:style-name="n"') => `<t:list ${more}>${items}</t:list>`;
const title = (depth, more = "") => `<t:h t:outline-level="${depth}" ${more}>x</t:h>`;

test.each([
  ["nested lists", odtList(item(odtList(item() + item(), "")) + item(odtList(item(), ""))), "1., 1.a, 1.b, 2., 2.a"],
  [
    "a list that goes on from an earlier one",
    odtList(item() + item(), 'xml:id="first" t:style-name="n"') +
      odtList(item()) +
      odtList(item(), 't:continue-list="first" t:style-name="n"'),
    "1., 2., 1., 3.",
  ],
  [
    "a list that goes on at its second depth",
    odtList(item(odtList(item(), ""))) +
      odtList(`<t:list-item>${odtList(item(), "")}</t:list-item>`, 't:continue-numbering="true" t:style-name="n"'),
    "1., 1.a, 1.b",
  ],
  [
    "items with their own start and style",
    odtList(item("", 't:start-value="4"') + item("", 't:style-override="r"')),
    "4., Part V:",
  ],
  [
    "a list that its paragraphs style",
    odtList('<t:list-item><t:p t:style-name="listed">x</t:p></t:list-item>', ""),
    "1.",
  ],
  ["headings", title(1) + title(2) + title(1, 't:style-name="uncounted"') + title(1), "1., 1.a, , 2."],
  ["a heading in a list", odtList(`<t:list-item>${title(1)}</t:list-item>`, 't:style-name="r"'), "Part I:"],
])("ODT numbers %s", async (_, body, labels) => {
  const mimetype = "application/vnd.oasis.opendocument.text";
  expect(await labelsIn(zip({ mimetype, "content.xml": `${ODT_STYLES}<o:body>${body}</o:body>` }))).toBe(labels);
});

const RTF_LISTS = String.raw`{\*\listtable{\list{\listlevel\levelnfc0\levelstartat3{\leveltext\'02\'00.;}{\levelnumbers\'01;}}
{\listlevel\levelnfc4\levelstartat1{\leveltext\'03\'00.\'01;}}\listid7}
{\list{\listlevel\levelnfc23{\leveltext\'02\'00.;}}\listid8}}{\*\listoverridetable{\listoverride\listid7\ls1}{\listoverride\listid8\ls3}
{\listoverride\listid7{\lfolevel\listoverridestartat\levelstartat9}\ls2}}`;

test.each([
  ["from the table of lists", String.raw`\ls1 x\par\ilvl1 x\par\ilvl0 x\par\ls2 x\par\pard x`, "3., 3.a, 4., 9., "],
  ["from the text, if it has them", String.raw`\ls1{\listtext\tab 3.\tab}x\par x\par{\listtext 4.\tab}x`, "3., , 4."],
  ["in cells", String.raw`\intbl\ls1 x\cell\row\intbl\ls1 x\cell\row`, "3., 4."],
  [
    "from older lists, which end with their paragraphs",
    String.raw`{\*\pn\pnlvlbody\pnlcrm\pnstart2{\pntxtb (}{\pntxta )}}x\par x\par\pard x\par{\*\pn\pnlvlbody\pndec{\pntxta .}}x\par`,
    "(ii), (iii), , 1.",
  ],
  ["that are bullets", String.raw`{\pntext\'b7\tab}{\*\pn\pnlvlblt{\pntxtb\'b7}}x\par x\par\pard\ls3 x`, "-, -, -"],
])("RTF items get labels %s", async (_, body, labels) => {
  expect(await labelsIn(`{\\rtf1${RTF_LISTS}${body}}`)).toBe(labels);
});

test.each([
  ["reversed", "3., 2., 1."],
  ["start=0", "0., 1., 2."],
  ["type=A start=26", "Z., AA., AB."],
  ['style="list-style-type: lower-roman"', "i., ii., iii."],
])("an HTML list with %s has the labels %s", async (attributes, labels) => {
  expect(await labelsIn(`<html><ol ${attributes}><li>x<li>x<li>x</ol>`)).toBe(labels);
});
