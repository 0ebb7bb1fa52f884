import { expect, test } from "vitest";
import { deltas, refuse, wired } from "../../../test/support/wire.js";

const OK = deltas([{ content: "ok" }]);
const images = [{ mediaType: "image/png", data: "UE5H" }];
const signed = {
  role: "assistant",
  text: "x",
  calls: [],
  replay: { backend: "openai", data: { model: "m", details: ["SIG"] } },
};

test.each([
  [{ temperature: 0 }, "temperature", 400, "Unsupported value: 'temperature'"],
  [{ thinking: "high" }, "reasoning_effort", 400, "Unrecognized request argument: reasoning_effort"],
  [{ json: true }, "response_format", 400, "'response_format.type' must be 'json_schema' or 'text'"],
  [{ messages: [{ role: "user", text: "x", images }] }, "UE5H", 500, "image input is not supported"],
  [{ messages: [{ role: "user", text: "x", images }] }, "UE5H", 400, "Could not process image"],
  [{ messages: [signed] }, "SIG", 400, "Invalid `signature` in `thinking` block"],
])("%j stays out once it is refused", async (request, trace, status, message) => {
  const { send, requests, all } = await wired([refuse(status, { error: { message } }), OK]);
  await send(request);
  await send(request);
  expect(requests.map(({ raw }) => raw.includes(trace))).toEqual([true, false, false]);
  expect(all("notice")).toEqual([expect.stringMatching(/^m refused /)]);
});

test("a concession that did not help is not kept", async () => {
  const refusal = refuse(400, { error: "invalid temperature or something else" });
  const { send, requests } = await wired([refusal, refusal, OK]);
  await expect(send({ temperature: 1 })).rejects.toThrow(/something else/);
  await send({ temperature: 1 });
  expect(requests.map(({ body }) => body.temperature)).toEqual([1, undefined, 1]);
});

test("a model that takes no tools gets them in its prompt", async () => {
  const written = '<tool_call>{"name":"f","arguments":{}}</tool_call>';
  const { send, requests } = await wired([
    refuse(400, { error: "m does not support tools" }),
    deltas([{ content: written }]),
  ]);
  const request = {
    tools: [{ name: "f", description: "Does f.", parameters: { type: "object" } }],
    isTool: () => true,
  };
  const { calls } = await send(request);
  const result = { role: "tool", callId: calls[0].id, name: "f", ok: true, text: "done" };
  await send({ ...request, messages: [{ role: "assistant", text: "", calls }, result] });
  expect(requests[2].body.tools).toBeUndefined();
  expect(requests[2].body.messages).toEqual([
    { role: "system", content: expect.stringContaining("Does f.") },
    { role: "assistant", content: written },
    { role: "user", content: "<tool_response>\ndone\n</tool_response>" },
  ]);
});
