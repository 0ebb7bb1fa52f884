import { expect, onTestFinished, test, vi } from "vitest";
import { deltas, refuse, vendor, wired } from "../../test/support/wire.js";

const saying = (content) => deltas([{ content }]);

async function withSpare(replies, spareReplies = [saying("spare")], more = "") {
  const spare = await vendor(spareReplies);
  const agent = `retries = 0\nfallback = "spare/b"\n${more}\n[providers.spare]\nbase_url = "${spare.origin}"`;
  return { ...(await wired(replies, { agent })), spare };
}

test.each([
  ["overloaded", refuse(529, "Overloaded")],
  ["out of credit", refuse(402, "Pay")],
  ["gone", (res) => res.destroy()],
])("goes on with the fallback when the backend is %s, and comes back later", async (_, failure) => {
  const { send, model, all, requests } = await withSpare([failure, saying("first")]);
  expect([(await send()).text, (await send()).text, model.backend, requests.length]).toEqual([
    "spare",
    "spare",
    "spare",
    1,
  ]);
  expect(all("notice")).toEqual([expect.stringContaining("Going on with spare/b.")]);
  const now = vi.spyOn(Date, "now").mockReturnValue(Date.now() + 11 * 60_000);
  onTestFinished(() => now.mockRestore());
  expect([(await send()).text, model.backend]).toEqual(["first", "openai"]);
});

test.each([[400], [401], [404]])("a %i sends the prompt nowhere else", async (status) => {
  const { send, spare } = await withSpare([refuse(status, "No")]);
  await expect(send()).rejects.toThrow(`${status}`);
  expect(spare.requests).toEqual([]);
});

test("fails when every model is down, and tries them all again next time", async () => {
  const { send } = await withSpare([refuse(503, "One"), saying("first")], [refuse(503, "Two")]);
  await expect(send()).rejects.toThrow("spare could not answer (503: Two)");
  expect((await send()).text).toBe("first");
});

test("a fallback that could not work is refused at the start", async () => {
  await expect(wired([], { agent: 'fallback = ["xai/grok-4.7"]' })).rejects.toThrow("Set XAI_API_KEY");
  const priced = 'max_cost = 1\n[models."openai/m"]\ninput_price = 1\noutput_price = 1';
  await expect(withSpare([], [], priced)).rejects.toThrow("The price of spare/b is not known");
});
