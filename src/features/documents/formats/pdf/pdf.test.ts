import { expect, test } from "vitest";
import { pdf, printed } from "../../../../../test/support/handmade-documents.js";
import { readDocument } from "../../../../../test/support/read-document.js";
import { runsOf } from "./runs.js";

const read = async (bytes) => (await readDocument(bytes)).replace("[Page 1 of 1]\n", "");
const line = (x1, y1, x2, y2) => `${x1} ${y1} m ${x2} ${y2} l S`;
/** Cells row by row, in columns that start at `xs`. */
const cells = (xs, rows) =>
  rows.flatMap((row, n) => row.flatMap((text, column) => (text ? [[xs[column], 700 - 14 * n, text]] : [])));
const grid = ([head, ...rows]) =>
  [head, head.map(() => "---"), ...rows].map((row) => `| ${row.join(" | ")} |`).join("\n");

const PAY = [
  ["Name", "Post", "Pay"],
  ["Adams", "Clerk", "310.50"],
  ["Brown", "Pilot", "125.00"],
  ["Clark", "Guard", "987.25"],
];
const PAYROLL = cells([72, 200, 330], PAY);
const PROSE = [
  "the quay was built again in the spring",
  "after a storm had taken the old timber",
  "and the town paid for all of the work",
];
const column = (x, count) => Array.from({ length: count }, (_, n) => [x, 700 - 12 * n, `${PROSE[n % 3]} ${x}`]);
const textOf = (items) => items.map((item) => item[2]).join("\n");

test.each([
  ["a table that is drawn column by column", PAYROLL.toSorted(([a], [b]) => a - b), grid(PAY)],
  ["a table that is drawn backward", PAYROLL.toReversed(), grid(PAY)],
  ["text that is drawn twice", [...PAYROLL, ...PAYROLL.map(([x, y, text]) => [x + 0.3, y, text])], grid(PAY)],
  [
    "a table on a turned page",
    PAYROLL.map(([x, y, text]) => `BT /F 10 Tf 0 1 -1 0 ${800 - y} ${x} Tm (${text}) Tj ET`),
    grid(PAY),
  ],
  [
    "numbers to the right of their heading",
    [...cells([72, 200], [["Item", "Sold"]]), [72, 686, "Nuts"], [228, 686, "5"], [72, 672, "Pins"], [228, 672, "9"]],
    grid([
      ["Item", "Sold"],
      ["Nuts", "5"],
      ["Pins", "9"],
    ]),
  ],
  [
    "a table in doubt, as aligned text",
    [[72, 714, "Who"], [200, 714, "Post and pay in the year of the storm"], ...PAYROLL.slice(3, 9)],
    `\`\`\`\nWho             Post and pay in the year of the storm\nAdams           Clerk           310.50\nBrown           Pilot           125.00\n\`\`\``,
  ],
  [
    "a ruled table with a centred cell",
    [
      ...[712, 695, 665].map((y) => line(68, y, 300, y)),
      ...[68, 150, 300].map((x) => line(x, 665, x, 712)),
      ...[
        [72, 700, "Term"],
        [154, 700, "Meaning"],
        [72, 677, "Quay"],
        [154, 683, "A wall at which"],
        [154, 671, "ships tie up"],
      ],
    ],
    grid([
      ["Term", "Meaning"],
      ["Quay", "A wall at which ships tie up"],
    ]),
  ],
  [
    "a table whose rules part only its head, without joining its rows",
    [
      ...[712, 696, 650].map((y) => line(68, y, 400, y)),
      ...[68, 196, 326, 400].map((x) => line(x, 650, x, 712)),
      ...PAYROLL,
    ],
    "```\nName            Post            Pay\nAdams           Clerk           310.50\nBrown           Pilot           125.00\nClark           Guard           987.25\n```",
  ],
  [
    "columns, of which the right is drawn first",
    [...column(320, 4), ...column(72, 4)],
    `${textOf(column(72, 4))}\n\n${textOf(column(320, 4))}`,
  ],
  [
    "columns that are drawn line by line",
    [...column(72, 8), ...column(320, 8)].sort((a, b) => b[1] - a[1]),
    `${textOf(column(72, 8))}\n\n${textOf(column(320, 8))}`,
  ],
  [
    "struck text, but not underlined text",
    [[72, 700, "The fee is 90 euros 50 euros"], line(117, 703, 156, 703), line(158, 698.5, 197, 698.5)],
    "The fee is ~~90 euros~~ 50 euros",
  ],
  ["text on a band that is one thick stroke", ["14 w 72 703 m 104 703 l S", [72, 700, "Figure"]], "Figure"],
  [
    "boxes that are drawn",
    ["72 699 9 9 re S", "74 703 m 76 701 l 79 706 l S", [86, 700, "Paid"], "72 685 9 9 re S", [86, 686, "Sent"]],
    "- ☒ Paid\n- ☐ Sent",
  ],
  [
    "a drop cap",
    [
      [72, 688, "O", 30],
      [96, 700, "nce there was"],
      [96, 688, "a quay"],
    ],
    "Once there was\na quay",
  ],
  [
    "raised and lowered letters, but not the ending of an ordinal",
    [
      "BT /F 10 Tf 72 700 Td (x) Tj /F 7 Tf -2 Ts (i+1) Tj /F 10 Tf 0 Ts ( is e) Tj /F 7 Tf 4 Ts (n) Tj /F 10 Tf 0 Ts ( on the 1) Tj /F 7 Tf 4 Ts (st) Tj ET",
    ],
    "x_(i+1) is e^n on the 1st",
  ],
  [
    "a mirrored page",
    PROSE.map((text, n) => `BT /F 10 Tf 1 0 0 -1 72 ${100 + 12 * n} Tm (${text}) Tj ET`),
    PROSE.join("\n"),
  ],
  ["a number whose point is drawn last", ["BT /F 10 Tf 72 700 Td [(54) -278 (5) 834 (.)] TJ ET"], "54.5"],
])("reads %s", async (_, items, text) => {
  expect(await read(printed(items))).toBe(text);
});

