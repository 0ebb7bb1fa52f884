import { expect, test } from "vitest";
import { excerptOf } from "./excerpt.js";

const noise = (count) => Array.from({ length: count }, (_, index) => `ok ${index} - handles Error: ${index}`);

test.each([
  ["TAP", "not ok 12 - adds"],
  ["pytest", "E       assert 1 == 2"],
  ["Go", "--- FAIL: TestAdd (0.00s)"],
  ["rustc", "error[E0308]: mismatched types"],
  ["a Rust test", "thread 'adds' panicked at src/lib.rs:4:5:"],
  ["tsc", "a.ts(1,7): error TS2322: Type 'string' is not assignable"],
  ["gcc", "a.c:3:5: error: unknown type name"],
  ["ESLint", "  12:3  error  'a' is never used"],
  ["a tally", "Tests  1 failed | 80 passed"],
])("a failure in the words of %s is shown from the middle of a long output", (_name, line) => {
  const rows = excerptOf([...noise(50), line, ...noise(50)], false);
  expect(rows.slice(0, 2)).toEqual(["… 50 earlier lines · Ctrl+O", line]);
  expect(rows.length).toBeLessThan(15);
});

test("a flood of failures stays short", () => {
  expect(excerptOf(Array(5000).fill("FAIL a"), false)).toHaveLength(14);
});
