import fc from "fast-check";
import { expect, test } from "vitest";
import { loadFiles, respond, workflowFiles } from "../../../test/support/workflows.js";
import { parseYaml } from "../format/yaml.js";
import { requestKeys } from "./request-keys.js";
import { compileTemplate } from "./template.js";

test.each([
  ["{{ n }}", 5],
  ["{{ q }} and {{ n }}", "a b and 5"],
  ["<{{ get('o') }}{{ get('absent') }}{{ absent.x }}>", '<{"k":[1]}>'],
  ["{{ o.k.0 }}", 1],
  ["{{ {a: {b: '}}'}} }}", { a: { b: "}}" } }],
  ['{"a":{"b":{{ n }}}}', '{"a":{"b":5}}'],
  ["get('n') * 2", 10],
  ["input.n + input('n') + input('absent', 1)", 11],
  ["[get('name'), get('name', 'World'), get('n', 'header'), get('x-key')]", ["w", "World", null, "k"]],
  ["[request.headers['X-Key'], request.header('X-KEY'), info('request.method')]", ["k", "k", "POST"]],
  ["[workflow.metadata.name, get('resource.out.actionId'), env('A'), env('constructor')]", ["w", "out", "1", ""]],
  ["[default('', 1), safe(input, 'o.x.y'), urlencode(get('q')), fromJSON('{')]", [1, null, "a+b", null]],
  ["[where([{s: 1}, {s: 3}], 's', 2), ternary(1, 'a', 'b'), json([nil])]", [[{ s: 3 }], "b", "[null]"]],
  [
    "[file('d/b.txt'), file('d/*', 'count'), file('d/*', 'mime:text/*', 'first'), file('d')]",
    ["B", 2, "B", ["d/a.bin", "d/b.txt"]],
  ],
  ...["24/7", "2025/11/12", "9 - 17", "config.yaml", "error.log", "input.txt"].map((text) => [text, text]),
  ...["notes.txt", "/api/v1", "Done - thanks", "text/html", "https://a.example/b", "a {{ b"].map((text) => [
    text,
    text,
  ]),
])("%s", async (text, expected) => {
  const files = { ...workflowFiles("w", { out: respond(text) }), "d/a.bin": "A", "d/b.txt": "B" };
  const { run, faults } = await loadFiles(files, { env: { A: "1" } });
  const { data } = await run({ n: 5, q: "a b", o: { k: [1] } }, { request: { headers: { "x-key": "k" } } });
  expect({ data, faults }).toEqual({ data: expected, faults: [] });
});

test("a value is never evaluated again", async () => {
  const out = { items: ["{{ [get('q')] }}"], before: ["set('kept', get('item'))"], ...respond("<{{ kept }}>") };
  const { run } = await loadFiles(workflowFiles("w", { out }));
  const text = fc
    .array(fc.oneof(fc.string(), fc.constantFrom("{{ 1 + 1 }}", "get('q')", "$&")))
    .map((parts) => parts.join(""));
  const staysText = async (q) => void expect((await run({ q })).data[0].data).toBe(`<${q}>`);
  await fc.assert(fc.asyncProperty(text, staysText), { seed: 4 });
});

test("a template tells the author's text from values, and marks raw and whole blocks", () => {
  const template = (text) => compileTemplate(parseYaml(JSON.stringify(text), "a.yaml", []));
  const block = (raw) => expect.objectContaining({ evaluate: expect.any(Function), raw });
  expect(template("ls {{ raw(get('a')) }} '{{ b }}'")).toEqual({
    pieces: ["ls ", block(true), " '", block(false), "'"],
  });
  expect(template("{{ a }}\n").whole).toEqual(block(false));
  expect(template("{{ a }} {{ b }}").whole).toBeUndefined();
});

test("request keys are those that are read or validated, and that nothing else supplies", async () => {
  const validations = { required: ["n"], rules: [{ field: "n", type: "integer", max: 9 }] };
  const before = ["set('made', get('made', '') + get('q'))", "set('tidy', trim(get('tidy')))"];
  const reads = ["{{ plain }}", "input.dotted", "get('first')", "get('made')", "get('path')", "get('h', 'header')"];
  const resources = { idle: respond("get('unused')"), first: { validations, before }, out: respond(reads, ["first"]) };
  const { catalog } = await loadFiles(workflowFiles("w", resources));
  expect(requestKeys(catalog.workflows[0])).toEqual([
    { name: "n", schema: { type: "integer", maximum: 9 }, required: true },
    ...["q", "tidy", "plain", "dotted"].map((name) => ({ name, schema: {}, required: false })),
  ]);
});
