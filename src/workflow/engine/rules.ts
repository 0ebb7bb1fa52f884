import { coerce, LongInt } from "../../core/index.js";
import { Budget } from "../../expr/budget.js";
import { matches } from "../../expr/pattern.js";
import { isEqual, isMap, isNumeric, textOf } from "../../expr/values.js";
import type { ValidationRule, ValidationsSpec } from "../format/schemas.js";
import type { Violation } from "./errors.js";

const isText = (value: unknown, pattern: RegExp): boolean => typeof value === "string" && pattern.test(value);

const TYPES: Record<NonNullable<ValidationRule["type"]>, (value: unknown) => boolean> = {
  string: (value) => typeof value === "string",
  integer: (value) => Number.isInteger(value) || value instanceof LongInt,
  number: isNumeric,
  boolean: (value) => typeof value === "boolean",
  array: Array.isArray,
  object: isMap,
  email: (value) => isText(value, /^[^\s@]+@[^\s@.]+(\.[^\s@.]+)+$/),
  url: (value) => isText(value, /^https?:\/\//i) && URL.canParse(String(value)),
  uuid: (value) => isText(value, /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i),
  date: (value) => isText(value, /^\d{4}-\d\d-\d\d(T|$)/) && isDate(String(value)),
};

/** A rule whose limits are under JSON Schema's names, and whose type may be implied by them. */
export type FieldRule = Omit<ValidationRule, "min" | "max"> & { isUntyped: boolean };

/** The rules by their field, in whichever of the three ways they are written. */
export function rulesOf({ rules = [], properties = {}, fields = {} }: ValidationsSpec): [string, FieldRule][] {
  const listed = rules.map((rule): [string, ValidationRule] => [rule.field, rule]);
  return [...listed, ...Object.entries(properties), ...Object.entries(fields)].map(([field, written]) => {
    const rule = { ...written, minimum: written.min ?? written.minimum, maximum: written.max ?? written.maximum };
    return [field, { ...rule, type: rule.type ?? impliedType(rule), isUntyped: !rule.type }];
  });
}

/** Without it, a value of another type would pass any limit. */
function impliedType(rule: ValidationRule): ValidationRule["type"] {
  if ((rule.minimum ?? rule.maximum) !== undefined) return "number";
  if ((rule.minItems ?? rule.maxItems) !== undefined) return "array";
  return (rule.pattern ?? rule.minLength ?? rule.maxLength) === undefined ? undefined : "string";
}

/** `read` gives all the values that a request has for a field. */
export function findViolations(spec: ValidationsSpec, read: (field: string) => unknown[]): Violation[] {
  const missing = (spec.required ?? []).filter((field) => isMissing(read(field)));
  const violations = missing.map((field): Violation => ({ field, type: "required", message: `${field} is required` }));
  for (const [field, rule] of rulesOf(spec)) {
    for (const value of read(field)) {
      // Where the author asked for no type, a query's "5" is held to the limits of a number.
      const isLoose = rule.isUntyped && typeof value !== "object" && rule.type !== "array";
      const broken = findBreach(rule, isLoose ? coerce({ type: rule.type }, value) : value);
      if (!broken) continue;
      violations.push({ field, type: rule.type ?? "value", message: rule.message ?? `${field} must ${broken}`, value });
    }
  }
  return violations;
}

function isMissing(values: unknown[]): boolean {
  const isEmpty = (value: unknown): boolean => ["", [], {}].some((empty) => isEqual(empty, value));
  return values.length === 0 || values.some(isEmpty);
}

/** `Date.parse` alone takes February 31 for a day in March. */
function isDate(text: string): boolean {
  return !Number.isNaN(Date.parse(text)) && new Date(text.slice(0, 10)).toISOString().startsWith(text.slice(0, 10));
}

/** The first demand that a value does not meet, worded to follow "must". */
function findBreach(rule: FieldRule, value: unknown): string | undefined {
  if (rule.type && !TYPES[rule.type](value)) return `be of type ${rule.type}`;
  if (rule.enum && !rule.enum.some((choice) => isEqual(choice, value)))
    return `be one of ${rule.enum.map(textOf).join(", ")}`;
  if (isNumeric(value)) return outside(Number(value), rule.minimum, rule.maximum);
  if (Array.isArray(value)) return outside(value.length, rule.minItems, rule.maxItems, "items");
  if (typeof value !== "string") return undefined;
  if (rule.pattern && !matches(value, rule.pattern, new Budget())) return `match ${rule.pattern}`;
  return outside([...value].length, rule.minLength, rule.maxLength, "characters");
}

/** With a `unit`, the size is a count of those. */
function outside(size: number, least = -Infinity, most = Infinity, unit?: string): string | undefined {
  const bound = (size < least && `at least ${least}`) || (size > most && `at most ${most}`);
  if (!bound) return undefined;
  return unit ? `have ${bound} ${unit}` : `be ${bound}`;
}
