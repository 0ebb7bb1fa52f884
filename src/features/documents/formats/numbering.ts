const ROMAN = Object.entries({
  m: 1000,
  cm: 900,
  d: 500,
  cd: 400,
  c: 100,
  xc: 90,
  l: 50,
  xl: 40,
  x: 10,
  ix: 9,
  v: 5,
  iv: 4,
  i: 1,
});

/** A list's number in the style that HTML and ODT call `1`, `a`, `A`, `i` or `I`. */
export function numeral(count: number, style = "1"): string {
  if (!/^[ai]$/i.test(style) || !(count >= 1 && count < 4000)) return String(count);
  const letters = String.fromCharCode(97 + ((count - 1) % 26)).repeat(Math.ceil(count / 26));
  const lower = /a/i.test(style) ? letters : roman(count);
  return /[AI]/.test(style) ? lower.toUpperCase() : lower;
}

function roman(count: number): string {
  const largest = ROMAN.find(([, value]) => value <= count);
  return largest ? largest[0] + roman(count - largest[1]) : "";
}
