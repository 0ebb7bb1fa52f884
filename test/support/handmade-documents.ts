import { zipSync } from "fflate";

export const zip = (parts) =>
  Buffer.from(
    zipSync(Object.fromEntries(Object.entries(parts).map(([name, text]) => [name, Buffer.from(text)])), { level: 1 }),
  );
export const docx = (body) => zip({ "word/document.xml": `<w:document><w:body>${body}</w:body></w:document>` });
export const paragraph = (text) => `<w:p><w:r><w:t>${text}</w:t></w:r></w:p>`;

/** One page with this content stream, and a form of text fields. Readers rebuild the index that it lacks. */
export function pdf(stream, answers = {}) {
  const fields = Object.entries(answers).map(
    ([name, value]) => `<</Subtype/Widget/FT/Tx/T(${name})/V(${value})/Rect[0 0 9 9]/P 3 0 R>>`,
  );
  const references = fields.map((_, index) => `${index + 5} 0 R`).join(" ");
  const objects = [
    `<</Type/Catalog/Pages 2 0 R/AcroForm<</Fields[${references}]>>>>`,
    "<</Type/Pages/Kids[3 0 R]/Count 1>>",
    `<</Type/Page/Parent 2 0 R/MediaBox[0 0 99 99]/Contents 4 0 R/Annots[${references}]
      /Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>>`,
    `<</Length ${stream.length}>>stream\n${stream.toString("latin1")}\nendstream`,
    ...fields,
  ];
  const body = objects.map((object, index) => `${index + 1} 0 obj${object}\nendobj\n`).join("");
  return Buffer.from(`%PDF-1.4\n${body}trailer<</Root 1 0 R>>`, "latin1");
}

/** Pages that each draw texts, given as `[x, y, text, size]`, or raw operators. It has an index, as real files do. */
export function printed(...pages) {
  const draw = (item) =>
    typeof item === "string" ? item : `BT /F ${item[3] ?? 10} Tf ${item[0]} ${item[1]} Td (${item[2]}) Tj ET`;
  const objects = [
    "<</Type/Catalog/Pages 2 0 R>>",
    `<</Type/Pages/Count ${pages.length}/MediaBox[0 0 612 792]/Kids[${pages.map((_, n) => `${4 + 2 * n} 0 R`).join(" ")}]>>`,
    "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>",
    ...pages.flatMap((items, n) => {
      const stream = items.map(draw).join("\n");
      const page = `<</Type/Page/Parent 2 0 R/Contents ${5 + 2 * n} 0 R/Resources<</Font<</F 3 0 R>>>>>>`;
      return [page, `<</Length ${stream.length}>>stream\n${stream}\nendstream`];
    }),
  ];
  let [body, index] = ["%PDF-1.4\n", `xref\n0 ${objects.length + 1}\n0000000000 65535 f \n`];
  for (const [n, object] of objects.entries()) {
    index += `${`${body.length}`.padStart(10, "0")} 00000 n \n`;
    body += `${n + 1} 0 obj${object}\nendobj\n`;
  }
  return Buffer.from(
    `${body}${index}trailer<</Size ${objects.length + 1}/Root 1 0 R>>\nstartxref\n${body.length}\n%%EOF`,
    "latin1",
  );
}

/** The relationships of a part, from their types and targets. Their ids are `r1` and so on. */
export const related = (...pairs) =>
  pairs.map(([type, target], n) => `<Relationship Id="r${n + 1}" Type="x/${type}" Target="${target}"/>`).join("");

/** A workbook of sheets, by their names, with any further parts. */
export function xlsx(sheets, parts = {}) {
  const names = Object.keys(sheets);
  return zip({
    "xl/workbook.xml": names.map((name, n) => `<sheet name="${name}" r:id="r${n + 1}"/>`).join(""),
    "xl/_rels/workbook.xml.rels": related(...names.map((_, n) => ["worksheet", `${n}.xml`]), ["styles", "styles.xml"]),
    ...Object.fromEntries(names.map((name, n) => [`xl/${n}.xml`, sheets[name]])),
    ...parts,
  });
}

/** A row of a sheet, from its texts and numbers. */
export const row = (...values) =>
  `<row>${values.map((value) => (typeof value === "number" ? `<c><v>${value}</v></c>` : `<c><is><t>${value}</t></is></c>`)).join("")}</row>`;
