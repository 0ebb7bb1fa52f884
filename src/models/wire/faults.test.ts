import { once } from "node:events";
import { createServer } from "node:net";
import { expect, test } from "vitest";
import { scratch } from "../../../test/support/scratch.js";
import { deltas, recorder, refuse, wired } from "../../../test/support/wire.js";
import { openModel } from "../open.js";

const OK = deltas([{ content: "ok" }]);
const error = (message, fields) => ({ error: { message, ...fields } });

test.each([
  [
    "OpenAI",
    error("This model's maximum context length is 8192 tokens. However, your messages resulted in 9000"),
    8192,
  ],
  ["OpenAI Responses", error("Your input exceeds the context window of this model."), 128_000],
  [
    "vLLM",
    { object: "error", message: "The prompt (length 9000) is longer than the maximum model length of 4096." },
    4096,
  ],
  ["llama.cpp", error("too much", { type: "exceed_context_size_error", n_prompt_tokens: 9000, n_ctx: 2048 }), 2048],
  ["Anthropic", error("prompt is too long: 213462 tokens > 100000 maximum"), 100_000],
  ["Gemini", [error("The input token count (40000) exceeds the maximum number of tokens allowed (32768).")], 32_768],
  [
    "Mistral",
    { message: "Prompt contains 40000 tokens, too large for model with 32768 maximum context length" },
    32_768,
  ],
  ["xAI", { error: "This model's maximum prompt length is 65,536 but the request contains 70000 tokens." }, 65_536],
  ["Groq", error("Please reduce the length of the messages or completion."), 128_000],
  ["Copilot", error("prompt token count of 90000 exceeds the limit of 64000"), 64_000],
  ["Qwen", error("Range of input length should be [1, 30720]", { code: "invalid_parameter_error" }), 30_720],
  ["OpenRouter", error("Input length 90000 exceeds the maximum allowed input length of 65,000 tokens."), 65_000],
  ["Ollama", { error: "the input length exceeds the context length" }, 128_000],
])("knows %s's overflow, and learns the limit that it names", async (_, body, limit) => {
  const { send, model, requests } = await wired([refuse(400, body)]);
  await expect(send()).rejects.toMatchObject({ fault: "overflow" });
  expect([model.contextTokens, requests.length]).toEqual([limit, 1]);
});

test("a request that is larger than a minute's allowance is an overflow, not a reason to wait", async () => {
  const message =
    "Request too large for gpt-4o in organization o on tokens per min (TPM): Limit 30000, Requested 31538.";
  const { send, model } = await wired([refuse(429, error(message, { code: "rate_limit_exceeded" }))]);
  await expect(send()).rejects.toMatchObject({ fault: "overflow" });
  expect(model.contextTokens).toBe(30_000);
});

test.each([
  [refuse(429, "", { "retry-after-ms": "7200000", "retry-after": "1" }), "2 h"],
  [refuse(429, error("Please try again in 2m60s.")), "3 min"],
  [refuse(429, error("Please try again in 61.5s. Visit us.")), "61.5 s"],
  [refuse(429, error("Please retry after 180 seconds. Thank you.")), "3 min"],
])("reads the wait that is asked for (%#)", async (reply, wait) => {
  await expect((await wired([reply])).send()).rejects.toThrow(`It asks for a wait of ${wait}`);
});

const inADay = new Date(Date.now() + 86_400_000).toUTCString();
test.each([
  [refuse(429, error("Slow down"), { "retry-after": "86400" }), /Slow down.*wait of 24 h/],
  [refuse(429, error("Slow down"), { "retry-after": inADay }), /wait of 24 h/],
  [refuse(429, error("No more", { code: "insufficient_quota" })), /quota at openai is spent \(429: No more\)/],
  [refuse(402, error("Pay")), /quota at openai is spent/],
  [refuse(401, error("Bad key secret-key-123")), /\(401: Bad key \[key\]\). Check OPENAI_API_KEY/],
  [refuse(404, "<html><h1>Not Found</h1></html>"), /\(404: Not Found\). Check the model's name and the base URL/],
  [refuse(308, "", { location: "https://moved.invalid/v1" }), /Point the base URL at https:\/\/moved.invalid/],
  [refuse(200, "<html>Welcome</html>", { "content-type": "text/html" }), /sent a web page/],
  [deltas([], "content_filter"), /content filter/],
])("fails at once, with the reason (%#)", async (reply, message) => {
  const { send, requests } = await wired([reply], { env: { OPENAI_API_KEY: "secret-key-123" } });
  await expect(send()).rejects.toMatchObject({
    fault: expect.stringMatching(/fatal|down|filtered/),
    message: expect.stringMatching(message),
  });
  expect(requests).toHaveLength(1);
});

test("Google's limit per minute is no spent quota", async () => {
  const limited = error("You exceeded your current quota", { details: [{ retryDelay: "0.01s" }] });
  expect((await (await wired([refuse(429, limited), OK])).send()).text).toBe("ok");
});

test("retries are bounded", async () => {
  const { send, requests, all } = await wired([refuse(503, "", { "retry-after": "0" })], { agent: "retries = 2" });
  await expect(send()).rejects.toThrow(/Gave up after 3 tries/);
  expect([requests.length, all("notice").length]).toEqual([3, 2]);
});

test("a wait for a retry can be cancelled", async () => {
  const { send } = await wired([refuse(429, "", { "retry-after": "50" })]);
  const controller = new AbortController();
  await expect(send({}, { signal: controller.signal, emit: () => controller.abort("stop") })).rejects.toBe("stop");
});

test.each([
  ["first_byte_timeout", (res) => res.flushHeaders()],
  ["idle_timeout", (res) => res.write(OK[0])],
])("%s ends a silence", async (setting, reply) => {
  const { send } = await wired([reply], { agent: `retries = 0\n${setting} = "50ms"` });
  await expect(send()).rejects.toThrow(/silent for 50 ms/);
});

test("a closed port names the next step", async () => {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const OLLAMA_HOST = `127.0.0.1:${server.address().port}`;
  await once(server.close(), "close");
  const model = await openModel(await scratch({}, { OLLAMA_HOST }).settings({ model: "ollama/m" }), recorder());
  await expect(model.send({ system: "", messages: [], tools: [], thinking: "auto" }, recorder())).rejects.toThrow(
    `Nothing is listening at ${OLLAMA_HOST}. Run \`ollama serve\`, or set OLLAMA_HOST.`,
  );
});
