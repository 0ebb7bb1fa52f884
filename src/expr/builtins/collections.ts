import type { Args, ExprFunction } from "../args.js";
import { compare, isMap, memberOf, textOf, typeOf } from "../values.js";

function len(args: Args): number {
  const value = args.any(0);
  if (Array.isArray(value)) return value.length;
  if (isMap(value)) return Object.keys(args.map(0)).length;
  if (typeof value !== "string") return args.refuse(0, "an array, a map or a string");
  let characters = 0;
  for (const _ of args.text(0)) characters++;
  return characters;
}

/** The items in the order of their keys. The argument at `orderAt` may be "asc" or "desc". */
export function sortByKeys(items: unknown[], keys: unknown[], args: Args, orderAt: number): unknown[] {
  const order = args.text(orderAt, "asc");
  if (order !== "asc" && order !== "desc") args.refuse(orderAt, '"asc" or "desc"');
  args.budget.spendOnWhole(keys);
  args.budget.spend(items.length * Math.log2(items.length + 1));
  const direction = order === "asc" ? 1 : -1;
  return [...items.keys()].sort((a, b) => direction * compare(keys[a], keys[b])).map((index) => items[index]);
}

/** The same text for equal values, whatever the order of their keys. */
function identityOf(value: unknown): string {
  const sorted = (map: object): object => Object.fromEntries(Object.entries(map).sort(([a], [b]) => compare(a, b)));
  return typeOf(value) + JSON.stringify(value, (_, inner: unknown) => (isMap(inner) ? sorted(inner) : inner));
}

function uniq(args: Args): unknown[] {
  args.whole(0);
  return [...new Map(args.list(0).map((item) => [identityOf(item), item])).values()];
}

function flatten(args: Args): unknown[] {
  args.whole(0);
  return args.list(0).flat(Infinity);
}

function fromPairs(args: Args): Record<string, unknown> {
  args.whole(0);
  const pairs = args.list(0).map((pair): [string, unknown] => {
    return Array.isArray(pair) && pair.length === 2 ? [textOf(pair[0]), pair[1]] : args.refuse(0, "an array of pairs");
  });
  return Object.fromEntries(pairs);
}

export const COLLECTION_FUNCTIONS: Record<string, ExprFunction> = {
  len,
  get: (args) => memberOf(args.any(0), args.any(1)),
  first: (args) => memberOf(args.any(0), 0),
  last: (args) => memberOf(args.any(0), -1),
  take: (args) => args.list(0).slice(0, Math.max(args.integer(1), 0)),
  reverse: (args) => args.list(0).toReversed(),
  sort: (args) => sortByKeys(args.list(0), args.list(0), args, 1),
  concat: (args) => args.values.flatMap((_, index) => args.list(index)),
  flatten,
  uniq,
  keys: (args) => Object.keys(args.map(0)),
  values: (args) => Object.values(args.map(0)),
  toPairs: (args) => Object.entries(args.map(0)),
  fromPairs,
};
