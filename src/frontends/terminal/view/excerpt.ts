import { plural } from "../../../core/index.js";
import { dim, red } from "../text.js";

const [TAIL, FAILED_TAIL, MOST_FAULTS] = [8, 5, 8];

/** How test runners and compilers start or mark a failure. Names such as `error_test.go` and `0 errors` do not count. */
const FAULT =
  /^\s*(?:not ok\b|E {2,}|[✗✖✕×✘●] )|\b(?:FAIL(?:ED|URE)?|ERROR|FATAL)\b|\b(?:\w*(?:[eE]rror|Exception)(?:\[\w+\]| [A-Z]+\d+)?|fatal|panic): |\bpanicked at\b|^\s*\d+:\d+\s+error\b/;
const TALLY = /\b[1-9]\d* (?:failed|failing|failures?|errors?)\b/;
const PASSED = /^\s*(?:ok\b|[✓✔√]|PASS)|\bPASSED\b/;

/** The lines of a long output that matter most: its end, where the summary is, and what says why it failed. What is left out of a partial one cannot be counted. */
export function excerptOf(lines: string[], ok: boolean, isPartial = false): string[] {
  const faults = new Set<number>();
  for (const [index, line] of lines.entries()) {
    const start = line.slice(0, 300);
    if (FAULT.test(start) && !PASSED.test(start) && faults.add(index).size === MOST_FAULTS) break;
  }
  // A pipe into `tail` hides a failure's exit code, so a few are shown even then.
  const early = [...faults].slice(0, ok ? 3 : undefined);
  // With room to spare, the lines after each, which tend to say what was expected.
  const context = ok ? 0 : Math.min(Math.floor(MOST_FAULTS / (early.length || 1)) - 1, 3);
  const wanted = new Set(early.flatMap((at) => Array.from({ length: context + 1 }, (_, step) => at + step)));
  wanted.add(lines.findLastIndex((line) => TALLY.test(line.slice(0, 300))));
  const tailFrom = lines.length - (early.length > 0 && !ok ? FAILED_TAIL : TAIL);

  const rows: string[] = [];
  let [next, hint] = [0, " · Ctrl+O"];
  for (const [index, line] of lines.entries()) {
    if (index < tailFrom && !(wanted.has(index) && line.trim())) continue;
    if (index - next === 1) rows.push(dim(lines[next] ?? ""));
    else if (index > next) {
      const noun = next === 0 ? "earlier line" : "more line";
      rows.push(dim(`… ${isPartial ? `${noun}s` : plural(index - next, noun)}${hint}`));
      hint = "";
    }
    rows.push(faults.has(index) && !ok ? red(line) : dim(line));
    next = index + 1;
  }
  return rows;
}
