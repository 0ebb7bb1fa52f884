import { expect, test } from "vitest";
import { turnOf } from "../../../test/support/agent.js";
import { workspace } from "../../../test/support/toolbox.js";
import { openSession } from "../../runtime/session.js";
import { adoptModel } from "../own.js";
import { chatFormat } from "./prompt.js";
import { isLooping } from "./tokens.js";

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
      'Reply with "Call: " and one of these tools, or, once the task is done, with "Answer: ".',
      "count({to?}): Counts.[user]Go.",
      '[An image was left out: this model reads only text.][assistant]Call: count({"to":2})[user]Result:',
      "```\n1 2\n```\nThe task: Go.\n",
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

test("on default settings, a small model's prompt holds nothing of the folder, the day or the other tools", async () => {
  const promptWith = async (files) => {
    const sent = [];
    const model = { send: (each) => sent.push(each) && { text: "Hello." } };
    const { runtime } = await workspace({ files });
    await turnOf(await openSession(runtime, { ownModel: adoptModel(model, runtime.host.settings) }), "Hi");
    return chatFormat(TURNS, {}, true).render(sent[0], (text) => text);
  };
  const [plain, instructed] = [await promptWith({ "a.txt": "" }), await promptWith({ "AGENTS.md": "Use tabs." })];
  const opening = plain.replace(/\[user\]Hi$/, "");
  expect(plain.match(/\[system\]|^\w+(?=\(.*\): )/gm).join(" ")).toBe(
    "[system] search_local list_files read_file write_file bash_exec calculator",
  );
  expect(instructed.replace(opening, "")).toMatch(/^\[system\]Instructions from .*\nUse tabs\.\[user\]Hi$/);
});
