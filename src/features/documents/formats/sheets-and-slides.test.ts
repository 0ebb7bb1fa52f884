import { expect, test } from "vitest";
import { related, row, xlsx, zip } from "../../../../test/support/handmade-documents.js";
import { readDocument as read } from "../../../../test/support/read-document.js";

const STYLES = `<numFmts><numFmt numFmtId="164" formatCode="#,##0.00\\ &quot;€&quot;"/><numFmt numFmtId="165" formatCode="d mmm yyyy"/></numFmts>
  <fonts><font/><font><strike/></font></fonts>
  <cellXfs><xf/>${[14, 10, 164, 165, 46].map((id) => `<xf numFmtId="${id}"/>`).join("")}<xf fontId="1"/></cellXfs>`;
const PARTS = {
  "xl/styles.xml": STYLES,
  "xl/sharedStrings.xml":
    "<si><t>a_x000A_b</t><rPh><t>reading</t></rPh></si><si><r><rPr><strike/></rPr><t>90</t></r><r><t> 50</t></r></si>",
};
const ods = (body, styles = "") =>
  zip({ mimetype: "application/vnd.oasis.opendocument.spreadsheet", "content.xml": styles + body });
const odsCell = (text, more = "") => `<t:table-cell ${more}><x:p>${text}</x:p></t:table-cell>`;
const odsRow = (cells, more = "") => `<t:table-row ${more}>${cells}</t:table-row>`;

test.each([
  ['s="1"><v>45352</v>', "2024-03-01"],
  ['s="2"><v>0.125</v>', "12.50%"],
  ['s="3"><v>1234.5</v>', "1,234.50 €"],
  ['s="4"><v>45352</v>', "1 Mar 2024"],
  ['s="5"><v>1.5</v>', "36:00:00"],
  ['s="6"><v>90</v>', "~~90~~"],
  ["><v>0.30000000000000004</v>", "0.3"],
  ['t="s"><v>0</v>', "a b"],
  ['t="s"><v>1</v>', "~~90~~ 50"],
  ['t="b"><v>1</v>', "TRUE"],
  ['t="e"><f>1/0</f><v>#DIV/0!</v>', "#DIV/0!"],
  ["><f>SUM(A2:A3)</f><v>7</v>", "7"],
  ["><f>SUM(A2:A3)</f><v/>", "=SUM(A2:A3)"],
])("the cell <c %s shows as %s", async (cell, text) => {
  expect(await read(xlsx({ A: `<row><c ${cell}</c></row>` }, PARTS))).toBe(`[Sheet 1 of 1: A]\n| ${text} |\n| --- |`);
});

test.each([
  ["[$-411]ggge年m月d日;@", "令和6年3月1日"],
  ["[$-411]gee.mm.dd", "R06.03.01"],
  ["[$-404]e/m/d", "113/3/1"],
  ["[$-107041E]d/m/yyyy", "1/3/2567"],
])("the year in %s is that of its calendar", async (pattern, text) => {
  const styles = `<numFmts><numFmt numFmtId="164" formatCode="${pattern}"/></numFmts><cellXfs><xf numFmtId="164"/></cellXfs>`;
  expect(await read(xlsx({ A: row(45352) }, { "xl/styles.xml": styles }))).toContain(`| ${text} |`);
});

test("dates may count from 1904, and a sheet may be hidden", async () => {
  const book = '<workbookPr date1904="1"/><sheet name="A" state="hidden" r:id="r1"/>';
  const bytes = xlsx({ A: '<row><c s="1"><v>0</v></c></row>' }, { ...PARTS, "xl/workbook.xml": book });
  expect(await read(bytes)).toBe("[Sheet 1 of 1: A (hidden)]\n| 1904-01-01 |\n| --- |");
});

const STOCK = `[Sheet 2 of 2: Stock]
Counted in May

| Store | Item | Count (hidden column) |
| --- | --- | --- |
| North | Bolts | 3[^1] |
| ↑ | Nuts | 3 |
| (hidden row) None left | ← | 0 |

[^1]: Comment`;

