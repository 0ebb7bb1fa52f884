import { type Call, ToolError } from "../../core/index.js";
import { imageTypeOf } from "../../host/files/signatures.js";
import type { Host } from "../../host/host.js";
import { pageNumbers } from "../documents/index.js";
import { type Bench, checkSize, INPUT, withCopy } from "./programs.js";

const MAX_BYTES = 200_000_000;
const MAX_PDF_PAGES = 10_000;
const PAGES_A_CALL = 20;
const STEP_MS = 120_000;
/** A4 at 300 dpi. Scaling to it also bounds the memory that a huge page takes. */
const PAGE_PIXELS = 3508;
/** TIFF, BMP, PNM and JPEG 2000, by their first bytes. */
const SCANS = /^(49492a00|4d4d002a|424d.{8}00000000|503[1-6](0a|0d|20)|0000000c6a502020)/;
/** The data that finds which way up a page is. It is listed as a language. */
const ORIENTATION = "osd";

/** Tesseract's codes for the languages that are also known by their names and two-letter codes. */
const COMMON =
  `ara ben bul cat ces chi_sim dan deu ell eng fas fin fra heb hin hrv hun ind ita jpn kor nld nor pol por ron
  rus slk spa srp swe tha tur ukr vie`.split(/\s+/);

const names = new Intl.DisplayNames("en", { type: "language" });

interface OcrRequest {
  file: string;
  language?: string;
  /** Of a PDF: such as `1-3,7,10-`. */
  pages?: string;
}

type Reader = (image: string) => Promise<string>;

/** The text in an image, or in pages of a PDF. */
export async function recognise({ file, language = "", pages }: OcrRequest, host: Host, call: Call): Promise<string> {
  const source = await host.files.peek(file, call);
  const isImage = imageTypeOf(source.start) || SCANS.test(source.start.toString("hex", 0, 12));
  // Tesseract takes anything that is no image for a list of files, and would read those.
  if (!isImage && !source.start.subarray(0, 1024).includes("%PDF-")) {
    const formats = "PNG, JPEG, TIFF, BMP, GIF, WebP, PNM, JPEG 2000 or PDF";
    throw new ToolError(`${file} is not ${formats}. Convert a picture to PNG first; for text, use read_file.`);
  }
  checkSize(source, file, MAX_BYTES, "Split it or scale it down.");
  return withCopy(source, host, call, async (bench) => {
    const read = await readerFor(language, bench);
    return isImage ? read(INPUT) : readPdf(pages, read, bench, call);
  });
}

async function readerFor(language: string, { run }: Bench): Promise<Reader> {
  const { stdout } = await run("tesseract", ["--list-langs"], STEP_MS);
  const [, ...listed] = stdout.trim().split("\n");
  const installed = listed.filter((code) => code !== ORIENTATION);
  const options = ["-l", chooseLanguages(language, installed), "--psm", listed.includes(ORIENTATION) ? "1" : "3"];
  return async (image) => {
    const { stdout: text } = await run("tesseract", [image, "stdout", ...options], STEP_MS);
    return text.replaceAll("\f", "\n").trim() || "[No text was recognised.]";
  };
}

async function readPdf(pages: string | undefined, read: Reader, { run }: Bench, call: Call): Promise<string> {
  const { stdout } = await run("pdfinfo", [INPUT], STEP_MS);
  // The last such line, since a title could hold one too.
  const count = Number([...stdout.matchAll(/^Pages:\s+(\d+)$/gm)].at(-1)?.[1]);
  if (!(count <= MAX_PDF_PAGES)) throw new ToolError(`The PDF has over ${MAX_PDF_PAGES} pages. Split it.`);
  const wanted = pageNumbers(pages, count);
  const parts: string[] = [];
  for (const page of wanted.slice(0, PAGES_A_CALL)) {
    call.progress({ text: `Page ${page} of ${count}\n` });
    const options = ["-f", `${page}`, "-l", `${page}`, "-scale-to", `${PAGE_PIXELS}`, "-gray", "-singlefile"];
    await run("pdftoppm", [...options, INPUT, "page"], STEP_MS);
    parts.push(`[Page ${page} of ${count}]\n${await read("page.pgm")}`);
  }
  const next = wanted[PAGES_A_CALL];
  if (next) parts.push(`[One call reads ${PAGES_A_CALL} pages. Go on with pages that start at ${next}.]`);
  return parts.join("\n\n");
}

/** Tesseract's `-l` for languages as people write them: `eng+deu`, `de`, `German, French`. */
export function chooseLanguages(wanted: string, installed: string[]): string {
  const words = wanted.split(/[\s,+]+/).filter(Boolean);
  if (words.length === 0) words.push(installed.includes("eng") ? "eng" : (installed[0] ?? "eng"));
  const codes = words.map((word) => codeFor(word.toLowerCase(), installed));
  const lacking = codes.find((code) => !installed.includes(code));
  if (!lacking) return codes.join("+");

  const has = `It has: ${installed.join(", ") || "none"}.`;
  if (!/^[a-z]{3}(_[a-z]+)*$/.test(lacking))
    throw new ToolError(`${JSON.stringify(lacking)} is not one of tesseract's language codes. ${has}`);
  const debian = `sudo apt install tesseract-ocr-${lacking.replaceAll("_", "-")}`;
  const command = process.platform === "darwin" ? "brew install tesseract-lang" : debian;
  throw new ToolError(`tesseract lacks the language ${lacking}. ${has} Install it with: ${command}`);
}

function codeFor(word: string, installed: string[]): string {
  const exact = installed.find((code) => code.toLowerCase() === word);
  // Such as chi_tra, which names a script too.
  if (exact || /^[a-z]{3}_/.test(word)) return exact ?? word;
  return COMMON.find((code) => nameOf(code) === nameOf(word)) ?? word;
}

function nameOf(word: string): string {
  const code = /^[a-z]{2,3}(?![a-z])/.exec(word)?.[0];
  return ((code && names.of(code)) ?? word).toLowerCase();
}
