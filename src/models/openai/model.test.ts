import { expect, test } from "vitest";
import { deltas, refuse, sse, wired } from "../../../test/support/wire.js";

const [A, B] = ['{"path":"a"}', '{"path":"b"}'];
const OK = deltas([{ content: "ok" }]);
const part = (fields, name, args) => ({ ...fields, function: { name, arguments: args } });
const HI = { role: "user", text: "Hi" };

test.each([
  ["one index, two ids", [part({ index: 0, id: "a" }, "f", A), part({ index: 0, id: "b" }, "f", B)]],
  ["no index", [part({ id: "a" }, "f", A), part({ id: "b" }, "f", "{"), part({}, null, B.slice(1))]],
  ["no id and no index", [part({}, "f", A), part({}, "f", B)]],
  ["empty ids", [part({ index: 0, id: "" }, "f", A), part({ index: 1, id: "" }, "f", B)]],
  ["one id, two indexes", [part({ index: 0, id: "a" }, "f", A), part({ index: 1, id: "a" }, "f", B)]],
  ["ids unfit for others", [part({ index: 0, id: "f.x:0" }, "f", A), part({ index: 1, id: 7 }, "f", B)]],
  [
    "interleaved fragments",
    [part({ index: 0, id: "a" }, "f"), part({ index: 1, id: "b" }, "f", B), part({ index: 0 }, "", A)],
  ],
  [
    "id and name on every fragment",
    [part({ index: 0, id: "a" }, "f", "{"), part({ index: 0, id: "a" }, "f", A.slice(1)), part({ index: 1 }, "f", B)],
  ],
  [
    "a new id on every fragment",
    [part({ index: 0, id: "a" }, "f", "{"), part({ index: 0, id: "z" }, "", A.slice(1)), part({ index: 1 }, "f", B)],
  ],
])("two calls with %s", async (_, parts) => {
  const { calls } = await (await wired([deltas(parts.map((call) => ({ tool_calls: [call] })))])).send();
  const id = expect.stringMatching(/^\w+$/);
  expect(calls).toEqual([A, B].map((args) => ({ id, name: "f", arguments: args })));
  expect(calls[0].id).not.toBe(calls[1].id);
});

test.each([[{ path: "a" }], ['{"path":"hal']])("leaves the arguments %j as they came", async (args) => {
  const { send } = await wired([deltas([{ tool_calls: [part({ id: "a" }, "f", args)] }])]);
  expect((await send()).calls).toEqual([{ id: "a", name: "f", arguments: args }]);
});

test("a finish reason that promises calls changes nothing", async () => {
  const { send } = await wired([deltas([{ content: "ok" }], "tool_calls")]);
  expect(await send()).toMatchObject({ text: "ok", calls: [] });
});

test("the reply ends at [DONE] even if the connection stays open", async () => {
  const { send } = await wired([
    (res) => res.write(`: hello\n\n${sse([{ choices: [{ delta: { content: "ok" } }] }])}data: [DONE]\n\n`),
  ]);
  expect((await send()).text).toBe("ok");
});

test("one connection serves request after request", async () => {
  const sockets = new Set();
  const { send } = await wired([(res) => sockets.add(res.socket) && res.end(`${OK.join("")}data: [DONE]\n\n`)]);
  for (let round = 0; round < 3; round++) await send().then(() => new Promise(setImmediate));
  expect(sockets.size).toBe(1);
});

const afterCall = [
  HI,
  { role: "assistant", text: "", calls: [{ id: "toolu_from_another", name: "f", arguments: {} }] },
  { role: "tool", callId: "toolu_from_another", name: "f", ok: true, text: "x" },
  HI,
];

test("Mistral gets nine-character ids, and no user message straight after a result", async () => {
  const content = [
    { type: "thinking", thinking: [{ text: "Hm." }] },
    { type: "text", text: "ok" },
  ];
  const { send, requests } = await wired([deltas([{ content }])], { backend: "mistral" });
  expect(await send({ messages: afterCall })).toMatchObject({ text: "ok", reasoning: "Hm." });
  const { messages } = requests[0].body;
  expect(messages.map(({ role }) => role)).toEqual(["system", "user", "assistant", "tool", "assistant", "user"]);
  expect(messages[3].tool_call_id).toMatch(/^[a-zA-Z0-9]{9}$/);
  expect(messages[2].tool_calls[0].id).toBe(messages[3].tool_call_id);
});

