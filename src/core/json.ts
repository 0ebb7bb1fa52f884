// JSON that keeps every digit of a 64-bit id.
import { attempt } from "./errors.js";

/** A whole number that a double would round. Where it is not known, it passes for its digits as text. */
export class LongInt {
  constructor(readonly digits: string) {}

  toString(): string {
    return this.digits;
  }

  valueOf(): number {
    return Number(this.digits);
  }

  toJSON(): string {
    return isWriting ? MARK + this.digits : this.digits;
  }
}

/** Random, so that no text can pose as a number. */
const MARK = `long${Math.random().toString(36).slice(2)}:`;
const MARKED = new RegExp(`"${MARK}(-?\\d+)"`, "g");
let isWriting = false;

/** The number that digits stand for, exactly. */
export function integerOf(digits: string | bigint): number | LongInt {
  return Number.isSafeInteger(Number(digits)) ? Number(digits) : new LongInt(String(BigInt(digits)));
}

/** JSON text in which each integer that a double would round is a string, after `prefix`. */
export function quoteLongIntegers(text: string, prefix = ""): string {
  if (!/\d{16}/.test(text)) return text;
  return text.replace(/"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g, (token) =>
    /^-?[1-9]\d*$/.test(token) && !Number.isSafeInteger(Number(token)) ? `"${prefix}${token}"` : token,
  );
}

/** Undefined for text that is not JSON. */
export function fromJson(text: string): unknown {
  const quoted = quoteLongIntegers(text, MARK);
  return attempt(() => (quoted === text ? JSON.parse(text) : JSON.parse(quoted, revive)));
}

function revive(_: string, value: unknown): unknown {
  return typeof value === "string" && value.startsWith(MARK) ? new LongInt(value.slice(MARK.length)) : value;
}

export function toJson(value: unknown, indent?: number): string {
  isWriting = true;
  try {
    const text = JSON.stringify(value ?? null, null, indent);
    return text.includes(MARK) ? text.replace(MARKED, "$1") : text;
  } finally {
    isWriting = false;
  }
}
