import { expect, test } from "vitest";
import { FORMATS } from "../../../test/support/formats.js";
import { sse, wired } from "../../../test/support/wire.js";

const claude = (model, replies = [FORMATS.anthropic.stream()]) => wired(replies, { backend: "anthropic", model });
const ADAPTIVE = { type: "adaptive", display: "summarized" };

test.each([
  ["claude-sonnet-4-20250514", "enabled"],
  ["claude-haiku-4-5", "enabled"],
  ["claude-opus-4-5-20251101", "enabled"],
  ["us.anthropic.claude-haiku-4-5-20251001-v1:0", "enabled"],
  ["claude-haiku-4-5@20251001", "enabled"],
  ["claude-sonnet-4-6", "adaptive"],
  ["claude-opus-5", "adaptive"],
])("thinking on %s is %s", async (model, type) => {
  const { send, requests } = await claude(model);
  await send({ thinking: "high", maxOutputTokens: 10 });
  expect(requests[0].body).toMatchObject({ thinking: { type }, max_tokens: 20_010 });
});

test.each([
  ["claude-sonnet-5", "auto", [128_000, ADAPTIVE, undefined]],
  ["claude-haiku-4-5", "auto", [64_000, undefined, undefined]],
  ["another-makers", "auto", [32_000, undefined, undefined]],
  ["claude-sonnet-5", "xhigh", [128_000, ADAPTIVE, "xhigh"]],
  ["claude-sonnet-5", "max", [128_000, ADAPTIVE, "max"]],
  ["claude-opus-4-6", "xhigh", [128_000, ADAPTIVE, "high"]],
  ["claude-opus-5-5", "off", [128_000, ADAPTIVE, "low"]],
  ["claude-haiku-4-5", "max", [64_000, { type: "enabled", budget_tokens: 20_000 }, undefined]],
])("%s with thinking %s", async (model, thinking, expected) => {
  const { send, requests, refusals } = await claude(model);
  await send({ thinking });
  const { max_tokens, thinking: sent, output_config } = requests[0].body;
  expect([[max_tokens, sent, output_config?.effort], refusals]).toEqual([expected, []]);
});

test("a refusal comes with its explanation", async () => {
  const delta = { stop_reason: "refusal", stop_details: { type: "refusal", explanation: "It could cause harm." } };
  const { send } = await claude("m", [sse([{ type: "message_delta", delta }])]);
  await expect(send()).rejects.toThrow("(refusal: It could cause harm)");
});

test("a failed call keeps its image, and says that it failed", async () => {
  const { send, requests, refusals } = await claude("m");
  const images = [{ mediaType: "image/png", data: "UE5H" }];
  const call = { role: "assistant", text: "", calls: [{ id: "c", name: "f", arguments: {} }] };
  await send({ messages: [call, { role: "tool", callId: "c", name: "f", ok: false, text: "No.", images }] });
  expect(requests[0].body.messages[1].content[0].content).toMatchObject([
    { text: "The call failed: No." },
    { type: "image" },
  ]);
  expect(refusals).toEqual([]);
});

test("thinking whose history has been rewritten is not sent back", async () => {
  const { send, requests } = await claude("m");
  const { text, replay } = await send();
  await send({ messages: [{ role: "assistant", text, calls: [], replay: { ...replay, isDetached: true } }] });
  expect(requests[1].body.messages[0].content).toEqual([{ type: "text", text: "Héllo" }]);
});

test("the end of the request before is marked too, so that a round of many calls finds the cache", async () => {
  const { send, requests } = await claude("m");
  const round = (ids) => [
    { role: "assistant", text: "", calls: ids.map((id) => ({ id, name: "f", arguments: {} })) },
    ...ids.map((callId) => ({ role: "tool", callId, name: "f", ok: true, text: "Yes." })),
  ];
  const messages = [{ role: "user", text: "Hi" }, ...round(["first"]), ...round([..."abcdefghijkl"])];
  await send({ messages, session: "s1" });
  const marked = requests[0].body.messages.flatMap(({ content }) => content.filter((block) => block.cache_control));
  expect(marked.map((block) => block.tool_use_id)).toEqual(["first", "l"]);
});
