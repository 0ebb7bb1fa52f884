// What people write out of habit from JavaScript, Python or Jinja2, and what it is called here.

import { ValueError } from "./errors.js";

const FUNCTIONS: [RegExp, string][] = [
  [/^(length|size)$/, "len"],
  [/^(toUpperCase|toUpper|uppercase)$/, "upper"],
  [/^(toLowerCase|toLower|lowercase)$/, "lower"],
  [/^strip$/, "trim"],
  [/^replaceAll$/, "replace"],
  [/^(str|toString)$/, "string"],
  [/^parseInt$/, "int"],
  [/^(parseFloat|Number|number)$/, "float"],
  [/^toFixed$/, "round"],
  [/^(stringify|dumps)$/, "toJSON"],
  [/^(parse|loads|json_decode)$/, "fromJSON"],
  [/^some$/, "any"],
  [/^every$/, "all"],
  [/^(avg|average)$/, "mean"],
];

/** By the source around a syntax error. */
const SYNTAX: [before: RegExp, from: RegExp, advice: string][] = [
  [/[=!]=$/, /^=/, "Compare with == or !=."],
  [/$/, /^=>/, "There are no arrow functions. The item is #, as in map(list, # + 1)."],
  [/$/, /^=/, "Compare with ==."],
  [/\{\{[^}]*$/, /^/, "This is an expression already. Remove the {{ }}, or put them around all of it."],
  [/$/, /^if\b/, "Write a choice as condition ? a : b."],
];

export function usualName(name: string): string | undefined {
  return FUNCTIONS.find(([names]) => names.test(name))?.[1];
}

export function syntaxAdvice(source: string, at: number): string {
  const [before, rest] = [source.slice(Math.max(at - 100, 0), at), source.slice(at)];
  const advice = SYNTAX.find(([left, right]) => left.test(before) && right.test(rest))?.[2];
  return advice ? ` ${advice}` : "";
}

/** Gives the key. `list.length` would be nil, which passes for an empty list. */
export function refuseLength(target: unknown, key: unknown): unknown {
  if (key !== "length" || !(Array.isArray(target) || typeof target === "string")) return key;
  throw new ValueError("A list or a string has no member length. Write len(…).");
}
