/** What `//` becomes: an operator that the parser ranks with division, and that nothing else is left to mean. */
export const FLOOR_DIVISION = "./";

const SPELLINGS: [RegExp, string][] = [
  [/\*\*/g, "^"],
  [/\.\//g, "/"],
  [/\/\//g, ` ${FLOOR_DIVISION} `],
  [/\b(math|numpy|np)\./gi, ""],
  [/[×·⋅]|(?<=[\d)]\s)x(?=\s[\d(])/g, "*"],
  [/÷/g, "/"],
  [/[−–]/g, "-"],
  [/π/g, " pi "],
  [/√\s*([\d.]+)/g, " sqrt($1)"],
  [/√/g, " sqrt"],
  [/\n\s*(?=[-+*/])/g, " "],
  [/°([CF]?)/g, " deg$1"],
  [/(?<=\d)_(?=\d)|[$€£](?=\d)/g, ""],
  [/([\d.]+)\s*(%|percent)\s*of\b/gi, "($1 / 100) *"],
  [/=\s*\??\s*$/g, ""],
];

const LIST = /\w\s*\(|\[/;
const THOUSANDS = /(?<![\d.,])\d{1,3}(,\d{3})+(?!\d)/g;
/** In max(1,200) a comma parts two numbers. In max(1,000) and max(1,200, 5) it hardly does. */
const GROUPED = /\d,0\d\d|\d, /;
/** mathjs takes 10% + 5 for the remainder of 10 and +5. Only 10 % -3 is surely one. */
const PERCENT_AND_SIGN = /\S%\s*[-+]|%\s*[-+]\s/;
const SUPERSCRIPT = /⁻?[⁰¹²³⁴-⁹]+/g;

/** From the ways of Python, JavaScript and print to the one that mathjs reads. */
export function respell(expression: string): string {
  const powers = ungroup(expression).replace(SUPERSCRIPT, (power) => `^${power.normalize("NFKC")}`);
  const plain = SPELLINGS.reduce((text, [spelling, meaning]) => text.replace(spelling, meaning), powers).trim();
  if (PERCENT_AND_SIGN.test(plain)) throw new Error("% before + or - is unclear, so use 10/100 for 10%, or mod");
  return plain;
}

function ungroup(expression: string): string {
  const ungrouped = expression.replace(THOUSANDS, (number) => number.replaceAll(",", ""));
  if (!LIST.test(expression)) return ungrouped;
  if (ungrouped === expression || !GROUPED.test(expression)) return expression;
  throw new Error("its commas are unclear, so put none within a number, and a space after the others");
}