test("an XLSX sheet keeps its title, merged cells, comments and what is hidden", async () => {
  const Stock = `<cols><col min="3" max="3" hidden="1"/></cols>${row("Counted in May")}<row/>${row("Store", "Item", "Count")}
    ${row("North", "Bolts", 3).replace("<c><v>", '<c r="C4"><v>')}${row("", "Nuts", 3)}${row("None left", "", 0).replace("<row", '<row hidden="1"')}
    <mergeCell ref="A1:C1"/><mergeCell ref="A4:A5"/><mergeCell ref="A6:B6"/>`;
  const parts = {
    "xl/_rels/1.xml.rels": related(["comments", "c.xml"]),
    "xl/c.xml": '<comment ref="C4"><text><t>Sure?</t></text></comment>',
  };
  expect(await read(xlsx({ Empty: "", Stock }, parts))).toBe(`[Sheet 1 of 2: Empty]\n[No text.]\n\n${STOCK}: Sure?`);
});

test("so does an ODS sheet, whose empty cells repeat to its edge", async () => {
  const covered = "<t:covered-table-cell/>";
  const rest = '<t:table-cell t:number-columns-repeated="16000"/>';
  const rows = [
    odsRow(odsCell("Counted in May") + rest),
    odsRow(["Store", "Item", "Count"].map((text) => odsCell(text)).join("")),
    odsRow(
      `${odsCell("North", 't:number-rows-spanned="2"')}${odsCell("Bolts")}<t:table-cell><o:annotation><d:creator>Editor</d:creator><x:p>Sure?</x:p></o:annotation><x:p>3</x:p></t:table-cell>`,
    ),
    odsRow(`${covered}${odsCell("Nuts")}<t:table-cell o:value="3"/>`),
    odsRow(odsCell("None left", 't:number-columns-spanned="2"') + covered + odsCell("0"), 't:visibility="filter"'),
    odsRow(rest, 't:number-rows-repeated="1048000"'),
  ];
  const columns = '<t:table-column t:number-columns-repeated="2"/><t:table-column t:visibility="collapse"/>';
  const first = odsRow(odsCell("90", 't:style-name="s" t:number-columns-repeated="2"'), 't:number-rows-repeated="2"');
  const bytes = ods(
    `<t:table t:name="Old">${first}</t:table><t:table t:name="Stock">${columns}${rows.join("")}</t:table>`,
    '<s:style s:name="s"><s:text-properties s:text-line-through-style="solid"/></s:style>',
  );
  expect(await read(bytes, "", "2")).toBe(`${STOCK} by Editor: Sure?`);
  expect(await read(bytes, "", "1")).toBe(
    "[Sheet 1 of 2: Old]\n| ~~90~~ | ~~90~~ |\n| --- | --- |\n| ~~90~~ | ~~90~~ |",
  );
});

test("a long sheet comes in batches that join to one table", async () => {
  const numbers = Array.from({ length: 40_000 }, (_, n) => n);
  const text = await read(
    xlsx({ A: row("n", "text") + numbers.map((n) => row(n, "of some length")).join(""), B: row("end") }),
  );
  const rows = numbers.map((n) => `| ${n} | of some length |`).join("\n");
  expect(text).toBe(`[Sheet 1 of 2: A]\n| n | text |\n| --- | --- |\n${rows}\n\n[Sheet 2 of 2: B]\n| end |\n| --- |`);
});

