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
  [/²/g, "^2"],
  [/³/g, "^3"],
  [/°([CF]?)/g, " deg$1"],
  [/(?<=\d)_(?=\d)|[$€£](?=\d)/g, ""],
  [/([\d.]+)\s*(%|percent)\s*of\b/gi, "($1 / 100) *"],
  [/=\s*\??\s*$/g, ""],
];

const LIST = /\w\s*\(|\[/;
const THOUSANDS = /(?<![\d.,])\d{1,3}(,\d{3})+(?!\d)/g;

/** From the ways of Python, JavaScript and print to the one that mathjs reads. */
export function respell(expression: string): string {
  // In max(1,000) a comma may part two numbers.
  const ungrouped = LIST.test(expression)
    ? expression
    : expression.replace(THOUSANDS, (number) => number.replaceAll(",", ""));
  return SPELLINGS.reduce((text, [spelling, meaning]) => text.replace(spelling, meaning), ungrouped).trim();
}
