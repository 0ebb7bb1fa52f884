import { LongInt, toJson } from "../core/index.js";
import { ValueError } from "./errors.js";
import { Duration, Time, Zone } from "./time.js";

/** Only plain objects are maps, so nothing inside an instance of a class can be reached. */
export function isMap(value: unknown): value is Record<string, unknown> {
  if (typeof value !== "object" || value === null) return false;
  const prototype: unknown = Object.getPrototypeOf(value);
  return prototype === Object.prototype || prototype === null;
}

export function typeOf(value: unknown): string {
  if (value === null || value === undefined) return "nil";
  if (typeof value === "number") return Number.isInteger(value) ? "int" : "float";
  if (typeof value === "boolean") return "bool";
  if (typeof value === "string") return "string";
  if (Array.isArray(value)) return "array";
  if (value instanceof LongInt) return "int";
  if (value instanceof Time) return "time.Time";
  if (value instanceof Duration) return "time.Duration";
  if (value instanceof Zone) return "time.Location";
  return isMap(value) ? "map" : "unknown";
}

/** What the data itself holds under a key or at an index, else nil. A negative index counts from the end. */
export function memberOf(target: unknown, key: unknown): unknown {
  if (Array.isArray(target) || typeof target === "string") {
    return Number.isInteger(key) ? (target.at(key as number) ?? null) : null;
  }
  const name = keyOf(key);
  return name !== undefined && isMap(target) && Object.hasOwn(target, name) ? (target[name] ?? null) : null;
}

/** A map's keys are text, so a number or a flag, as `groupBy` may have had, stands for its text. */
export function keyOf(value: unknown): string | undefined {
  if (typeof value === "string") return value;
  return typeof value === "number" || typeof value === "boolean" || value instanceof LongInt
    ? String(value)
    : undefined;
}

/** Undefined for what is not exactly a whole number. */
export function bigIntOf(value: unknown): bigint | undefined {
  return value instanceof LongInt || Number.isSafeInteger(value) ? BigInt(String(value)) : undefined;
}

export function isEqual(a: unknown, b: unknown): boolean {
  if ((a ?? null) === (b ?? null)) return true;
  if (Array.isArray(a) && Array.isArray(b)) return a.length === b.length && a.every((item, i) => isEqual(item, b[i]));
  if (isMap(a) && isMap(b)) {
    const keys = Object.keys(a);
    return (
      keys.length === Object.keys(b).length && keys.every((key) => Object.hasOwn(b, key) && isEqual(a[key], b[key]))
    );
  }
  // SQL and a URL give such an id as text.
  if (a instanceof LongInt || b instanceof LongInt) return keyOf(a) === keyOf(b);
  const areTimes = (a instanceof Time && b instanceof Time) || (a instanceof Duration && b instanceof Duration);
  return areTimes && a.ms === b.ms;
}

/** Negative when `a` comes first. */
export function compare(a: unknown, b: unknown): number {
  if (typeof a === "number" && typeof b === "number") return a === b ? 0 : a - b;
  if (isNumeric(a) && isNumeric(b)) {
    const [left, right] = [bigIntOf(a) ?? Number(a), bigIntOf(b) ?? Number(b)];
    return Number(left > right) - Number(left < right);
  }
  if (typeof a === "string" && typeof b === "string") return Number(a > b) - Number(a < b);
  if ((a instanceof Time && b instanceof Time) || (a instanceof Duration && b instanceof Duration)) return a.ms - b.ms;
  throw new ValueError(`Cannot compare ${typeOf(a)} with ${typeOf(b)}. Convert one with int(), float() or string().`);
}

export function isNumeric(value: unknown): value is number | LongInt {
  return typeof value === "number" || value instanceof LongInt;
}

export function asBoolean(value: unknown): boolean {
  if (typeof value === "boolean") return value;
  throw new ValueError(`Expected true or false but got ${typeOf(value)}. Compare it with something.`);
}

/** A value as it stands in text: nil is empty, arrays and maps are JSON. */
export function textOf(value: unknown): string {
  return Array.isArray(value) || isMap(value) ? toJson(value) : String(value ?? "");
}
