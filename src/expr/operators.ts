import { integerOf, LongInt } from "../core/index.js";
import type { Budget } from "./budget.js";
import { ValueError } from "./errors.js";
import { matches } from "./pattern.js";
import { Duration, Time } from "./time.js";
import { asBoolean, bigIntOf, compare, isEqual, isMap, isNumeric, keyOf, typeOf } from "./values.js";

/** Gives undefined for types that it does not take. */
type Operator = (a: unknown, b: unknown, budget: Budget) => unknown;

function onNumbers(apply: (a: number, b: number, budget: Budget) => unknown): Operator {
  return (a, b, budget) => (typeof a === "number" && typeof b === "number" ? apply(a, b, budget) : undefined);
}

/** As in expr-lang, nil contains nothing and matches nothing. */
function onTexts(apply: (a: string, b: string, budget: Budget) => boolean): Operator {
  return (a, b, budget) => {
    if (a === null || b === null) return false;
    if (typeof a !== "string" || typeof b !== "string") return undefined;
    budget.spendOnText(a.length + b.length);
    return apply(a, b, budget);
  };
}

function ordering(holds: (order: number) => boolean): Operator {
  return (a, b, budget) => {
    if (typeof a === "string") budget.spendOnText(a.length);
    return holds(compare(a, b));
  };
}

function equals(a: unknown, b: unknown, budget: Budget): boolean {
  if (typeof a === typeof b && a !== null && b !== null) budget.spendOnWhole([a, b]);
  return isEqual(a, b);
}

function add(a: unknown, b: unknown, budget: Budget): unknown {
  if (typeof a === "number" && typeof b === "number") return a + b;
  if (typeof a === "string" && typeof b === "string") {
    budget.spendOnText(a.length + b.length);
    return a + b;
  }
  if (a instanceof Duration && b instanceof Time) return add(b, a, budget);
  if (a instanceof Time && b instanceof Duration) return new Time(a.ms + b.ms, a.zone);
  return a instanceof Duration && b instanceof Duration ? new Duration(a.ms + b.ms) : undefined;
}

function subtract(a: unknown, b: unknown, budget: Budget): unknown {
  if (typeof a === "number" && typeof b === "number") return a - b;
  if (a instanceof Time && b instanceof Time) return new Duration(a.ms - b.ms);
  return b instanceof Duration ? add(a, new Duration(-b.ms), budget) : undefined;
}

function multiply(a: unknown, b: unknown): unknown {
  if (typeof a === "number" && typeof b === "number") return a * b;
  if (a instanceof Duration && typeof b === "number") return new Duration(a.ms * b);
  return typeof a === "number" && b instanceof Duration ? new Duration(a * b.ms) : undefined;
}

function remainder(a: number, b: number): number {
  if (b === 0) throw new ValueError("Cannot take the remainder of a division by zero.");
  return a % b;
}

function range(from: number, to: number, budget: Budget): number[] | undefined {
  if (!Number.isInteger(from) || !Number.isInteger(to)) return undefined;
  const length = Math.max(to - from + 1, 0);
  budget.spend(length);
  return Array.from({ length }, (_, index) => from + index);
}

function isIn(needle: unknown, haystack: unknown, budget: Budget): boolean | undefined {
  if (haystack === null) return false;
  if (isMap(haystack)) return keyOf(needle) === undefined ? undefined : Object.hasOwn(haystack, String(needle));
  if (!Array.isArray(haystack)) return undefined;
  budget.spendOnWhole([needle, haystack]);
  return haystack.some((item) => isEqual(item, needle));
}

const OPERATORS: Record<string, Operator> = {
  "==": equals,
  "!=": (a, b, budget) => !equals(a, b, budget),
  "<": ordering((order) => order < 0),
  "<=": ordering((order) => order <= 0),
  ">": ordering((order) => order > 0),
  ">=": ordering((order) => order >= 0),
  "+": add,
  "-": subtract,
  "*": multiply,
  "/": onNumbers((a, b) => a / b),
  "%": onNumbers(remainder),
  "**": onNumbers((a, b) => a ** b),
  "..": onNumbers(range),
  in: isIn,
  contains: onTexts((a, b) => a.includes(b)),
  startsWith: onTexts((a, b) => a.startsWith(b)),
  endsWith: onTexts((a, b) => a.endsWith(b)),
  matches: onTexts(matches),
};

const ON_INTEGERS: Record<string, (a: bigint, b: bigint) => bigint> = {
  "+": (a, b) => a + b,
  "-": (a, b) => a - b,
  "*": (a, b) => a * b,
  "%": (a, b) => a % b,
};
const LARGEST_EXACT = 2n ** 64n;

/** Arithmetic on whole numbers that a double could get wrong. It is exact up to 64 bits. */
function exactly(operator: string, a: unknown, b: unknown): unknown {
  if (!isNumeric(a) || !isNumeric(b) || (Math.abs(Number(a)) < 2 ** 26 && Math.abs(Number(b)) < 2 ** 26)) return;
  const [left, right] = [bigIntOf(a), bigIntOf(b)];
  const result = left !== undefined && right ? ON_INTEGERS[operator]?.(left, right) : undefined;
  if (right === 0n && "+-".includes(operator)) return a;
  return result !== undefined && result <= LARGEST_EXACT && result >= -LARGEST_EXACT ? integerOf(result) : undefined;
}

/** What is left of arithmetic on long integers is done on doubles. */
function asOperands(operator: string, a: unknown, b: unknown): [unknown, unknown] {
  const isArithmetic = (a instanceof LongInt || b instanceof LongInt) && /^[-+*/%]+$/.test(operator);
  return isArithmetic && isNumeric(a) && isNumeric(b) ? [Number(a), Number(b)] : [a, b];
}

export function applyBinary(operator: string, a: unknown, b: unknown, budget: Budget): unknown {
  const result = exactly(operator, a, b) ?? OPERATORS[operator]?.(...asOperands(operator, a, b), budget);
  if (result !== undefined) return result;
  throw new ValueError(
    `${operator} does not take ${typeOf(a)} and ${typeOf(b)}. Convert with int(), float() or string().`,
  );
}

export function applyUnary(operator: string, value: unknown): unknown {
  if (operator === "!") return !asBoolean(value);
  const sign = operator === "-" ? -1 : 1;
  const result = exactly("*", value, sign) ?? multiply(value, sign);
  if (result === undefined) throw new ValueError(`${operator} does not take ${typeOf(value)}.`);
  return result;
}

/** A bound that is nil is open. */
export function slice(target: unknown, from: unknown, to: unknown, budget: Budget): unknown {
  if (typeof target !== "string" && !Array.isArray(target)) throw new ValueError(`Cannot slice ${typeOf(target)}.`);
  const [start, end] = [from ?? 0, to ?? target.length];
  if (typeof start !== "number" || typeof end !== "number") throw new ValueError("A slice's bounds are numbers.");
  const part = target.slice(start, end);
  if (typeof part === "string") budget.spendOnText(part.length);
  else budget.spend(part.length);
  return part;
}
