import { RE2JS } from "re2js";
import { messageOf } from "../core/index.js";
import type { Budget } from "./budget.js";
import { ValueError } from "./errors.js";

const MAX_LENGTH = 1000;
const MAX_KEPT = 100;
const STEPS_TO_COMPILE = 50;

const kept = new Map<string, RE2JS>();

/** RE2 never backtracks, so a match costs at most the pattern's size times the text's length. */
export function matches(text: string, pattern: string, budget: Budget): boolean {
  const compiled = kept.get(pattern) ?? compilePattern(pattern, budget);
  budget.spendOnText(text.length * compiled.programSize());
  return compiled.test(text);
}

function compilePattern(pattern: string, budget: Budget): RE2JS {
  if (pattern.length > MAX_LENGTH) throw new ValueError(`A regular expression may have ${MAX_LENGTH} characters.`);
  let compiled: RE2JS;
  try {
    compiled = RE2JS.compile(pattern);
  } catch (error) {
    throw new ValueError(`Not a regular expression in RE2's syntax: ${messageOf(error)}.`);
  }
  budget.spend(STEPS_TO_COMPILE * (pattern.length + compiled.programSize()));
  if (kept.size >= MAX_KEPT) kept.clear();
  kept.set(pattern, compiled);
  return compiled;
}
