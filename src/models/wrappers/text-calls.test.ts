import fc from "fast-check";
import { expect, test } from "vitest";
import { recorder } from "../../../test/support/wire.js";
import { tryJson } from "../../core/schema.js";
import { withTextCalls } from "./text-calls.js";
import { withThinkTags } from "./think-tags.js";

/** Streams `text` in pieces of `size`, and gives the reply with what was shown. */
async function receive(text, { size = 1, calls = [], ...request } = {}) {
  const listener = recorder();
  async function stream(_, { emit }) {
    for (let at = 0; at < text.length; at += size) emit({ type: "text", text: text.slice(at, at + size) });
    return { text, calls };
  }
  const reply = await withTextCalls(withThinkTags(stream))({ isTool: (name) => name === "read", ...request }, listener);
  const args = reply.calls.map(
    (call) => (typeof call.arguments === "string" && tryJson(call.arguments)) || call.arguments,
  );
  const [shown, thought] = ["text", "reasoning"].map((type) => listener.all(type).join(""));
  return { text: reply.text, reasoning: reply.reasoning, args, shown, thought, notices: listener.all("notice") };
}

const CALL = '{"name":"read","arguments":{"path":"a"}}';
const TAGGED = `<tool_call>\n${CALL}\n</tool_call>`;

test.each([
  TAGGED,
  `<tool_call>${CALL}`,
  `<tool_call>${CALL}</tool_cal`,
  `<tool_call>${CALL.slice(0, -1)}</tool_call>`,
  `<tool_calls>[${CALL}]</tool_calls>`,
  '<function_call>{"name":"read","parameters":"{\\"path\\":\\"a\\"}"}</function_call>',
  '<｜DSML｜tool_calls>{"name":"read","args":{"path":"a"}}</｜DSML｜tool_calls>',
  '<｜DSML｜function_calls>\n<｜DSML｜invoke name="read">\n<｜DSML｜parameter name="path" string="true">a</｜DSML｜parameter>\n</｜DSML｜invoke>\n</｜DSML｜function_calls>',
  '<function_calls><invoke name="read"><parameter name="path">a</parameter></invoke></function_calls>',
  '<function=read>{"path":"a"}</function>',
  "<function=read><parameter=path>a</parameter></function></tool_call>",
  "<tool_call>\n<function=read>\n<parameter=path>\na\n</function>\n</tool_call>",
])("recovers %j and shows none of it", async (markup) => {
  for (const size of [1, 7, 1000]) {
    expect(await receive(`Look.\n${markup}`, { size })).toMatchObject({
      text: "Look.",
      shown: "Look.\n",
      args: [{ path: "a" }],
    });
  }
});

test.each([CALL, ` [${CALL}]\n`, '{"type":"function","function":{"name":"read","input":{"path":"a"}}}'])(
  "recovers the whole reply %j",
  async (text) => expect(await receive(text)).toMatchObject({ text: "", shown: "", args: [{ path: "a" }] }),
);

test.each([
  `\`\`\`xml\n${TAGGED}\n\`\`\``,
  `~~~\n${TAGGED}`,
  `\`\`\`\`\n\`\`\`\n${TAGGED}\n\`\`\`\n\`\`\`\``,
  `Write \`<tool_call>${CALL}</tool_call>\` for that.`,
  `\`\`\`json\n${CALL}\n\`\`\``,
  `${CALL} is how it looks.`,
  TAGGED.replace("read", "unknown"),
  '{"name":"read"}',
  '{"name":"read","description":"Reads.","parameters":{}}',
  "The <function=read> tag, and a <b> that ends in <tool",
  "An <observation> tag is part of that format.",
  "[A link](x) with <think>no thought</think>",
])("leaves %j as text", async (text) => {
  expect(await receive(text)).toMatchObject({ text, shown: text, args: [], notices: [] });
});

test("recovers nothing beside a native call, from a JSON answer, from reasoning, or without isTool", async () => {
  expect((await receive(TAGGED, { calls: [{ arguments: { native: 1 } }] })).args).toEqual([{ native: 1 }]);
  expect(await receive(CALL, { json: true })).toMatchObject({ text: CALL, args: [] });
  expect(await receive(`<think>${TAGGED}</think>No.`)).toMatchObject({ text: "No.", args: [] });
  expect(await receive(TAGGED, { isTool: undefined })).toMatchObject({ text: TAGGED, args: [] });
});

test("arguments may hold fences, tags and entities", async () => {
  const path = "```\n</tool_call> <b>&amp;</b> }";
  const json = `<tool_call>${JSON.stringify({ name: "read", arguments: { path } })}</tool_call>`;
  const qwen = `<function=read><parameter=path>${path}</parameter></function>`;
  const escaped = '<invoke name="read"><parameter name="path">a &lt; b</parameter></invoke>';
  expect((await receive([json, qwen, escaped].join("\n"))).args).toEqual([{ path }, { path }, { path: "a < b" }]);
});

test.each(['<tool_call>{"name":"read","arguments":{"path":"hal', "<function=read><parameter=path>hal"])(
  "the cut-off call %j keeps arguments that are plainly cut off",
  async (text) => expect((await receive(text)).args).toEqual(['{"path":"hal']),
);

test("an invented result goes, with all that rests on it", async () => {
  const reply = await receive(`${TAGGED}\n<tool_response>42</tool_response>\nIt is 42.\n${TAGGED}`);
  expect(reply).toMatchObject({
    text: "",
    shown: "",
    args: [{ path: "a" }],
    notices: [expect.stringContaining("made up")],
  });
  expect((await receive("So <observation>42</observation> yes")).text).toBe("So yes");
});

test.each([
  ["\n<think>a < b</think>\n\nYes", "a < b", "Yes"],
  ["<think>never ends </th", "never ends </th", ""],
])("the thought in %j is reasoning", async (raw, thought, text) => {
  expect(await receive(raw)).toMatchObject({ reasoning: thought, thought, text, shown: text });
});

test("what is shown is the reply's text, however it is split", async () => {
  const piece = fc.constantFrom(TAGGED, CALL, "<think>", "</think>", "<tool_call>", "<", "```", "\n", " ", "a", "{");
  await fc.assert(
    fc.asyncProperty(fc.array(piece), fc.integer({ min: 1, max: 20 }), async (pieces, size) => {
      const { text, shown } = await receive(pieces.join(""), { size });
      expect(shown.trimEnd()).toBe(text.trimEnd());
    }),
  );
});

test("a call that stays text after too many broken tags is reported", async () => {
  expect(await receive(`${"<tool_call> no </tool_call>".repeat(101)}${TAGGED}`)).toMatchObject({
    args: [],
    notices: ["The reply has over 100 broken call tags, so no call after them was run."],
  });
});
