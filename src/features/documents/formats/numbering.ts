// Files do not hold labels such as `2.1`: each is counted from the items before it.

/** One depth of a list. */
export interface ListLevel {
  /** A bullet, or a pattern in which `%2` stands for the number at the second depth. */
  label: string;
  /** For `numeral`. */
  style?: string;
  start: number;
  /** An item at one of this many outer depths starts the count again. Usually any does. */
  restartedBy?: number;
  /** Its label has digits even for the outer depths that have letters: `1.1` under `Article I`. */
  isDecimal?: boolean;
}

/** A list with all that is nested in it. Lists that count on from each other share `counts`. */
export interface Numbering {
  levels: ListLevel[];
  counts: (number | undefined)[];
}

const ROMAN_DIGITS = ["", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix"];
const MAX_DEPTH = 9;

/** Counts an item, in `counts`, and gives its label. `number` is what the file sets its count to, if it does. */
export function nextLabel({ levels, counts }: Numbering, depth: number, number?: number): string | undefined {
  const level = levels[depth];
  if (!level || depth > MAX_DEPTH) return undefined;
  for (let at = 0; at <= MAX_DEPTH; at++) {
    const { start = 1, restartedBy = at } = levels[at] ?? {};
    // A depth that was skipped has used up its first number: after 1.1.1 comes 1.2.
    if (at < depth) counts[at] ??= start;
    else if (at === depth) counts[at] = number ?? (counts[at] ?? start - 1) + 1;
    else if (depth < restartedBy) counts[at] = undefined;
  }
  return level.label.replace(/%(10|\d)/g, (_, place: string) => {
    const { start = 1, style = "1" } = levels[Number(place) - 1] ?? {};
    return numeral(counts[Number(place) - 1] ?? start, level.isDecimal && style !== "01" ? "1" : style);
  });
}

/**
 * A number in a style that is named by its first: `1`, `01`, `a`, `A`, `i`, `I` or `一`. After `z`, style `a` has `aa`
 * and `ab`, and style `aa` has `aa` and `bb`. The empty style shows nothing, and any other is digits.
 */
export function numeral(count: number, style = "1"): string {
  if (!style) return "";
  if (style === "01") return String(count).padStart(2, "0");
  if (style === "一" && count >= 1 && count < 100) return chinese(count);
  if (!/^(aa?|i)$/i.test(style) || !(count >= 1 && count < 4000)) return String(count);
  const lower = /i/i.test(style) ? roman(count) : letters(count, style.length > 1);
  return /[AI]/.test(style) ? lower.toUpperCase() : lower;
}

function letters(count: number, isRepeated: boolean): string {
  const [last, rounds] = [String.fromCharCode(97 + ((count - 1) % 26)), Math.floor((count - 1) / 26)];
  return rounds === 0 ? last : (isRepeated ? last.repeat(rounds) : letters(rounds, false)) + last;
}

/** Each digit is written as a unit would be, in the letters of its place. */
function roman(count: number): string {
  if (count === 0) return "";
  const tens = roman(Math.floor(count / 10)).replace(/./g, (letter) => "xlcdm".charAt("ivxlc".indexOf(letter)));
  return tens + ROMAN_DIGITS[count % 10];
}

function chinese(count: number): string {
  const digit = (value: number): string => "一二三四五六七八九".charAt(value - 1);
  return (count >= 20 ? digit(Math.floor(count / 10)) : "") + (count >= 10 ? "十" : "") + digit(count % 10);
}