test("slides come in the order of the show, with their title first and their own notes", async () => {
  const p = (text, own = "", style = "") => `<a:p>${own}<a:r><a:rPr ${style}/><a:t>${text}</a:t></a:r></a:p>`;
  const shape = (place, body) => `<p:sp><p:ph ${place}/><p:txBody>${body}</p:txBody></p:sp>`;
  const points = (...values) => values.map((value, n) => `<c:pt idx="${n}"><c:v>${value}</c:v></c:pt>`).join("");
  const step = '<a:pPr lvl="1"><a:buAutoNum type="alphaLcParenR"/></a:pPr>';
  const bytes = zip({
    "ppt/presentation.xml": '<p:sldIdLst><p:sldId r:id="r2" id="256"/><p:sldId id="257" r:id="r1"/></p:sldIdLst>',
    "ppt/_rels/presentation.xml.rels": related(["slide", "1.xml"], ["slide", "2.xml"]),
    "ppt/2.xml": `<p:spTree>${shape('idx="1"', p("Old", "", 'strike="sngStrike"') + p("Moor", step) + p("Unload", step))}
      ${shape('type="title"', p("Plan"))}${shape('type="sldNum"', p("1"))}<p:pic><p:cNvPr descr="A quay"/></p:pic></p:spTree>`,
    "ppt/1.xml": `<p:sld show="0"><p:spTree><a:tbl><a:tr><a:tc>${p("Both")}</a:tc><a:tc hMerge="1"/></a:tr></a:tbl><c:chart r:id="r2"/></p:spTree></p:sld>`,
    "ppt/_rels/1.xml.rels": related(["notesSlide", "n.xml"], ["chart", "/ppt/c.xml"]),
    "ppt/n.xml": shape('type="body"', p("Speak slowly")) + shape('type="sldNum"', p("2")),
    "ppt/c.xml": `<c:chart><c:title>${p("Ships")}</c:title><c:ser><c:tx>${points("Oslo")}</c:tx><c:cat>${points("May", "June")}</c:cat><c:val>${points(3, 5)}</c:val></c:ser></c:chart>`,
  });
  expect((await read(bytes)).split("\n\n")).toEqual([
    ...["[Slide 1 of 2]\n# Plan", "- ~~Old~~\n    - a) Moor\n    - b) Unload", "![A quay]"],
    ...["[Slide 2 of 2]\n[Hidden in the show.]", "| Both | ← |\n| --- | --- |"],
    ...["[Chart: Ships]", "|  | Oslo |\n| --- | --- |\n| May | 3 |\n| June | 5 |", "[Speaker notes]\nSpeak slowly"],
  ]);
  await expect(read(bytes, "", "3")).rejects.toThrow("The file has only 2 slides.");
});

test("ODP has slides and notes too", async () => {
  const frame = (kind, text) => `<d:frame p:class="${kind}"><d:text-box><t:p>${text}</t:p></d:text-box></d:frame>`;
  const page = `<d:page>${frame("title", "Plan")}${frame("subtitle", "May")}<p:notes>${frame("notes", "Speak slowly")}</p:notes></d:page>`;
  const bytes = zip({
    mimetype: "application/vnd.oasis.opendocument.presentation",
    "content.xml": `<o:body>${page}</o:body>`,
  });
  expect(await read(bytes)).toBe("[Slide 1 of 1]\n# Plan\n\nMay\n\n[Speaker notes]\nSpeak slowly");
});

test("a sheet that has only a drawing is not said to have no text", async () => {
  const book = xlsx(
    { Plan: "" },
    {
      "xl/_rels/0.xml.rels": related(["drawing", "drawing.xml"]),
      "xl/drawing.xml": "<xdr:absoluteAnchor><xdr:sp><a:p><a:t>Ask first</a:t></a:p></xdr:sp></xdr:absoluteAnchor>",
    },
  );
  expect(await read(book)).toBe("[Sheet 1 of 1: Plan]\nAsk first");
});

const TASKS = ["Task", "Pay", "Send"]
  .map((text, n) => row(text, n ? "" : "State").replace("<row>", `<row r="${n + 1}">`))
  .join("");
const tasksWith = (first, second) =>
  `[Sheet 1 of 1: Plan]\n| Task | State |\n| --- | --- |\n| Pay | ${first} |\n| Send | ${second} |`;

