import { inFont, texSignsOf } from "../symbols.js";
import type { Pdfium } from "./engine.js";
import { type Box, boxAround, turned } from "./geometry.js";

/** A character, measured along its own direction. `y` is its baseline. */
export interface Glyph {
  text: string;
  left: number;
  right: number;
  y: number;
  size: number;
  direction: number;
  font: PdfFont;
  /** When it was drawn. */
  order: number;
  /** Whether PDFium saw a space or a line's end before it. */
  isSpaced: boolean;
  isStruck?: boolean;
  /** Its text may not be the letter that is drawn. */
  isDoubtful?: boolean;
}

export interface PdfFont {
  name: string;
  isMonospace: boolean;
  /** What its codes stand for where the file does not say. */
  signs?(code: number): string | undefined;
}

const FIXED_PITCH = 1;
const MONOSPACE = /mono(?!type)|courier|consol|menlo|cmtt|sftt|typewriter/i;
/** PDFium's signs for a hyphen at the end of a line. */
const HYPHENS = [2, 0xfffe, 0xad];
/** Ligatures, and the shapes that Arabic letters take within a word. */
const SHAPED = /[\uFB00-\uFDFF\uFE70-\uFEFC]/;
export const EAST_ASIAN = /[\u3001-\u9FFF\uAC00-\uD7AF\uFF00-\uFFEF]/;
/** East Asian stops and brackets, which may be set closer than letters. */
const HALF_PLACE = /[、。「-』（）]/;
/** The first half of each, such as 𝑥. */
const MATH_LETTER = 0xd835;
const ACCENTS: Record<string, string> = Object.fromEntries(
  [..."´`¨ˆ˜ˇ˚¸"].map((sign, n) => [sign, "\u0301\u0300\u0308\u0302\u0303\u030C\u030A\u0327".charAt(n)]),
);
const DOWNWARD = 270;
const UNKNOWN = "\uFFFD";

export function glyphsOf(engine: Pdfium, page: number): Glyph[] {
  const { api, out, float, double } = engine;
  api.FPDF_GetPageBoundingBox(page, out);
  const paper = boxAround(float(0), -float(1), float(2), -float(3));
  const textPage = api.FPDFText_LoadPage(page);
  const fonts = new Map<number, PdfFont>();
  const glyphs: Glyph[] = [];
  let style = { object: 0, size: 0, direction: 0, font: { name: "", isMonospace: false } as PdfFont };
  let isSpaced = false;
  /** How many glyphs hang from their baseline, as they do in a mirror. */
  let hanging = 0;

  function styleAt(index: number, object: number): typeof style {
    const handle = api.FPDFTextObj_GetFont(object);
    const font = fonts.get(handle) ?? fontOf(engine, handle);
    fonts.set(handle, font);
    const size = api.FPDFText_GetFontSize(textPage, index);
    api.FPDFText_GetMatrix(textPage, index, out);
    const [a, b, c, d] = [float(0) * size, float(1) * size, float(2) * size, float(3) * size];
    const degrees = (Math.atan2(b, a) * 180) / Math.PI + 360;
    // The lines of a scan are a little askew.
    const direction = (Math.round(degrees / 15) * 15) % 360;
    return { object, font, direction, size: Math.abs(a * d - b * c) / Math.hypot(a, b) || 1 };
  }

  /** A slanted letter such as `f` leans over the space after it, which would then seem to have no width. */
  function endBeforeSpace(glyph: Glyph): void {
    // Some writers put a space under the second half of a ligature.
    const isLigature = glyph.text.length > 1 || glyphs.at(-2)?.left === glyph.left;
    if (isLigature || api.FPDFText_IsGenerated(textPage, glyph.order + 1)) return;
    const { left } = originOf(glyph.order + 1, glyph.direction);
    if (left > glyph.left + glyph.size * 0.15 && left < glyph.right) glyph.right = left;
  }

  function originOf(index: number, direction: number): Box {
    api.FPDFText_GetCharOrigin(textPage, index, out, out + 8);
    return turned(boxAround(double(0), -double(1), double(0), -double(1)), direction);
  }

  for (let index = 0, count = api.FPDFText_CountChars(textPage); index < count; index++) {
    const code = api.FPDFText_GetUnicode(textPage, index);
    if (code === 32 || code === 160 || (code >= 9 && code <= 13)) {
      isSpaced = true;
      continue;
    }
    const last = glyphs.at(-1);
    // A character past U+FFFF comes in two halves.
    if (code >= 0xdc00 && code <= 0xdfff) {
      if (last?.order === index - 1) Object.assign(last, { text: last.text + String.fromCharCode(code), order: index });
      continue;
    }
    const object = api.FPDFText_GetTextObject(textPage, index);
    if (object !== style.object) style = styleAt(index, object);
    const { direction, font } = style;
    api.FPDFText_GetLooseCharBox(textPage, index, out);
    const box = boxAround(float(0), -float(1), float(2), -float(3));
    if (!touches(box, paper)) continue;
    const { left, top: y } = originOf(index, direction);
    const { right, top, bottom } = turned(box, direction);
    // A font that is drawn from bitmaps may state any size. One for formulas is as tall, but not as wide.
    const size = bottom - top > style.size * 4 && right - left > style.size * 1.5 ? bottom - top : style.size;
    const end = direction % 90 === 0 ? Math.max(right, left) : left + size / 2;
    if (bottom - y > y - top) hanging++;
    // Word's equations name each letter twice.
    if (code === MATH_LETTER && last?.left === left && last.y === y && last.text.charCodeAt(0) === code) {
      index++;
      last.order = index;
      continue;
    }
    if (isSpaced && last && left - last.right < size * 0.1) endBeforeSpace(last);
    glyphs.push({
      text: (font.signs && api.FPDFText_HasUnicodeMapError(textPage, index) && font.signs(code)) || textFor(code, font),
      left,
      right: end,
      y,
      size,
      direction,
      font,
      order: index,
      isSpaced,
      isStruck: false,
    });
    isSpaced = false;
  }
  // Where a font does not name a letter its code stands in, which is often right, but not if some codes are no text.
  const doubtful = new Set(glyphs.filter(({ text }) => text === UNKNOWN).map(({ font }) => font));
  for (const glyph of doubtful.size > 0 ? glyphs : []) {
    glyph.isDoubtful = doubtful.has(glyph.font) && !!api.FPDFText_HasUnicodeMapError(textPage, glyph.order);
  }
  api.FPDFText_ClosePage(textPage);
  if (hanging > 20 && hanging > glyphs.length * 0.9) for (const glyph of glyphs) glyph.y = -glyph.y;
  return withVerticalWriting(withAccents(glyphs));
}