test("DeepSeek always gets reasoning_content back", async () => {
  const { send, requests } = await wired([OK], { backend: "deepseek", model: "deepseek-v4-pro" });
  await send({ messages: afterCall, thinking: "off" });
  expect(requests[0].body).toMatchObject({ thinking: { type: "disabled" } });
  expect(requests[0].body.messages[2].reasoning_content).toBe("");
});

test("OpenRouter gets its reasoning details back whole", async () => {
  const fragments = [{ text: "H" }, { text: "m." }, { signature: "SIG" }];
  const stream = deltas(
    fragments.map((fields) => ({ reasoning_details: [{ type: "reasoning.text", index: 0, ...fields }] })),
  );
  const { send, requests } = await wired([stream], { backend: "openrouter", model: "anthropic/claude-x" });
  await send({ messages: [HI, { role: "assistant", ...(await send()) }, HI] });
  const { messages } = requests[1].body;
  expect(messages[2].reasoning_details).toEqual([{ type: "reasoning.text", index: 0, text: "Hm.", signature: "SIG" }]);
});

test.each([
  ["openrouter", "anthropic/claude-sonnet-5"],
  ["openai", "bedrock-claude"],
])("Claude at %s is asked to cache the system prompt and the history", async (backend, model) => {
  const { send, requests } = await wired([OK], { backend, model });
  await send({ messages: afterCall.slice(0, 3), session: "s1" });
  const marks = requests[0].body.messages.map(({ content }) => content?.[0].cache_control?.type);
  expect(marks).toEqual(["ephemeral", "ephemeral", undefined, "ephemeral"]);
});

test.each([
  ["openai", "gpt-5.5", "session-id", "s1"],
  ["openai", "qwen", "session-id", undefined],
  ["mistral", "m", "x-affinity", "s1"],
  ["openrouter", "m", "x-session-id", undefined],
  ["xai", "m", "x-grok-conv-id", undefined],
])("%s/%s gets the session in %s, and the cache key %s", async (backend, model, header, key) => {
  const { send, requests } = await wired([OK], { backend, model });
  await send({ session: "s1" });
  expect([requests[0].headers[header], requests[0].body.prompt_cache_key]).toEqual(["s1", key]);
});

const THOUGHT = { type: "thinking", thinking: [{ type: "text", text: "Hm." }] };
test.each([
  ["a reasoning field", { reasoning: "Hm.", content: "ok" }],
  ["Mistral's thinking", { content: [THOUGHT, { type: "text", text: "ok" }] }],
])("%s goes back as it came", async (_, delta) => {
  const { send, requests } = await wired([deltas([delta])]);
  await send({ messages: [HI, { role: "assistant", ...(await send()) }, HI] });
  expect(requests[1].body.messages[2]).toEqual({ role: "assistant", ...delta });
});

const garbled = {
  error: { message: "Failed to call a function.", type: "invalid_request_error", code: "tool_use_failed" },
};
test.each([[refuse(400, garbled)], [sse([garbled])]])(
  "Groq leaves calls to us, and is asked again after a garbled one (%#)",
  async (reply) => {
    const { send, requests } = await wired([reply, OK], { backend: "groq" });
    const { text } = await send({ tools: [{ name: "f", description: "", parameters: { type: "object" } }] });
    expect([text, requests[0].body.disable_tool_validation]).toEqual(["ok", true]);
  },
);

test.each([
  'error: {"code":500,"message":"the slot failed"}\n\n',
  "error: the slot failed\n\n",
  'event: error\ndata: {"message":"the slot failed"}\n\n',
  '{"error":{"message":"the slot failed"}}\n\n',
])("%j before [DONE] is a failure", async (failure) => {
  const { send } = await wired([[OK[0], failure, "data: [DONE]\n\n"]], { agent: "retries = 0" });
  await expect(send()).rejects.toThrow("could not answer (the slot failed)");
});

test("an old message is serialised only once", async () => {
  let reads = 0;
  const message = Object.defineProperty({ role: "user" }, "text", { get: () => String(++reads) });
  const { send } = await wired([OK]);
  await send({ messages: [message] });
  await send({ messages: [message, HI] });
  expect(reads).toBe(1);
});
