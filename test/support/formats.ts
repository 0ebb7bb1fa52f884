import { sse } from "./wire.js";

// One reply in each vendor's documented form: it thinks "Hm.", says "Héllo", reads a.txt, and is signed "SIG".
const ARGS = { path: "a.txt" };
const JSON_ARGS = JSON.stringify(ARGS);

const chatUsage = { prompt_tokens: 30, completion_tokens: 5, prompt_tokens_details: { cached_tokens: 20 } };
const chatCall = (args) => ({
  index: 0,
  id: "c1",
  function: { name: "read", arguments: args },
  extra_content: { google: { thought_signature: "SIG" } },
});
const chat = {
  options: { backend: "openai" },
  url: "/v1/chat/completions",
  keyHeader: { authorization: "Bearer key-1" },
  stream: (cut) => [
    ...sse(
      [
        { reasoning_content: "Hm." },
        { content: "Hé" },
        { content: "llo" },
        { tool_calls: [chatCall('{"path":')] },
        { tool_calls: [{ index: 0, function: { arguments: '"a.txt"}' } }] },
      ].map((delta) => ({ choices: [{ delta }] })),
    ),
    ...sse([{ choices: [{ delta: {}, finish_reason: cut ? "length" : "stop" }] }, { choices: [], usage: chatUsage }]),
    "data: [DONE]\n\n",
  ],
  whole: {
    choices: [{ message: { content: "Héllo", reasoning_content: "Hm.", tool_calls: [chatCall(JSON_ARGS)] } }],
    usage: chatUsage,
  },
  failure: sse([{ error: { message: "Overloaded", code: 502 } }]),
  empty: `: ping\n\n${sse([{ choices: [{ delta: { content: "", tool_calls: [] } }] }])}`,
  oddEnding: ['"stop"', '"other"'],
};

const output = [
  { type: "reasoning", id: "rs_1", summary: [{ type: "summary_text", text: "Hm." }], encrypted_content: "SIG" },
  { type: "message", content: [{ type: "output_text", text: "Héllo" }] },
  { type: "function_call", call_id: "c1", name: "read", arguments: JSON_ARGS },
];
const response = {
  object: "response",
  error: null,
  output,
  usage: { input_tokens: 30, output_tokens: 5, input_tokens_details: { cached_tokens: 20 } },
};
const responses = {
  options: { backend: "openai", path: "/v1/responses" },
  url: "/v1/responses",
  keyHeader: { authorization: "Bearer key-1" },
  stream: (cut) =>
    sse([
      { type: "response.reasoning_summary_text.delta", delta: "Hm." },
      { type: "response.output_text.delta", delta: "Hé" },
      { type: "response.output_text.delta", delta: "llo" },
      ...output.map((item) => ({ type: "response.output_item.done", item })),
      cut
        ? {
            type: "response.incomplete",
            response: { ...response, incomplete_details: { reason: "max_output_tokens" } },
          }
        : { type: "response.completed", response },
    ]),
  whole: response,
  failure: sse([{ type: "response.failed", response: { error: { code: "server_error", message: "Overloaded" } } }]),
  empty: sse([{ type: "keepalive" }, { type: "response.output_text.delta", delta: "" }]).join(""),
  oddEnding: ['"error":null', '"status":"other"'],
};

const claudeUsage = { input_tokens: 4, cache_creation_input_tokens: 6, cache_read_input_tokens: 20, output_tokens: 5 };
const block = (index, content_block, ...changes) => [
  { type: "content_block_start", index, content_block },
  ...changes.map((delta) => ({ type: "content_block_delta", index, delta })),
  { type: "content_block_stop", index },
];
const anthropic = {
  options: { backend: "anthropic" },
  url: "/v1/messages",
  keyHeader: { "x-api-key": "key-1" },
  stream: (cut) =>
    sse([
      { type: "message_start", message: { usage: { ...claudeUsage, output_tokens: 1 } } },
      ...block(0, { type: "thinking", thinking: "" }, { thinking: "Hm." }, { signature: "SIG" }),
      ...block(1, { type: "text", text: "" }, { text: "Hé" }, { text: "llo" }),
      ...block(2, { type: "tool_use", id: "c1", name: "read", input: {} }, { partial_json: JSON_ARGS }),
      { type: "message_delta", delta: { stop_reason: cut ? "max_tokens" : "tool_use" }, usage: { output_tokens: 5 } },
      { type: "message_stop" },
    ]),
  whole: {
    type: "message",
    content: [
      { type: "thinking", thinking: "Hm.", signature: "SIG" },
      { type: "text", text: "Héllo" },
      { type: "tool_use", id: "c1", name: "read", input: ARGS },
    ],
    stop_reason: "tool_use",
    usage: claudeUsage,
  },
  failure: sse([{ type: "error", error: { type: "overloaded_error", message: "Overloaded" } }]),
  empty: sse([{ type: "ping" }, { type: "content_block_delta", index: 0, delta: { thinking: "" } }]).join(""),
  oddEnding: ['"stop_reason":"tool_use"', '"stop_reason":"other"'],
};

const parts = [
  { text: "Hm.", thought: true },
  { text: "Hé" },
  { text: "llo" },
  { functionCall: { id: "c1", name: "read", args: ARGS }, thoughtSignature: "SIG" },
];
const usageMetadata = {
  promptTokenCount: 30,
  candidatesTokenCount: 3,
  thoughtsTokenCount: 2,
  cachedContentTokenCount: 20,
};
const google = {
  options: { backend: "google" },
  url: "/v1beta/models/m:streamGenerateContent?alt=sse",
  keyHeader: { "x-goog-api-key": "key-1" },
  stream: (cut) =>
    sse([
      ...parts.map((part) => ({ candidates: [{ content: { parts: [part] } }] })),
      { candidates: [{ finishReason: cut ? "MAX_TOKENS" : "STOP" }], usageMetadata },
    ]),
  whole: [{ candidates: [{ content: { parts }, finishReason: "STOP" }], usageMetadata }],
  failure: sse([{ error: { code: 503, message: "Overloaded", status: "UNAVAILABLE" } }]),
  empty: sse([{ candidates: [{ content: { parts: [{ text: "" }] } }] }]).join(""),
  oddEnding: ["STOP", "OTHER"],
};

const lines = (chunks) => chunks.map((chunk) => `${JSON.stringify(chunk)}\n`);
const tool_calls = [{ id: "c1", function: { name: "read", arguments: ARGS } }];
const done = { done: true, prompt_eval_count: 30, eval_count: 5 };
const ollama = {
  options: { backend: "ollama" },
  url: "/api/chat",
  keyHeader: { authorization: "Bearer key-1" },
  stream: (cut) =>
    lines([
      ...[{ thinking: "Hm." }, { content: "Hé" }, { content: "llo" }, { tool_calls }].map((message) => ({ message })),
      { ...done, done_reason: cut ? "length" : "stop" },
    ]),
  whole: { message: { thinking: "Hm.", content: "Héllo", tool_calls }, ...done },
  failure: lines([{ error: "Overloaded" }]),
  empty: lines([{ message: { content: "" } }]).join(""),
  oddEnding: ['"stop"', '"other"'],
};

export const FORMATS = { chat, responses, anthropic, google, ollama };