function touches(box: Box, other: Box): boolean {
  return box.right >= other.left && box.left <= other.right && box.bottom >= other.top && box.top <= other.bottom;
}

function fontOf({ api, text }: Pdfium, handle: number): PdfFont {
  const name = text((address, size) => api.FPDFFont_GetBaseFontName(handle, address, size), "latin1");
  // East Asian fonts have one width too, and so has the unseen one that OCR writes with.
  const isFixed =
    (api.FPDFFont_GetFlags(handle) & FIXED_PITCH) > 0 && !/glyphless|gothic|mincho|sim|ming|dings|symbol/i.test(name);
  return { name, isMonospace: handle !== 0 && (isFixed || MONOSPACE.test(name)), signs: texSignsOf(name) };
}

function textFor(code: number, { name }: PdfFont): string {
  if (HYPHENS.includes(code)) return "-";
  if (code < 32 || code > 0x10ffff) return UNKNOWN;
  const text = String.fromCodePoint(code);
  // PDFium knows Symbol's own encoding, but not the private characters that Word gives it.
  if ((code >= 0xf020 && code <= 0xf0ff) || name.includes("dings")) return inFont(name, text);
  return code >= 0xfb00 && SHAPED.test(text) ? text.normalize("NFKC") : text;
}

/** Older fonts draw an accent by itself, before or after the letter that it stands over. */
function withAccents(glyphs: Glyph[]): Glyph[] {
  return glyphs.filter((accent, index) => {
    const mark = ACCENTS[accent.text];
    if (!mark) return true;
    const middle = (accent.left + accent.right) / 2;
    const letter = [glyphs[index + 1], glyphs[index - 1]].find(
      (each) =>
        each &&
        each.left < middle &&
        each.right > middle &&
        Math.abs(each.y - accent.y) < each.size / 2 &&
        /\p{L}/u.test(each.text),
    );
    if (!letter) return true;
    letter.text = (letter.text.replace("ı", "i") + mark).normalize();
    if (letter.order > accent.order) letter.isSpaced = accent.isSpaced;
    return false;
  });
}

/** Japanese and Chinese may run downward in upright characters, which is then their direction. */
function withVerticalWriting(glyphs: Glyph[]): Glyph[] {
  const isAbove = (one: Glyph | undefined, other: Glyph | undefined): boolean =>
    !!one &&
    !!other &&
    one.direction === 0 &&
    other.y - one.y > one.size * (HALF_PLACE.test(one.text) || HALF_PLACE.test(other.text) ? 0.3 : 0.5) &&
    other.y - one.y < one.size * 1.1 &&
    Math.abs(one.left - other.left) < one.size * 0.7 &&
    EAST_ASIAN.test(one.text + other.text);
  if (!glyphs.some(({ text }) => text > "\u3000")) return glyphs;
  return glyphs.map((glyph, index) => {
    if (!isAbove(glyphs[index - 1], glyph) && !isAbove(glyph, glyphs[index + 1])) return glyph;
    return { ...glyph, direction: DOWNWARD, left: glyph.y - glyph.size, right: glyph.y, y: -glyph.left };
  });
}
