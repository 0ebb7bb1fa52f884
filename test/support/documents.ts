import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { needProgram } from "./programs.js";
import { scratch } from "./scratch.js";

/** In the form that the tools give, so that a format which keeps everything gives it back unchanged. */
export const REPORT = `# Harbour report

The quay and its café were rebuilt.[^1] See [the plan](https://example.com/plan).

## Cargo

- Timber
    - Oak
- Salt

Then the steps:

1. Moor
2. Unload

| Port | Ships | Note |
| --- | --- | --- |
| Oslo | 12 | calm sea |
| Волга | 7 | a \\| b |
| Bodø |  | none |

### Outlook

\`\`\`
if calm:
    sail()
\`\`\`

Trade will grow.

[^1]: Paid by the town.`;

export const SECRET = "tide-9f3c1b7e5d2a4c60";
export const SENTENCES = Array.from({ length: 60 }, (_, n) => `Sentence ${n + 1} tells of the tide and the ships.`);
export const SUMS = String.raw`Of 10^6, $\frac{a+b}{2}x^{2}+\sqrt[3]{y_{i}}$.`;
export const LONG_CELL = "A remark so long that it has to wrap onto further lines in its cell";

const PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";
const PICTURE = `<text:p><draw:frame svg:width="9cm" svg:height="9cm" text:anchor-type="as-char"><draw:image>
<office:binary-data>${PIXEL}</office:binary-data></draw:image></draw:frame></text:p>`;
const NAMESPACES = Object.entries({
  ...{ office: "office", text: "text", style: "style", table: "table", draw: "drawing" },
  ...{ fo: "xsl-fo-compatible", svg: "svg-compatible" },
}).map(([prefix, name]) => `xmlns:${prefix}="urn:oasis:names:tc:opendocument:xmlns:${name}:1.0"`);

const flatOdt = (body) => `<?xml version="1.0" encoding="UTF-8"?>
<office:document ${NAMESPACES.join(" ")} office:version="1.2" office:mimetype="application/vnd.oasis.opendocument.text">
<office:automatic-styles>
<style:style style:name="page" style:family="paragraph"><style:paragraph-properties fo:break-before="page"/></style:style>
<style:style style:name="column" style:family="paragraph"><style:paragraph-properties fo:break-before="column" fo:text-align="justify"/></style:style>
<style:style style:name="two" style:family="section"><style:section-properties>
<style:columns fo:column-count="2" fo:column-gap="0.6cm"/></style:section-properties></style:style>
<style:style style:name="cell" style:family="table-cell"><style:table-cell-properties fo:padding="0.2cm"/></style:style>
</office:automatic-styles><office:body><office:text>${body}</office:text></office:body></office:document>`;
const p = (text, style = "") => `<text:p text:style-name="${style}">${text}</text:p>`;
const cell = (text) => `<table:table-cell table:style-name="cell">${p(text)}</table:table-cell>`;
const table = (...rows) => `<table:table><table:table-column table:number-columns-repeated="${rows[0].length}"/>
${rows.map((row) => `<table:table-row>${row.map(cell).join("")}</table:table-row>`).join("")}</table:table>`;

const SOURCES = {
  "report.md": REPORT,
  "clauses.md":
    "(a) First\n(b) Second\n\nBetween.\n\niv. Fourth\nv. Fifth\n\nKept [cut]{.deletion}[added]{.insertion}.",
  "sums.md": SUMS.replace("^6", "^6^"),
  "scan.fodt": flatOdt(PICTURE),
  "pages.fodt": flatOdt(p("One.") + p(`The key is ${SECRET}.`, "page") + p("", "page") + PICTURE + p("Four.", "page")),
  "wrapped.fodt": flatOdt(table(["What", "Count", "Why"], [LONG_CELL, "1", "short"], ["short", "2", LONG_CELL])),
  "columns.fodt": flatOdt(`<text:section text:style-name="two" text:name="s">${p(SENTENCES.slice(0, 30).join(" "))}
${table(["Port", "Ships"], ["Oslo", "12"])}${p(SENTENCES.slice(30).join(" "), "column")}</text:section>`),
};
const WITH_PASSWORD = {
  EncryptFile: { type: "boolean", value: "true" },
  DocumentOpenPassword: { type: "string", value: "sesame" },
};

let made: Record<string, Buffer>;

/** Files that pandoc and LibreOffice write, by path. They are made once for each test file. */
export function realDocuments(context) {
  for (const program of ["pandoc", "soffice"]) needProgram(context, program);
  made ??= make();
  return made;
}

function make() {
  const { cwd, env, sh } = scratch(SOURCES);
  const office = (format, folder, ...names) =>
    execFileSync("soffice", ["--headless", "--convert-to", format, "--outdir", folder, ...names], {
      cwd,
      env,
      stdio: "pipe",
    });
  sh(`mkdir pandoc && for f in docx odt epub rtf html; do pandoc -s -M pagetitle=R report.md -o pandoc/report.$f; done
    for f in docx odt; do pandoc clauses.md -o pandoc/clauses.$f; done
    for f in docx odt epub rtf; do pandoc -s sums.md -o pandoc/sums.$f 2>/dev/null; done`);
  office("pdf", "office", "pandoc/report.docx", ...Object.keys(SOURCES).filter((name) => name.endsWith(".fodt")));
  for (const format of ["docx", "odt", "rtf"]) office(format, "office", "pandoc/report.docx");
  office(`pdf:writer_pdf_Export:${JSON.stringify(WITH_PASSWORD)}`, "locked", "pages.fodt");
  const paths = ["pandoc", "office", "locked"].flatMap((folder) =>
    readdirSync(join(cwd, folder)).map((name) => join(folder, name)),
  );
  return Object.fromEntries(paths.map((path) => [path, readFileSync(join(cwd, path))]));
}
