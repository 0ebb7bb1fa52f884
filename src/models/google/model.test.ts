import { expect, test } from "vitest";
import { sse, wired } from "../../../test/support/wire.js";

const reply = (parts, finishReason = "STOP") => sse([{ candidates: [{ content: { parts }, finishReason }] }]);
const gemini = (replies, model = "gemini-3.8-flash") =>
  wired(replies, { backend: "google", model, agent: "retries = 0" });
const CALL = { functionCall: { id: "c", name: "f", args: {} }, thoughtSignature: "A" };
const EMPTY = { text: "", thoughtSignature: "B" };

test.each([
  ["OTHER", /stopped in mid-reply \(OTHER\)/],
  ["MALFORMED_FUNCTION_CALL", /MALFORMED_FUNCTION_CALL.*Gave up/],
  ["UNEXPECTED_TOOL_CALL", /UNEXPECTED_TOOL_CALL/],
  ["TOO_MANY_TOOL_CALLS", /TOO_MANY_TOOL_CALLS/],
  ["LANGUAGE", /content filter.*LANGUAGE/],
  ["RECITATION", /content filter.*RECITATION/],
])("a reply that ends with %s is an error", async (reason, message) => {
  await expect((await gemini([reply([{ text: "Half" }], reason)])).send()).rejects.toThrow(message);
});

test.each([[[EMPTY, CALL]], [[CALL, EMPTY]]])(
  "a signature on an empty part goes back in its place (%#)",
  async (parts) => {
    const { send, requests } = await gemini([reply(parts)]);
    await send({ messages: [{ role: "assistant", ...(await send()) }] });
    expect(requests[1].body.contents[0].parts).toEqual(parts);
  },
);

test.each([
  ["gemini-3.8-flash", [{ functionResponse: { id: "c", parts: [{ inlineData: { data: "UE5H" } }] } }]],
  ["gemini-2.5-pro", [{ functionResponse: { name: "f" } }, { inlineData: { data: "UE5H" } }]],
])("where %s gets a result's image", async (model, parts) => {
  const { send, requests, refusals } = await gemini([reply([{ text: "ok" }])], model);
  const images = [{ mediaType: "image/png", data: "UE5H" }];
  await send({ messages: [{ role: "tool", callId: "c", name: "f", ok: true, text: "x", images }] });
  expect([requests[0].body.contents[0].parts, refusals]).toMatchObject([parts, []]);
});
