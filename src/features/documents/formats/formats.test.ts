import iconv from "iconv-lite";
import { expect, test } from "vitest";
import { docx, paragraph, related, zip } from "../../../../test/support/handmade-documents.js";
import { readDocument as read } from "../../../../test/support/read-document.js";

const TABLE = "| name | note |\n| --- | --- |\n| Zoë | a, b |\n| Al | c |";
const OLE = Buffer.from("d0cf11e0a1b11ae1", "hex");

const run = (text, style = "") => `<w:r><w:rPr>${style}</w:rPr><w:t>${text}</w:t></w:r>`;
const odt = (body, styles = "") =>
  zip({ mimetype: "application/vnd.oasis.opendocument.text", "content.xml": `${styles}<o:body>${body}</o:body>` });
const FEE = "The fee is ~~90 euros~~ 50 euros";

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
    "да 語 😀{![image]",
  ],
  ["a raised mark in brackets", "<html>Sales<sup>(a)</sup>", "Sales^(a)"],
  [
    "RTF from a Mac, and in a font's own code page",
    String.raw`{\rtf1\mac{\fonttbl\f1\fnil\fcharset78 H;\f2\fcharset89 G;\f3\fcharset128\cpg65001 A;}caf\'8e \f1\'8c\'ea \f2\'e4\'e0 \f3\'e4\'b8\'ad}`,
    "café 語 да 中",
  ],
  [
    "what HTML's styles raise and lower",
    '<html><style>/* notes */ .up, b.top { vertical-align: super }</style>10<i class="a up">6</i> CO<i style="vertical-align:sub">2</i>',
    "10^6 CO_2",
  ],
  [
    "text that an EPUB's style sheet strikes",
    zip({
      mimetype: "application/epub+zip",
      "META-INF/container.xml": '<rootfile full-path="book/all.opf"/>',
      "book/all.opf": '<item id="a" href="text/one.xhtml"/><itemref idref="a"/>',
      "book/text/one.xhtml":
        '<link rel="stylesheet" href="../my%20style.css"/><p>The fee is <span class="s1">90 euros</span> 50 euros</p>',
      "book/my style.css": '@charset "utf-8"; .s1 { text-decoration: line-through } .s2 { top: 0 }',
    }),
    FEE,
  ],
  [
    "text that is struck only by the type of its line",
    odt(
      '<t:p>The fee is <t:span t:style-name="s">90 euros</t:span> 50 euros</t:p>',
      '<s:style s:name="s"><s:text-properties s:text-line-through-type="single"/></s:style>',
    ),
    FEE,
  ],
  [
    "a Word form that was saved as ODT",
    odt(`<t:p><f:fieldmark f:type="x.FORMCHECKBOX"><f:param f:name="Checkbox_Checked" f:value="true"/></f:fieldmark>
      <f:fieldmark f:type="x.FORMCHECKBOX"/> <f:fieldmark f:type="x.FORMDROPDOWN"><f:param f:name="Dropdown_ListEntry" f:value="Oslo"/>
      <f:param f:name="Dropdown_ListEntry" f:value="Bergen"/><f:param f:name="Dropdown_Selected" f:value="1"/></f:fieldmark></t:p>`),
    "☒ ☐ Bergen",
  ],
  [
    "the choice of a list in an RTF form, once",
    String.raw`{\rtf1 Town: {\field{\*\fldinst FORMDROPDOWN {\*\formfield{\fftype2\ffres1{\*\ffl Oslo}{\*\ffl Bergen}}}}{\fldrslt Bergen}}}`,
    "Town: Bergen",
  ],
  ["DOCX with a line after its end", Buffer.concat([docx(paragraph("Whole")), Buffer.from("\r\n</html>")]), "Whole"],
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
  ["CSV under a title", "Stock, as counted;\n\nname;note\nZoë;a, b\nAl;c", `Stock, as counted\n\n${TABLE}`, "csv"],
  [
    "CSV under some facts, with years as names",
    "Account,12\nExported,today\nTown,Kind,2023,2024,Sum\nOslo,a,1,2,3",
    "Account 12\nExported today\n\n| Town | Kind | 2023 | 2024 | Sum |\n| --- | --- | --- | --- | --- |\n| Oslo | a | 1 | 2 | 3 |",
    "csv",
  ],
  [
    "CSV whose first column has no name",
    ",size\nsmall,big\nx,y",
    "|  | size |\n| --- | --- |\n| small | big |\n| x | y |",
    "csv",
  ],
  [
    "CSV whose columns are in groups",
    ",2023,,2024,\nport,in,out,in,out\nOslo,1,2,3,4\nRome,5,6,7,8",
    "|  | 2023 |  | 2024 |  |\n\n| port | in | out | in | out |\n| --- | --- | --- | --- | --- |\n| Oslo | 1 | 2 | 3 | 4 |\n| Rome | 5 | 6 | 7 | 8 |",
  ],
  ["CSV with a NUL in it", 'name,note\nZoë,"a, b"\nAl,c\0', TABLE.replace("| c", "| c␀")],
  [
    "CSV in Shift JIS",
    iconv.encode("品名,数量\nりんご,3\nみかん,5", "shift_jis"),
    "| 品名 | 数量 |\n| --- | --- |\n| りんご | 3 |\n| みかん | 5 |",
  ],
  [
    "struck and hidden text in DOCX",
    docx(
      `<w:p>${run("The fee is ")}${run("90", "<w:strike/>")}${run(" euros", "<w:dstrike/>")}${run("x", "<w:vanish/>")}${run(" 50 euros", '<w:strike w:val="0"/>')}</w:p>`,
    ),
    FEE,
  ],
  [
    "text that a Word style strikes",
    zip({
      "word/document.xml": `<w:p>${run("The fee is ")}${run("90 euros", '<w:rStyle w:val="b"/>')}${run(" 50 euros")}</w:p>`,
      "word/styles.xml":
        '<w:style w:styleId="a"><w:rPr><w:strike/></w:rPr></w:style><w:style w:styleId="b"><w:basedOn w:val="a"/></w:style>',
    }),
    FEE,
  ],
  [
    "struck text in ODT",
    odt(
      '<t:p>The fee is <t:span t:style-name="s">90 euros</t:span> 50 euros</t:p>',
      '<s:style s:name="s"><s:text-properties s:text-line-through-style="solid"/></s:style>',
    ),
    FEE,
  ],
  [
    "struck and hidden text in RTF",
    String.raw`{\rtf1 The fee is {\strike 90}\strike  euros\strike0 {\v x} 50 euros}`,
    FEE,
  ],
  ...["<s>90 euros</s>", '<i style="text-decoration: line-through">90 euros</i>', '<i class="a old">90 euros</i>'].map(
    (old) => [
      `${old} in HTML`,
      `<html><style>p { top: 0 } i.old { text-decoration: line-through }</style>The fee is ${old} 50 euros`,
      FEE,
    ],
  ),
  [
    "a checklist in DOCX, in Unicode and in Wingdings",
    zip({
      "word/document.xml": [0, 1]
        .map((n) => `<w:p><w:pPr><w:numPr><w:numId w:val="${n}"/></w:numPr></w:pPr>${run("Backup")}</w:p>`)
        .join(""),
      "word/numbering.xml": ["☐", "\uF0FE"]
        .map(
          (
            box,
            n,
          ) => `<w:num w:numId="${n}"><w:abstractNumId w:val="${n}"/></w:num><w:abstractNum w:abstractNumId="${n}">
        <w:lvl><w:numFmt w:val="bullet"/><w:lvlText w:val="${box}"/><w:rPr><w:rFonts w:ascii="Wingdings"/></w:rPr></w:lvl></w:abstractNum>`,
        )
        .join(""),
    }),
    "- ☐ Backup\n- ☑ Backup",
  ],
  [
    "a checklist and a form's box in ODT",
    odt(
      `<o:forms><f:checkbox f:id="c" f:current-state="checked" f:label="Paid"/></o:forms><t:p><d:control d:control="c"/></t:p>
      <t:list t:style-name="l"><t:list-item><t:p>Backup</t:p></t:list-item></t:list>`,
      '<t:list-style s:name="l"><t:list-level-style-bullet t:level="1" t:bullet-char="☐"/></t:list-style>',
    ),
    "☒ Paid\n\n- ☐ Backup",
  ],
  [
    "boxes in RTF",
    String.raw`{\rtf1{\fonttbl{\f1\fnil\fcharset2 Wingdings;}}{\f1\'a8}\tab Backup\par{\field{\*\fldinst FORMCHECKBOX {\*\formfield{\fftype1\ffres25\ffdefres1}}}{\fldrslt }} Paid}`,
    "- ☐ Backup\n\n☒ Paid",
  ],
  [
    "boxes in HTML",
    "<html><ul><li><input type=checkbox checked>Paid<li><input type=checkbox> Sent</ul>",
    "- ☒ Paid\n- ☐ Sent",
  ],
  [
    "a drop cap in DOCX",
    docx(`<w:p><w:pPr><w:framePr w:dropCap="drop"/></w:pPr>${run("O")}</w:p>${paragraph("nce")}`),
    "Once",
  ],
  [
    "raised and lowered text",
    "<html>CO<sub>2</sub>, x<sup>n+1</sup>, 4<sup>th</sup>, A<sup>®</sup>",
    "CO_2, x^(n+1), 4th, A®",
  ],
  ["a drop cap in RTF", String.raw`{\rtf1\pard\dropcapli3 O\par\pard nce\par}`, "Once"],
  [
    "icons in an HTML table",
    `<html><table><tr><th><svg aria-label=Yes></svg><th><svg aria-hidden=true><title>No</title></svg>
      <tr><td><i class="fa fa-fw fa-check"></i><td><img alt="Soon" src=a.png></table>`,
    "| Yes | No |\n| --- | --- |\n| check | ![Soon] |",
  ],
  [
    "icons in a Word table",
    docx(
      '<w:tbl><w:tr><w:tc><w:p><wp:docPr descr="Yes"/></w:p></w:tc><w:tc><w:p><w:drawing><a:blip/></w:drawing></w:p></w:tc></w:tr></w:tbl>',
    ),
    "| ![Yes] | ![image] |\n| --- | --- |",
  ],
  [
    "icons in RTF",
    String.raw`{\rtf1 {\*\shppict{\pict{\*\picprop{\sp{\sn wzDescription}{\sv Yes}}}00ff}} {\pict 00ff}}`,
    "![Yes] ![image]",
  ],
  [
    "a table within a table in RTF",
    String.raw`{\rtf1\intbl A\nestcell 1\nestcell{\*\nesttableprops\nestrow}B\nestcell 2\cell\row}`,
    "| A \\| 1; B \\| 2 |\n| --- |",
  ],
  [
    "a binomial, which is no fraction",
    docx(
      '<w:p><m:oMath><m:f><m:fPr><m:type m:val="noBar"/></m:fPr><m:num><m:t>n</m:t></m:num><m:den><m:t>k</m:t></m:den></m:f></m:oMath></w:p>',
    ),
    `$\{n \\atop k}$`,
  ],
  [
    "an isotope, a set and a matrix in MathML",
    `<html><math><mmultiscripts><mi>C</mi><mprescripts/><mn>6</mn><mn>14</mn></mmultiscripts>
      <mfenced open="{" close="}"><mi>a</mi></mfenced><mtable><mtr><mn>1</mn></mtr><mtr><mn>2</mn></mtr></mtable></math>`,
    `$\{}_{6}^{14}C\\{a\\}\\begin{matrix}1 \\\\ 2\\end{matrix}$`,
  ],
  [
    "a power that is only moved up, in DOCX",
    docx(
      '<w:p><w:r><w:t>10</w:t></w:r><w:r><w:rPr><w:position w:val="8"/><w:sz w:val="16"/></w:rPr><w:t>6</w:t></w:r></w:p>',
    ),
    "10^6",
  ],
  ["a power that is only moved up, in RTF", String.raw`{\rtf1 10\up8 6\up0  H{\dn2 2}O}`, "10^6 H_2O"],
  [
    "a header of DOCX, once",
    zip({
      "word/document.xml": "<w:p><w:t>Terms</w:t></w:p>",
      "word/_rels/document.xml.rels": related(["header", "h.xml"], ["footer", "h.xml"]),
      "word/h.xml": "<w:p><w:t>Draft</w:t></w:p>",
    }),
    "Terms\n\n[Header or footer: Draft]",
  ],
  [
    "a header of RTF, but no page number",
    String.raw`{\rtf1{\header Draft}{\footer 1}Terms}`,
    "Terms\n\n[Header or footer: Draft]",
  ],
  ["an equation that was typed as TeX", docx("<w:p><m:oMath><m:t>\\int_{0}x</m:t></m:oMath></w:p>"), "$\\int_{0}x$"],
  ["an icon in ODT", odt("<t:p>Done <d:frame><d:image/><s:title>Yes</s:title></d:frame></t:p>"), "Done ![Yes]"],
  [
    "code that a highlighter broke into blocks",
    '<html><pre class="language-js"><div>if (a)</div><div>  b();<br>c();</div><button>Copy</button></pre><pre>d</pre>',
    "```js\nif (a)\n  b();\nc();\n```\n\n```\nd\n```",
  ],
  [
    "a link in a Word footnote",
    zip({
      "word/document.xml": '<w:p><w:footnoteReference w:id="1"/></w:p>',
      "word/_rels/document.xml.rels": related(["hyperlink", "https://wrong.invalid"]),
      "word/footnotes.xml": `<w:footnote w:id="1"><w:p><w:hyperlink r:id="r1">${run("See")}</w:hyperlink></w:p></w:footnote>`,
      "word/_rels/footnotes.xml.rels": related(["hyperlink", "https://right.invalid"]),
    }),
    "[^1]\n\n[^1]: [See](https://right.invalid)",
  ],
  [
    "a DOCX that declares entities",
    zip({ "word/document.xml": `<!DOCTYPE d [<!ENTITY a "b">]>${paragraph("&a;")}` }),
    "&a;",
  ],
])("reads %s", async (_, bytes, text, type = undefined) => {
  expect(await read(bytes, type)).toBe(text);
});

