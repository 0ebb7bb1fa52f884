import { ToolError } from "../../core/errors.js";

/** Tesseract's codes for the languages that are also known by their names and two-letter codes. */
const COMMON =
  `ara ben bul cat ces chi_sim dan deu ell eng fas fin fra heb hin hrv hun ind ita jpn kor nld nor pol por ron
  rus slk spa srp swe tha tur ukr vie`.split(/\s+/);

const names = new Intl.DisplayNames("en", { type: "language" });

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
