import fc from "fast-check";
import { beforeEach, expect, test } from "vitest";
import { needProgram } from "../../../test/support/programs.js";
import { hostileText, workflowSpace } from "../../../test/support/workflows.js";

beforeEach((context) => void needProgram(context, "python3"));

/** Each expression, with @ for the block, and its text, with @ for the value. */
const PLACES = [
  ["@", "@"],
  [`"@" + '@' + u"@"`, "@@@"],
  [`"""a "@" b""" + '''@'''`, 'a "@" b@'],
  [String.raw`"\@ \\@ \"@ \t@"`, '\\@ \\@ "@ \t@'],
  [String.raw`r"\d@\d" + R'''\@ '@' ''' + r"\"@@"`, `\\d@\\d\\@ '@' \\"@@`],
  [`f"{1 + 1} @ {'#'}" + F'''@{2:>2}'''`, "2 @ #@ 2"],
  [String.raw`rf"\d{1}@{2}" + fr'@'`, "\\d1@2@"],
  [String.raw`(b"@" + rb'\d@').decode()`, "@\\d@"],
  ["'#' + ( # it's \"@\n@)", "#@"],
];

const python = (expression) => {
  const script = `import json\nprint(json.dumps({"value": ${expression}}))`.replaceAll("@", "{{ get('q') }}");
  return workflowSpace({ py: { python: { script } } });
};

test("generated values stay data in every place of a script", async () => {
  const q = fc.sample(hostileText, { seed: 4, numRuns: 25 });
  const places = PLACES.map(([expression]) => expression).join(",\n");
  const space = await python(`[${q.map((_, index) => `[${places.replaceAll("@", `{{ q.${index} }}`)}]`)}]`);
  const value = q.map((text) => PLACES.map(([, shown]) => shown.replaceAll("@", () => text)));
  expect(await space.output({ q })).toEqual({ value });
  expect(space.has("hacked")).toBe(false);
});

test("a bare block keeps its type, through json() too", async () => {
  const q = { a: [1, -2.5, null, true], "'": "5" };
  const space = await python("[@, {{ json(get('q')) }}, json.loads('@')]");
  expect(await space.output({ q })).toEqual({ value: [q, q, q] });
});

test("an f-string's braces take only a number", async () => {
  const space = await python('f"{1.5:.@f} { @ }"');
  expect(await space.output({ q: 2 })).toEqual({ value: "1.50 2" });
  expect(await space.text("w", { q: "json" })).toMatch(/inside an f-string's braces/);
});

test("a value may be large", async () => {
  expect(await (await python('len("@")')).output({ q: "é".repeat(500_000) })).toEqual({ value: 500_000 });
});

test.for(["{{ get('q') }}", "pass\n{{ raw(get('q')) }}"])("%j is code on purpose", async (script) => {
  expect(await (await workflowSpace({ py: { python: { script } } })).output({ q: "print('a' * 2)" })).toBe("aa\n");
});
