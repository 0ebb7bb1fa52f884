const ROMAN_DIGITS = ["", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix"];

/** A list's number in the style that HTML and ODT call `1`, `a`, `A`, `i` or `I`. */
export function numeral(count: number, style = "1"): string {
  if (!/^[ai]$/i.test(style) || !(count >= 1 && count < 4000)) return String(count);
  const letters = String.fromCharCode(97 + ((count - 1) % 26)).repeat(Math.ceil(count / 26));
  const lower = /a/i.test(style) ? letters : roman(count);
  return /[AI]/.test(style) ? lower.toUpperCase() : lower;
}

/** Each digit is written as a unit would be, in the letters of its place. */
function roman(count: number): string {
  if (count === 0) return "";
  const tens = roman(Math.floor(count / 10)).replace(/./g, (letter) => "xlcdm".charAt("ivxlc".indexOf(letter)));
  return tens + ROMAN_DIGITS[count % 10];
}
