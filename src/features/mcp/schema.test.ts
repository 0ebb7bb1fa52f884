import { expect, test } from "vitest";
import { findFaults } from "../../core/validate.js";
import { toParameters } from "./schema.js";

const object = (properties, more = {}) => ({ type: "object", properties, ...more });
const string = { type: "string" };

test.each([
  ["nothing", {}, object({})],
  ["no properties", { type: "object", $schema: "x", required: ["ghost"] }, object({})],
  [
    "a recursive reference",
    { $ref: "#/$defs/a~1b", $defs: { "a/b": object({ name: string, next: { $ref: "#/$defs/a~1b" } }) } },
    object({ name: string, next: {} }),
  ],
  [
    "a reference that leads nowhere",
    object({ a: { $ref: "other.json", description: "d" } }),
    object({ a: { description: "d" } }),
  ],
  [
    "parts at the root",
    { allOf: [object({ a: string }, { required: ["a"] }), object({ b: string })], required: ["b"] },
    object({ a: string, b: string }, { required: ["a", "b"] }),
  ],
  [
    "a choice at the root",
    { oneOf: [object({ kind: { const: "a" }, a: string }, { required: ["a"] }), object({ kind: { const: "b" } })] },
    object({ kind: { anyOf: [{ enum: ["a"] }, { enum: ["b"] }] }, a: string }),
  ],
  [
    "other dialects",
    object({
      any: true,
      tuple: { type: "array", items: [string] },
      old: { type: "number", required: true, exclusiveMinimum: true, minimum: 0, nullable: true },
      python: { type: "string", pattern: "(?P<x>a)", format: "path" },
    }),
    object({
      any: {},
      tuple: { type: "array", items: {} },
      old: { type: ["number", "null"], minimum: 0 },
      python: { type: "string", description: "(format: path) (pattern: (?P<x>a))" },
    }),
  ],
])("normalises %s", (_, schema, parameters) => {
  expect(toParameters(schema).parameters).toEqual(parameters);
});

test("references that multiply give a small schema that still takes the value", () => {
  const level = (n) => object(Object.fromEntries([..."abcdefgh"].map((key) => [key, { $ref: `#/$defs/${n + 1}` }])));
  const { parameters } = toParameters({ ...level(-1), $defs: Array.from({ length: 30 }, (_, n) => level(n)) });
  expect(JSON.stringify(parameters).length).toBeLessThan(50_000);
  expect(findFaults(parameters, { a: { b: { c: {} } } })).toEqual([]);
});