test.each([
  [Buffer.concat([OLE, Buffer.from("EncryptedPackage", "utf16le")]), "It is encrypted."],
  [Buffer.concat([OLE, Buffer.from("WordDocument", "utf16le")]), "It is in Word's old format."],
  [Buffer.concat([OLE, Buffer.from("Workbook", "utf16le")]), "It is in Excel's old format."],
  // At an odd offset, where Node 20 never ends a search for UTF-16.
  [
    Buffer.concat([OLE, Buffer.alloc(1), Buffer.from("__substg1.0_ EncryptedPackage WordDocument", "utf16le")]),
    "It is an Outlook message.",
  ],
  [
    zip({ mimetype: "application/vnd.oasis.opendocument.text", "META-INF/manifest.xml": "<m:encryption-data/>" }),
    "It is encrypted.",
  ],
  ['a,b\n1,"2', "a quote is out of place in row 2.", "csv"],
])("says what is wrong, case %#", async (bytes, message, type = undefined) => {
  await expect(read(bytes, type)).rejects.toThrow(message);
});

test("an EPUB's locked chapter is refused however its name is escaped", async () => {
  const book = zip({
    mimetype: "application/epub+zip",
    "META-INF/container.xml": '<rootfile full-path="all.opf"/>',
    "META-INF/encryption.xml": '<CipherReference URI="one%2Ctwo.xhtml"/>',
    "all.opf": '<item id="a" href="one%2Ctwo.xhtml"/><itemref idref="a"/>',
    "one,two.xhtml": "scrambled",
  });
  await expect(read(book)).rejects.toThrow("It is encrypted.");
});
