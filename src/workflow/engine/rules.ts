import { Budget } from "../../expr/budget.js";
import { matches } from "../../expr/pattern.js";
import { isEqual, isMap, textOf } from "../../expr/values.js";
import type { RULE_TYPES, Rule, ValidationsSpec } from "../format/schemas.js";
import type { Violation } from "./errors.js";

const isText = (value: unknown, pattern: RegExp): boolean => typeof value === "string" && pattern.test(value);

const TYPES: Record<(typeof RULE_TYPES)[number], (value: unknown) => boolean> = {
  string: (value) => typeof value === "string",
  integer: Number.isInteger,
  number: (value) => typeof value === "number",
  boolean: (value) => typeof value === "boolean",
  array: Array.isArray,
  object: isMap,
  email: (value) => isText(value, /^[^\s@]+@[^\s@.]+(\.[^\s@.]+)+$/),
  url: (value) => isText(value, /^https?:\/\//i) && URL.canParse(String(value)),
  uuid: (value) => isText(value, /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i),
  date: (value) => isText(value, /^\d{4}-\d\d-\d\d(T|$)/) && !Number.isNaN(Date.parse(String(value))),
};

/** The rules by their field, in whichever of the three ways they are written. */
export function rulesOf({ rules = [], properties, fields }: ValidationsSpec): [string, Rule][] {
  const named = properties ?? fields;
  return named ? Object.entries(named) : rules.map((rule) => [rule.field, rule]);
}

export function findViolations(spec: ValidationsSpec, read: (field: string) => unknown): Violation[] {
  const missing = (spec.required ?? []).filter((field) => isEmpty(read(field)));
  const violations: Violation[] = missing.map((field) => ({
    field,
    type: "required",
    message: `${field} is required`,
  }));
  for (const [field, rule] of rulesOf(spec)) {
    const value = read(field);
    const broken = value === null ? undefined : findBreach(rule, value);
    if (broken)
      violations.push({ field, type: rule.type ?? "value", message: rule.message ?? `${field} must ${broken}`, value });
  }
  return violations;
}

function isEmpty(value: unknown): boolean {
  return value === null || value === "" || (typeof value === "object" && Object.keys(value).length === 0);
}

/** The first demand that a value does not meet, worded to follow "must". */
function findBreach(rule: Rule, value: unknown): string | undefined {
  if (rule.type && !TYPES[rule.type](value)) return `be of type ${rule.type}`;
  if (rule.enum && !rule.enum.some((choice) => isEqual(choice, value)))
    return `be one of ${rule.enum.map(textOf).join(", ")}`;
  if (typeof value === "number") return outside(value, rule.min ?? rule.minimum, rule.max ?? rule.maximum, "be", "");
  if (Array.isArray(value)) return outside(value.length, rule.minItems, rule.maxItems, "have", " items");
  if (typeof value !== "string") return undefined;
  if (rule.pattern && !matches(value, rule.pattern, new Budget())) return `match ${rule.pattern}`;
  return outside([...value].length, rule.minLength, rule.maxLength, "have", " characters");
}

function outside(
  size: number,
  least: number | undefined,
  most: number | undefined,
  verb: string,
  unit: string,
): string | undefined {
  if (least !== undefined && size < least) return `${verb} at least ${least}${unit}`;
  return most !== undefined && size > most ? `${verb} at most ${most}${unit}` : undefined;
}