test("reads a tight table of numbers, and a form", async () => {
  const bytes = pdf("BT /F 10 Tf 10 80 Td (10) Tj 19 0 Td (20) Tj -19 -14 Td (30) Tj 19 0 Td (40) Tj ET", {
    Town: "Oslo",
    Left: "",
  });
  expect(await read(bytes)).toBe("| 10 | 20 |\n| --- | --- |\n| 30 | 40 |\n\n[Field Town: Oslo]");
});

test("other output may come before a PDF, but a text that quotes its first line is none", async () => {
  const file = printed([[72, 700, "Hello"]]).toString("latin1");
  expect(await read(Buffer.from(`Printing\n${file.replace("\n", "\n%\xe2\xe3\xcf\xd3\n")}`, "latin1"))).toBe("Hello");
  expect(await read("It starts with\n%PDF-1.4\nand goes on.")).toBe("It starts with\n%PDF-1.4\nand goes on.");
});

test("Arabic that is drawn from the left is read from the right, and its numbers from the left", () => {
  const font = { name: "" };
  const glyphs = [..."12ابحرم"].map((text, n) => ({
    text,
    left: n * 5,
    right: n * 5 + 5,
    y: 0,
    size: 10,
    font,
    order: n,
  }));
  expect(runsOf(glyphs, []).map(({ text }) => text)).toEqual(["مرحبا12"]);
});

test("an Arabic vowel follows the letter that it stands over", () => {
  const glyph = (text, left, right, order) => ({ text, left, right, order, y: 0, size: 10, font: { name: "" } });
  const glyphs = [glyph("ً", 6, 9, 0), glyph("ي", 10, 15, 1), glyph("ض", 5, 10, 2), glyph("ا", 0, 5, 3)];
  expect(runsOf(glyphs, []).map(({ text }) => text)).toEqual(["يضًا"]);
});

test.each(["لا", "ال"])("the ligature lam-alef is read as such when it is given as %s", (pair) => {
  const glyph = (text, left, order) => ({ text, left, right: left + 5, order, y: 0, size: 10, font: { name: "" } });
  const glyphs = [glyph("و", 5, 0), glyph(pair[0], 0, 1), glyph(pair[1], 0, 2)];
  expect(runsOf(glyphs, []).map(({ text }) => text)).toEqual(["ولا"]);
});

test("a slanted f keeps the space that it leans over", async () => {
  const page = pdf("BT /F 10 Tf -0.6 Tw 5 80 Td (towns of note) Tj ET").toString("latin1");
  expect(await read(Buffer.from(page.replace("Helvetica", "Times-Italic"), "latin1"))).toBe("towns of note");
});

test("characters past U+FFFF stay whole where one stands over another", async () => {
  const map = "2 beginbfchar <41> <D835DC65> <42> <D835DC66> endbfchar";
  const page = pdf("BT /F 10 Tf 5 80 Td (x) Tj /F 6 Tf 5 -1 Td (AAA) Tj 0 4 Td (B) Tj ET")
    .toString("latin1")
    .replace("/Helvetica", "/Helvetica/ToUnicode 9 0 R")
    .replace("trailer", `9 0 obj<</Length ${map.length}>>stream\n${map}\nendstream\nendobj\ntrailer`);
  expect([...(await read(Buffer.from(page, "latin1")))].sort().join("").trim()).toBe("_x𝑥𝑥𝑥𝑦");
});

