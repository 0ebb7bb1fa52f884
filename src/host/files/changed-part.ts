import { countBreaks } from "../../core/index.js";

// A change is nearly always small, so what looks at it need not go through a large file's lines.

const STEP = 16 * 1024;
/** A smaller text is cheap to take whole, and a diff of the whole can place its hunks best. */
const LEAST_CHARACTERS = 256 * 1024;
/** More than any diff shows around a change. */
const MARGIN_LINES = 20;

export interface ChangedPart {
  before: string;
  after: string;
  /** How many lines come before both. */
  skipped: number;
}

/** Two texts without most of the lines that they share at the start and at the end. */
export function changedPart(before: string, after: string): ChangedPart {
  const shorter = Math.min(before.length, after.length);
  if (shorter < LEAST_CHARACTERS) return { before, after, skipped: 0 };
  let [head, tail] = [0, 0];
  const endOf = (text: string, step: number): string => text.slice(text.length - tail - step, text.length - tail);
  for (let step = STEP; step >= 1; step /= 4) {
    while (head + step <= shorter && before.slice(head, head + step) === after.slice(head, head + step)) head += step;
  }
  for (let step = STEP; step >= 1; step /= 4) {
    while (head + tail + step <= shorter && endOf(before, step) === endOf(after, step)) tail += step;
  }
  let [start, end] = [head, before.length - tail];
  for (let line = 0; line < MARGIN_LINES; line++) {
    start = start < 2 ? 0 : before.lastIndexOf("\n", start - 2) + 1;
    end = before.indexOf("\n", end) + 1 || before.length;
  }
  return {
    before: before.slice(start, end),
    after: after.slice(start, after.length - (before.length - end)),
    skipped: countBreaks(before, start),
  };
}
