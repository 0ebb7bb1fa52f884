import { readdirSync } from "node:fs";
import { beforeEach, expect, test } from "vitest";
import { needProgram } from "../../../test/support/programs.js";
import { workspace } from "../../../test/support/toolbox.js";
import { chooseLanguages } from "./ocr.js";

beforeEach((context) => {
  for (const name of ["tesseract", "pdftoppm", "ffmpeg"]) needProgram(context, name);
});

/** A PDF with a page for each text. Poppler does without the table of offsets. */
function pdf(...texts) {
  const font = "<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>";
  const pages = texts.flatMap((text, index) => {
    const lines = text.split("\n").map((line) => `(${line}) '`);
    const content = `BT /F 12 Tf 16 TL 20 ${16 * lines.length + 20} Td ${lines.join(" ")} ET`;
    const box = `[0 0 600 ${16 * lines.length + 40}]`;
    return [
      `<</Type/Page/Parent 2 0 R/MediaBox${box}/Contents ${4 + 2 * index} 0 R/Resources<</Font<</F${font}>>>>>>`,
      `<</Length ${content.length}>>stream\n${content}\nendstream`,
    ];
  });
  const kids = texts.map((_, index) => `${3 + 2 * index} 0 R`).join(" ");
  const objects = ["<</Type/Catalog/Pages 2 0 R>>", `<</Type/Pages/Kids[${kids}]/Count ${texts.length}>>`, ...pages];
  const body = objects.map((object, index) => `${index + 1} 0 obj\n${object}\nendobj\n`).join("");
  return Buffer.from(`%PDF-1.4\n${body}trailer <</Root 1 0 R>>\n%%EOF\n`, "latin1");
}

/** A workspace in which `a.png` shows the text. */
async function showing(text, options = {}) {
  const space = await workspace({ files: { "a.pdf": pdf(text) }, ...options });
  space.sh("pdftoppm -png -r 200 -singlefile a.pdf a");
  return space;
}

test.each(["jpg", "tiff", "bmp", "pgm", "webp", "gif"])("reads a .%s", async (type) => {
  const { sh, call } = await showing("Invoice 4711 is due");
  sh(`ffmpeg -i a.png b.${type}`);
  expect(await call("ocr_image", { file: `b.${type}` })).toEqual({ ok: true, text: "Invoice 4711 is due" });
});

test("reads a file of any name in read-only mode, and leaves no copy", async () => {
  const { sh, text, tmp } = await showing("Invoice 4711 is due", { permission: "read-only" });
  sh("mv a.png './--help %d $(x).txt'");
  expect(await text("ocr", { path: "--help %d $(x).txt" })).toBe("Invoice 4711 is due");
  expect(readdirSync(tmp)).toEqual([]);
});

test("reads German, and a page that is upside down", async () => {
  const letter = Array(8).fill("Die Größe der Bäume übertrifft alle Erwartungen der Gärtner").join("\n");
  const { sh, text } = await showing(letter);
  sh("ffmpeg -i a.png -vf hflip,vflip b.png");
  expect(await text("ocr_image", { file: "b.png", language: ["German"] })).toBe(letter);
});

test("reads the pages of a PDF that are asked for", async () => {
  const { text } = await workspace({ files: { "a.pdf": pdf("First sheet", "Second sheet", "") } });
  expect(await text("ocr_image", { file: "a.pdf", pages: "2-" })).toBe(
    "[Page 2 of 3]\nSecond sheet\n\n[Page 3 of 3]\n[No text was recognised.]",
  );
  expect(await text("ocr_image", { file: "a.pdf", page: 1 })).toBe("[Page 1 of 3]\nFirst sheet");
  expect(await text("ocr_image", { file: "a.pdf", pages: "1,4" })).toBe("The PDF has only 3 pages.");
});

test("a long PDF says how to go on, and can be cancelled", async () => {
  const { text, call, tmp } = await workspace({ files: { "a.pdf": pdf(...Array(22).fill("")) } });
  expect(await text("ocr_image", { file: "a.pdf" })).toMatch(/Page 20 of 22.*Go on with pages that start at 21\.\]$/s);
  const stop = new AbortController();
  const emit = (event) => event.text === "Page 2 of 22\n" && stop.abort();
  expect(await call("ocr_image", { file: "a.pdf" }, { signal: stop.signal, emit })).toEqual({
    ok: false,
    text: "Cancelled by the user.",
  });
  expect(readdirSync(tmp)).toEqual([]);
});

test("a file that a rule closes is read neither by name nor through a list of files", async () => {
  const { text, put, path, sh } = await showing("Private words", { deny: ["read_file:a.png"] });
  put({ "list.png": `${path("a.png")}\n` });
  sh("ln -s a.png link.png");
  for (const file of ["a.png", "link.png"]) expect(await text("ocr_image", { file })).toMatch(/^permission denied/);
  expect(await text("ocr_image", { file: "list.png" })).toMatch(/^list.png is not PNG, JPEG/);
});

test("damaged, huge and odd files are refused with the cause", async () => {
  const { text, sh } = await showing("Words");
  sh("head -c 200 a.png > cut.png; head -c 20 a.pdf > cut.pdf; mkfifo pipe; truncate -s 300MB a.png");
  expect(await text("ocr_image", { file: "cut.png" })).toMatch(/^tesseract failed on cut.png: /);
  expect(await text("ocr_image", { file: "cut.pdf" })).toMatch(/^pdfinfo failed on cut.pdf: /);
  expect(await text("ocr_image", { file: "pipe" })).toContain("not a regular file");
  expect(await text("ocr_image", { file: "a.png" })).toMatch(/^a.png is over the limit of 200 MB/);
});

test("a missing program yields its command", async () => {
  const { text } = await workspace({ files: { "a.pdf": pdf("") }, env: { PATH: "" } });
  expect(await text("ocr_image", { file: "a.pdf" })).toMatch(/^tesseract is not installed.*install tesseract/);
});

test.each([
  ["", "eng"],
  ["DEU+eng", "deu+eng"],
  ["de-AT, English", "deu+eng"],
  ["zh", "chi_sim"],
  ["latin", "Latin"],
])("the language %j is %s", (wanted, codes) => {
  expect(chooseLanguages(wanted, ["chi_sim", "deu", "eng", "Latin"])).toBe(codes);
});

test.each([
  ["fr", /^tesseract lacks the language fra\. It has: eng\. .*install tesseract-(ocr-fra|lang)$/],
  ["eng+chi_tra", /install tesseract-(ocr-chi-tra|lang)$/],
  ["../x;y", /is not one of tesseract's language codes/],
])("the language %j is missing", (wanted, message) => {
  expect(() => chooseLanguages(wanted, ["eng"])).toThrow(message);
});
