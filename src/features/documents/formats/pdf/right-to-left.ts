import type { Glyph } from "./glyphs.js";

export const RIGHT_TO_LEFT = /[\p{Script=Arabic}\p{Script=Hebrew}]/u;

/** From the left. Writers differ in the order of the two letters of lam-alef, whose alef is always the left. */
export function asPlaced(glyphs: Glyph[]): Glyph[] {
  const placed = withVowelMarks(glyphs).sort((one, other) => one.left - other.left);
  for (const [index, lam] of placed.entries()) {
    const [before, alef, after] = [placed[index - 1], placed[index + 1], placed[index + 2]];
    const isPair = alef?.left === lam.left && before?.left !== lam.left && after?.left !== lam.left;
    if (isPair && lam.text.startsWith("ل") && /^[اأإآ]/.test(alef.text)) placed.splice(index, 2, alef, lam);
  }
  return placed;
}

/** A vowel's mark is drawn above or below its letter, and is written after it. */
function withVowelMarks(glyphs: Glyph[]): Glyph[] {
  const isMark = ({ text }: Glyph): boolean => /^\p{M}+$/u.test(text);
  const letters = glyphs.filter((glyph) => !isMark(glyph)).map((glyph) => ({ ...glyph }));
  if (letters.length === 0) return glyphs;
  for (const mark of glyphs.filter(isMark)) {
    const middle = (mark.left + mark.right) / 2;
    // The letters of a ligature share one place, and there a mark comes just before its own.
    const distance = ({ left, right, order }: Glyph): number =>
      Math.max(left - middle, middle - right) + Math.abs(mark.order + 1 - order) / 1e6;
    letters.reduce((nearest, letter) => (distance(letter) < distance(nearest) ? letter : nearest)).text += mark.text;
  }
  return letters;
}

/** Arabic and Hebrew run from the right, and the numbers and Latin words among them from the left. */
export function fromTheRight(pieces: string[]): string[] {
  const kinds = pieces.map((piece) =>
    /\d|\p{Nd}/u.test(piece)
      ? "d"
      : RIGHT_TO_LEFT.test(piece)
        ? "r"
        : /\p{L}/u.test(piece)
          ? "l"
          : piece === " "
            ? " "
            : ".",
  );
  const shape = kinds.join("");
  const isMostly = shape.split("r").length >= shape.split("l").length;
  const ordered = [...pieces];
  const turn = (from: number, length: number): unknown =>
    ordered.splice(from, length, ...ordered.slice(from, from + length).reverse());
  if (isMostly) {
    for (const { index, 0: found } of shape.matchAll(/l([ld. ]*[ld])?|d(\.?d)*/g)) turn(index, found.length);
    return ordered.reverse();
  }
  for (const { index, 0: found } of shape.matchAll(/r([rd. ]*r)?/g))
    ordered.splice(index, found.length, ...fromTheRight(pieces.slice(index, index + found.length)));
  return ordered;
}

/** Writers differ in whether a bracket in such text is named by its look or by its part. */
export function withBrackets(text: string): string {
  return /^[^(]*\).*\([^)]*$/.test(text) ? text.replace(/[()]/g, (bracket) => (bracket === "(" ? ")" : "(")) : text;
}