test.each([
  ["Excel", "<x:Checked>1</x:Checked>"],
  ["LibreOffice", ""],
])("check boxes from %s stand in their cells, and the sheet's links stay", async (_, state) => {
  const box = (label, anchor, more = "") =>
    `<v:shape><v:textbox><div>${label}</div></v:textbox><x:ClientData ObjectType="Checkbox"><x:Anchor>${anchor}</x:Anchor>${more}</x:ClientData></v:shape>`;
  const control = (n) => `<control shapeId="${n}" r:id="r${n}"><from><xdr:row>1</xdr:row></from></control>`;
  const after = `<hyperlink ref="A1" r:id="r5"/><legacyDrawing r:id="r4"/>${control(1)}${control(2)}`;
  const book = xlsx(
    { Plan: `<sheetData>${TASKS.replace("<c>", '<c r="A1">')}</sheetData>${after}` },
    {
      "xl/_rels/0.xml.rels": related(
        ...[
          ["ctrlProp", "on.xml"],
          ["ctrlProp", "off.xml"],
          ["drawing", "drawing.xml"],
          ["vmlDrawing", "boxes.vml"],
        ],
        ["hyperlink", "https://example.com/"],
      ),
      "xl/on.xml": '<formControlPr objectType="CheckBox" checked="Checked"/>',
      "xl/off.xml": '<formControlPr objectType="CheckBox"/>',
      "xl/drawing.xml":
        '<xdr:twoCellAnchor><xdr:sp><xdr:cNvPr id="1"/><a:p><a:t>Paid</a:t></a:p></xdr:sp></xdr:twoCellAnchor>',
      "xl/boxes.vml": box("Paid", "1, 0, 0, 18, 2, 0, 2, 2", state) + box("Sent", "1, 0, 2, 1, 2, 0, 3, 3"),
    },
  );
  expect(await read(book)).toBe(tasksWith("☒ Paid", "☐ Sent").replace("Task", "[Task](https://example.com/)"));
});

test("an icon over a cell, and a picture in one, show their labels there", async () => {
  const icon = `<xdr:from><xdr:col>1</xdr:col><xdr:row>1</xdr:row></xdr:from><xdr:pic><xdr:cNvPr descr="Approved"/></xdr:pic>`;
  const book = xlsx(
    { Plan: TASKS.replace(/<\/row>$/, '<c r="B3" t="e" vm="1"><v>#VALUE!</v></c></row>') },
    {
      "xl/_rels/workbook.xml.rels": related(
        ...[
          ["worksheet", "0.xml"],
          ["sheetMetadata", "meta.xml"],
          ["rdRichValue", "values.xml"],
          ["rdRichValueStructure", "kinds.xml"],
        ],
      ),
      "xl/meta.xml":
        '<futureMetadata name="XLRICHVALUE"><bk><x:rvb i="0"/></bk></futureMetadata><valueMetadata><bk><rc v="0"/></bk></valueMetadata>',
      "xl/values.xml": '<rv s="0"><v>5</v><v>Rejected</v></rv>',
      "xl/kinds.xml": '<s t="_localImage"><k n="CalcOrigin"/><k n="Text"/></s>',
      "xl/_rels/0.xml.rels": related(["drawing", "drawing.xml"]),
      "xl/drawing.xml": `<xdr:oneCellAnchor>${icon}</xdr:oneCellAnchor>`,
    },
  );
  expect(await read(book)).toBe(tasksWith("![Approved]", "![Rejected]"));
});

test("an ODS sheet that has only a drawing is not said to have no text", async () => {
  const bytes = zip({
    mimetype: "application/vnd.oasis.opendocument.spreadsheet",
    "content.xml": '<t:table t:name="Plan"><t:shapes><d:rect><t:p>Ask first</t:p></d:rect></t:shapes></t:table>',
  });
  expect(await read(bytes)).toBe("[Sheet 1 of 1: Plan]\nAsk first");
});
