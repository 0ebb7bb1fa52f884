import fc from "fast-check";
import { expect, test } from "vitest";
import { BUILTINS } from "./builtins/index.js";
import { PREDICATE_FUNCTIONS } from "./builtins/predicates.js";
import { evaluate } from "./compile.js";
import { ExprError } from "./errors.js";

const options = { seed: 4, numRuns: Number(process.env.FUZZ_RUNS ?? 2000) };
const FUNCTIONS = Object.keys({ ...BUILTINS, ...PREDICATE_FUNCTIONS });
const OPERATORS = "+ - * / % ** .. == != < >= && || ?? in contains matches".split(" ");
const VALUES = "0 -1 2.5 1e99 (0/0) '' 'a' '(' nil true x x.a [] [1,'a'] {} now() duration('1h')".split(" ");
const PUNCTUATION = "( ) [ ] { } , : ; ? ?. . | # = ! not let if else ' \" ` \\ /* //".split(" ");

function givesValueOrExprError(source) {
  try {
    expect(evaluate(source, { x: { a: [1, 2] } })).toBeDefined();
  } catch (error) {
    if (!(error instanceof ExprError)) throw error;
    expect(error.offset).toBeLessThanOrEqual(source.length);
  }
}

test("any text gives a value or an error with a position", () => {
  const words = fc.oneof(...[FUNCTIONS, OPERATORS, VALUES, PUNCTUATION].map((list) => fc.constantFrom(...list)));
  const soup = fc.array(words).map((parts) => parts.join(" "));
  fc.assert(fc.property(fc.oneof(soup, fc.string(), fc.string({ unit: "binary" })), givesValueOrExprError), options);
});

test("so does any operator or builtin, whatever it is given", () => {
  const { expression } = fc.letrec((tie) => ({
    expression: fc.oneof({ maxDepth: 2 }, fc.constantFrom(...VALUES), tie("call"), tie("operation")),
    call: fc
      .tuple(fc.constantFrom(...FUNCTIONS), fc.array(tie("expression"), { maxLength: 3 }))
      .map(([name, args]) => `${name}(${args})`),
    operation: fc
      .tuple(tie("expression"), fc.constantFrom(...OPERATORS), tie("expression"))
      .map((parts) => `(${parts.join(" ")})`),
  }));
  fc.assert(fc.property(expression, givesValueOrExprError), options);
});

test("JSON is an expression for itself", () => {
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(fc.integer(), fc.boolean(), fc.string({ unit: "binary" }), tie("array"), tie("map")),
    array: fc.array(tie("value"), { maxLength: 3 }),
    map: fc.dictionary(fc.string(), tie("value"), { maxKeys: 3 }),
  }));
  const roundTrips = (json) => void expect(JSON.stringify(evaluate(json))).toBe(json);
  fc.assert(fc.property(value.map(JSON.stringify), roundTrips), { ...options, numRuns: 500 });
});

test("arithmetic binds as it does on paper", () => {
  const agrees = (a, b, c, d) => void expect(evaluate(`${a} - ${b} * ${c} - ${d} / 2`)).toBe(a - b * c - d / 2);
  fc.assert(fc.property(fc.nat(), fc.nat(1e6), fc.nat(), fc.nat(), agrees), { ...options, numRuns: 500 });
});

test("64-bit integers are exact", () => {
  const long = fc.bigInt(-(2n ** 62n), 2n ** 62n);
  function agrees(a, b) {
    const results = evaluate(`toJSON([${a} + ${b}, ${a} - ${b}, ${a} < ${b}, fromJSON('[${a}]')[0] == int('${a}')])`);
    expect(results).toBe(`[${a + b},${a - b},${a < b},true]`);
  }
  fc.assert(fc.property(long, long, agrees), { ...options, numRuns: 500 });
});
