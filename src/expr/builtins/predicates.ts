import type { Args } from "../args.js";
import { ValueError } from "../errors.js";
import { asBoolean, textOf, typeOf } from "../values.js";
import { sortByKeys } from "./collections.js";

/** The second argument of `filter` and its like, evaluated with `#`, `#index` and `#acc` set. */
export type Predicate = (item: unknown, index: number, accumulator?: unknown) => unknown;
export type PredicateFunction = (items: unknown[], predicate: Predicate, args: Args) => unknown;

function test(predicate: Predicate): (item: unknown, index: number) => boolean {
  return (item, index) => asBoolean(predicate(item, index));
}

function map(items: unknown[], predicate: Predicate): unknown[] {
  return items.map((item, index) => predicate(item, index));
}

function sum(items: unknown[], predicate: Predicate): number {
  let total = 0;
  for (const value of map(items, predicate)) {
    if (typeof value !== "number") throw new ValueError(`sum() adds numbers but met ${typeOf(value)}.`);
    total += value;
  }
  return total;
}

function groupBy(items: unknown[], predicate: Predicate, { budget }: Args): Record<string, unknown[]> {
  const keys = map(items, predicate);
  budget.spendOnWhole(keys);
  const groups = new Map<string, unknown[]>();
  for (const [index, key] of keys.map(textOf).entries()) {
    const group = groups.get(key) ?? [];
    group.push(items[index]);
    groups.set(key, group);
  }
  return Object.fromEntries(groups);
}

function reduce(items: unknown[], predicate: Predicate, args: Args): unknown {
  const step = (accumulator: unknown, item: unknown, index: number): unknown => predicate(item, index, accumulator);
  if (args.values.length > 2) return items.reduce(step, args.any(2));
  if (items.length === 0) throw new ValueError("reduce() needs an initial value for an empty array.");
  return items.reduce(step);
}

const indexOrNil = (index: number): number | null => (index < 0 ? null : index);

export const PREDICATE_FUNCTIONS: Record<string, PredicateFunction> = {
  all: (items, predicate) => items.every(test(predicate)),
  any: (items, predicate) => items.some(test(predicate)),
  none: (items, predicate) => !items.some(test(predicate)),
  one: (items, predicate) => items.filter(test(predicate)).length === 1,
  count: (items, predicate) => items.filter(test(predicate)).length,
  filter: (items, predicate) => items.filter(test(predicate)),
  find: (items, predicate) => items.find(test(predicate)),
  findLast: (items, predicate) => items.findLast(test(predicate)),
  findIndex: (items, predicate) => indexOrNil(items.findIndex(test(predicate))),
  findLastIndex: (items, predicate) => indexOrNil(items.findLastIndex(test(predicate))),
  sortBy: (items, predicate, args) => sortByKeys(items, map(items, predicate), args, 2),
  map,
  sum,
  groupBy,
  reduce,
};
