import type { Args, ExprFunction } from "../args.js";

function trim(args: Args): string {
  if (args.any(1) === null) return args.text(0).trim();
  args.budget.spend(args.text(0).length);
  const characters = [...args.text(0)];
  const unwanted = new Set(args.text(1));
  const isKept = (character: string): boolean => !unwanted.has(character);
  return characters.slice(Math.max(characters.findIndex(isKept), 0), characters.findLastIndex(isKept) + 1).join("");
}

/** The parts between the separators. Paid for by the character, since each may become a part. */
function partsOf(args: Args): string[] {
  const [text, separator] = [args.text(0), args.text(1)];
  args.budget.spend(text.length / (separator.length + 1));
  return separator ? text.split(separator) : [...text];
}

/** At most `limit` parts, the last holding the rest. A negative limit is none. */
function limited(parts: string[], limit: number, separator: string): string[] {
  if (limit < 0 || parts.length <= limit) return parts;
  return limit === 0 ? [] : [...parts.slice(0, limit - 1), parts.slice(limit - 1).join(separator)];
}

function splitAfter(args: Args): string[] {
  const separator = args.text(1);
  const parts = partsOf(args).map((part, index, all) => (index < all.length - 1 ? part + separator : part));
  return limited(parts, args.integer(2, -1), "");
}

function replace(args: Args): string {
  const [replacement, count] = [args.text(2), args.integer(3, -1)];
  const parts = limited(partsOf(args), count < 0 ? -1 : count + 1, args.text(1));
  args.budget.spendOnText(parts.length * replacement.length);
  return parts.join(replacement);
}

function repeat(args: Args): string {
  const [text, count] = [args.text(0), args.integer(1)];
  if (count < 0) args.refuse(1, "a count of 0 or more");
  args.budget.spendOnText(text.length * count);
  return text.repeat(count);
}

function join(args: Args): string {
  const [parts, separator] = [args.list(0), args.text(1, "")];
  if (parts.some((part) => typeof part !== "string")) args.refuse(0, "an array of strings");
  args.budget.spendOnWhole(parts);
  args.budget.spendOnText(parts.length * separator.length);
  return parts.join(separator);
}

export const STRING_FUNCTIONS: Record<string, ExprFunction> = {
  trim,
  trimPrefix(args) {
    const [text, prefix] = [args.text(0), args.text(1, " ")];
    return text.startsWith(prefix) ? text.slice(prefix.length) : text;
  },
  trimSuffix(args) {
    const [text, suffix] = [args.text(0), args.text(1, " ")];
    return text.endsWith(suffix) ? text.slice(0, text.length - suffix.length) : text;
  },
  upper: (args) => args.text(0).toUpperCase(),
  lower: (args) => args.text(0).toLowerCase(),
  split: (args) => limited(partsOf(args), args.integer(2, -1), args.text(1)),
  splitAfter,
  replace,
  repeat,
  join,
  indexOf: (args) => args.text(0).indexOf(args.text(1)),
  lastIndexOf(args) {
    const [text, part] = [args.text(0), args.text(1)];
    // V8 searches backwards the naive way.
    args.budget.spendOnText((text.length * part.length) / 8);
    return text.lastIndexOf(part);
  },
  hasPrefix: (args) => args.text(0).startsWith(args.text(1)),
  hasSuffix: (args) => args.text(0).endsWith(args.text(1)),
};