test("a plot's Greek letters are read from TeX's font, which names no characters", async () => {
  const font = `/Type3/BaseFont/ABCDEF+Cmmi10/FontBBox[0 0 9 9]/FontMatrix[.1 0 0 .1 0 0]/FirstChar 174/LastChar 175
    /Widths[6 6]/Encoding<</Differences[174/alpha/beta]>>/CharProcs<</alpha 9 0 R/beta 9 0 R>>`;
  const page = pdf("BT /F 10 Tf 5 80 Td <AEAF> Tj ET")
    .toString("latin1")
    .replace("/Type1/BaseFont/Helvetica", font)
    .replace("trailer", "9 0 obj<</Length 29>>stream\n6 0 0 0 6 6 d1 0 0 6 6 re f  \nendstream\nendobj\ntrailer");
  expect(await read(Buffer.from(page, "latin1"))).toBe("αβ");
});

test("an accent joins the letter under it, whichever is drawn first", async () => {
  expect(await read(pdf("BT /F 10 Tf 5 80 Td [(cre) 445 (\\302) -112 (e caf) -112 (\\302) 445 (e)] TJ ET"))).toBe(
    "crée café",
  );
});

test("a form's list shows the label of its choice, and not its code", async () => {
  const page = pdf("", { Town: "2" }).toString("latin1").replace("/FT/Tx", "/FT/Ch/Opt[[(1)(Oslo)][(2)(Bergen)]]");
  expect(await read(Buffer.from(page, "latin1"))).toBe("[Field Town: Bergen]");
});

/** A page whose font has codes of two bytes, and no map to Unicode. */
function inCodes(stream) {
  const font = `/Type0/BaseFont/X/Encoding/Identity-H/DescendantFonts[<</Type/Font/Subtype/CIDFontType2/BaseFont/X
    /CIDSystemInfo<</Registry(Adobe)/Ordering(Identity)/Supplement 0>>>>]`;
  return Buffer.from(pdf(stream).toString("latin1").replace("/Type1/BaseFont/Helvetica", font), "latin1");
}
const codes = (text, shift = 0) =>
  `<${[...text].map((sign) => (sign.charCodeAt(0) + shift).toString(16).padStart(4, "0")).join("")}>`;

test.each([
  ["places in the font, is said to be in doubt", -29, /^\[A font on this page does not name its letters.*ocr_image/],
  ["Unicode, is read", 0, /^Terms of the lease$/],
])("text whose codes are %s", async (_, shift, expected) => {
  const stream = `BT /F 4 Tf 5 80 Td ${codes("Terms of the lease", shift)} Tj ET`;
  expect(await read(inCodes(stream))).toMatch(expected);
});

test("a bracket that takes half a place stays in its line of vertical writing", async () => {
  const places = [90, 80, 70, 65, 60.5, 56, 46];
  const stream = [..."含む。）、第五"]
    .map((sign, n) => `BT /F 10 Tf 50 ${places[n]} Td ${codes(sign)} Tj ET`)
    .join("\n");
  expect(await read(inCodes(stream))).toBe("含む。）、第五");
});

test.each([
  ["a ticked box", "/V/Yes/AS/Yes", "☒"],
  ["an open box", "/V/Off/AS/Off", "☐"],
  ["a box that was never touched", "", "☐"],
  ["a box that has only a value", "/V/Yes", "☒"],
  ["the chosen button of a group", "/Ff 32768/V/Card/AS/Card", "☒"],
  ["another button of that group", "/Ff 32768/V/Card/AS/Off", "☐"],
])("a form shows %s", async (_, state, box) => {
  const page = pdf("", { Paid: "" }).toString("latin1").replace("/FT/Tx/T(Paid)/V()", `/FT/Btn/T(Paid)${state}`);
  expect(await read(Buffer.from(page, "latin1"))).toBe(box);
});

test("a form's long answer is whole", async () => {
  const long = `${"word ".repeat(13_000)}end`;
  const page = pdf("", { Story: "" })
    .toString("latin1")
    .replace("/V()", "/V 9 0 R")
    .replace("trailer", `9 0 obj<</Length ${long.length}>>stream\n${long}\nendstream\nendobj\ntrailer`);
  expect(await read(Buffer.from(page, "latin1"))).toBe(`[Field Story: ${long}]`);
});

test("a tagged page's icon shows its label", async () => {
  const icon = "/Figure<</MCID 0>>BDC q 10 0 0 10 50 78 cm BI /W 1 /H 1 /CS /G /BPC 8 ID x EI Q EMC";
  const tags = `7 0 obj<</Type/StructTreeRoot/K[8 0 R]/ParentTree<</Nums[0[8 0 R]]>>>>\nendobj
    8 0 obj<</Type/StructElem/S/Figure/P 7 0 R/Pg 3 0 R/K 0/Alt(Approved)>>\nendobj\n`;
  const page = pdf(`BT /F 10 Tf 5 80 Td (Backup) Tj ET ${icon}`)
    .toString("latin1")
    .replace("/Catalog", "/Catalog/MarkInfo<</Marked true>>/StructTreeRoot 7 0 R")
    .replace("/Contents", "/StructParents 0/Contents")
    .replace("trailer", `${tags}trailer`);
  expect(await read(Buffer.from(page, "latin1"))).toBe("Backup ![Approved]");
});
