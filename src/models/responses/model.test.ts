import { expect, test } from "vitest";
import { FORMATS } from "../../../test/support/formats.js";
import { sse, wired } from "../../../test/support/wire.js";

const open = (replies) => wired(replies, FORMATS.responses.options);

test("reasoning that comes only with the whole response goes back", async () => {
  const item = { type: "reasoning", id: "rs_1", summary: [] };
  const { send, requests } = await open([
    sse([
      { type: "response.output_item.done", item },
      { type: "response.completed", response: { output: [{ ...item, encrypted_content: "SIG" }] } },
    ]),
  ]);
  await send({ messages: [{ role: "assistant", ...(await send()) }] });
  expect(requests[1].body.input[1]).toEqual({ type: "reasoning", summary: [], encrypted_content: "SIG" });
});

test("the wait that an error inside the stream asks for is kept", async () => {
  const error = { code: "rate_limit_exceeded", message: "Rate limit reached. Please try again in 11ms. Visit…" };
  const { send, all } = await open([
    sse([{ type: "response.failed", response: { error } }]),
    FORMATS.responses.stream(),
  ]);
  await send();
  expect(all("notice")).toEqual([expect.stringContaining("Retry 1 of 3 in 11 ms.")]);
});

test("a session is named in the body and in a header", async () => {
  const { send, requests } = await open([FORMATS.responses.stream()]);
  await send({ session: "s1" });
  expect(requests[0]).toMatchObject({ body: { prompt_cache_key: "s1" }, headers: { "session-id": "s1" } });
});
