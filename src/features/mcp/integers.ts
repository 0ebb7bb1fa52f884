// An integer beyond 2^53 reaches a tool as text. Where a server's schema wants a number, it leaves as one, digit for digit.

import { randomUUID } from "node:crypto";
import type { Arguments, Schema } from "../../core/index.js";
import { integerOf, isRecord, quoteLongIntegers, toJson } from "../../core/index.js";

type Form = Schema & { anyOf?: Form[] };

/** No model can guess it, so no other text is taken for a number. */
const MARK = randomUUID();
const MARKED = new RegExp(`"${MARK}(-?\\d+)"`, "g");

const branchesOf = (form: Form): Form[] => [form, ...(form.anyOf ?? []).flatMap(branchesOf)];

function wantsNumber(forms: Form[]): boolean {
  const types = forms.flatMap(({ type = [] }) => type);
  return (types.includes("integer") || types.includes("number")) && !types.includes("string");
}

/** Unlike `coerce`, this looks into unions and maps, which a server's schemas are full of. */
export function restoreLongIntegers(given: Form[], value: unknown): unknown {
  const forms = given.flatMap(branchesOf);
  if (typeof value === "string") return /^-?\d{16,}$/.test(value) && wantsNumber(forms) ? integerOf(value) : value;
  if (Array.isArray(value)) {
    const ofItems = forms.flatMap(({ items }) => items ?? []);
    return value.map((item) => restoreLongIntegers(ofItems, item));
  }
  if (!isRecord(value) || Object.getPrototypeOf(value) !== Object.prototype) return value;
  const formsAt = (key: string): Form[] =>
    forms.map(({ properties, additionalProperties }) => properties?.[key] ?? additionalProperties).filter(isRecord);
  return Object.fromEntries(
    Object.entries(value).map(([key, inner]) => [key, restoreLongIntegers(formsAt(key), inner)]),
  );
}

/** The SDK writes the JSON, so long integers pass through it as marked texts, which `unmark` makes numbers again. */
export function mark(args: Arguments): Arguments {
  return JSON.parse(quoteLongIntegers(toJson(args), MARK));
}

export function unmark(json: string): string {
  return json.replace(MARKED, "$1").replaceAll(MARK, "");
}
