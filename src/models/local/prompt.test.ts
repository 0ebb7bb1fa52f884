import { expect, test } from "vitest";
import { chatFormat } from "./prompt.js";
import { isLooping } from "./tokens.js";
import { isGoingRound } from "./tool-prompt.js";

const TURNS = "{% for m in messages %}[{{ m.role }}]{{ m.content }}{% endfor %}";
const request = {
  system: "Be brief.",
  thinking: "auto",
  tools: [{ name: "count", description: "Counts.", parameters: { type: "object", properties: { to: {} } } }],
  messages: [
    { role: "user", text: "Go.", images: [{ mediaType: "image/png", data: "" }] },
    { role: "assistant", text: "", calls: [{ id: "a", name: "count", arguments: { to: 2 } }] },
    { role: "tool", callId: "a", name: "count", ok: true, text: "1 2" },
    { role: "user", text: "Thanks." },
  ],
};
const render = (source, fields = {}) =>
  chatFormat(source, { bos_token: "<s>", eos_token: "</s>" }).render({ ...request, ...fields }, (text) => text);

test("a template that knows no tools gets our prompt, with calls and results as text", () => {
  expect(render(`{{ bos_token }}${TURNS}`)).toBe(
    [
      "<s>[system]Be brief.\n",
      'To use a tool, reply with <tool_call>{"name":"...","arguments":{...}}</tool_call> and wait for its result. The tools:',
      "- count(to?): Counts.[user]Go.",
      '[An image was left out: this model reads only text.][assistant]<tool_call>{"name":"count","arguments":{"to":2}}</tool_call>[user]Result:',
      "1 2\n",
      "Thanks.",
    ].join("\n"),
  );
});

test("a template that refuses a system message gets it in the first user message", () => {
  const strict = `{% if messages[0].role == 'system' %}{{ raise_exception('no') }}{% endif %}${TURNS}`;
  expect(render(strict, { tools: [], messages: [{ role: "user", text: "Hi" }] })).toBe("[user]Be brief.\n\nHi");
});

test("a template that knows tools gets them, the calls and the thinking level as data", () => {
  const source =
    "{{ tools[0].function.name }} <tool_call>{{ messages[2].tool_calls[0].function | tojson }} {{ messages[3].role }} {{ enable_thinking }}";
  expect(render(source)).toBe('count <tool_call>{"name": "count", "arguments": {"to": 2}} tool false');
  expect(render(source, { thinking: "high" })).toMatch(/ true$/);
});

test("a passage said over and over is a loop, and a table with like rows is not", () => {
  const rows = (count, row) => Array.from({ length: count }, (_, at) => row(at)).flat();
  expect(isLooping([9, 8, ...rows(60, () => [1, 2, 3])])).toBe(true);
  expect(isLooping(rows(10, () => [1, 2, 3]))).toBe(false);
  expect(isLooping(rows(200, (at) => [1, 2, 3, 100 + at]))).toBe(false);
});

test("a model is going round once a call repeats with its result, within one turn", () => {
  const round = (id, path, text) => [
    { role: "assistant", text: "", calls: [{ id, name: "list_files", arguments: { path } }] },
    { role: "tool", callId: id, name: "list_files", ok: true, text },
  ];
  const start = [{ role: "user", text: "Go." }, ...round("1", ".", "a"), ...round("2", "b", "")];
  const endings = [round("3", ".", "a"), round("3", ".", "new"), [start[0], ...round("3", ".", "a")], [start[0]]];
  expect(endings.map((ending) => isGoingRound([...start, ...ending]))).toEqual([true, false, false, false]);
});
