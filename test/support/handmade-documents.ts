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
