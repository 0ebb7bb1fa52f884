import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, test } from "vitest";
import { FORMATS } from "../../test/support/formats.js";
import { recorder, refuse, wired } from "../../test/support/wire.js";

const READ = {
  name: "read",
  description: "Reads.",
  parameters: { type: "object", properties: { path: { type: "string" } } },
};
const HI = { role: "user", text: "Hi" };
const result = (fields) => ({ role: "tool", callId: "c1", name: "read", ok: true, text: "alpha", ...fields });
const parsed = (call) => ({
  ...call,
  arguments: typeof call.arguments === "string" ? JSON.parse(call.arguments) : call.arguments,
});
const remembered = ({ text, reasoning, calls, replay }) =>
  JSON.parse(JSON.stringify({ role: "assistant", text, reasoning, calls: calls.map(parsed), replay }));

describe.each(Object.entries(FORMATS))("%s", (name, format) => {
  const open = (replies, options) => wired(replies, { ...format.options, ...options });
  const expected = {
    text: "Héllo",
    reasoning: "Hm.",
    calls: [{ id: "c1", name: "read", arguments: { path: "a.txt" } }],
    truncated: false,
    usage: {
      input_tokens: 30,
      output_tokens: 5,
      ...(name === "ollama" ? { cached_tokens: 0, cost_usd: 0 } : { cached_tokens: 20 }),
    },
  };
  const plain = ({ replay: _, ...reply }) => ({ ...reply, calls: reply.calls.map(parsed) });

  test("streams reasoning, text, a call and usage", async () => {
    const { send, all, requests } = await open([format.stream()], { env: { HANDLOOM_API_KEY: "key-1\n" } });
    expect(plain(await send())).toEqual(expected);
    expect([all("reasoning"), all("text"), all("notice")]).toEqual([["Hm."], ["Hé", "llo"], []]);
    expect(requests).toMatchObject([{ url: format.url, headers: format.keyHeader }]);
  });

  test("reads a stream that comes a byte at a time, with CRLF", async () => {
    const bytes = Buffer.from(format.stream().join("").replaceAll("\n", "\r\n"));
    const { send } = await open([[...bytes].map((byte) => Buffer.of(byte))]);
    expect(plain(await send())).toEqual(expected);
  });

  test("takes one JSON reply in place of a stream", async () => {
    const { send, all } = await open([[JSON.stringify(format.whole)]]);
    expect(plain(await send())).toEqual(expected);
    expect(all("text").join("")).toBe("Héllo");
  });

  test("tells when the output limit was hit", async () => {
    expect((await (await open([format.stream(true)])).send()).truncated).toBe(true);
  });

  const start = format.stream().slice(0, 3).join("");
  test.each([
    ["ends early", [start], /broke off/],
    ["ends inside a chunk", [start.slice(0, -9)], /not valid JSON/],
    ["loses its connection", (res) => res.write(start, () => res.destroy()), /connection to .* failed/],
    ["carries an error", [start, ...format.failure], /Overloaded/],
  ])("a stream that %s is a passing fault", async (_, reply, reason) => {
    const { send } = await open([reply], { agent: "retries = 0" });
    await expect(send()).rejects.toThrow(new RegExp(`${reason.source}.*Gave up after 1 try`));
  });

  test.each([
    ["first_byte_timeout", ""],
    ["idle_timeout", start],
  ])("keep-alives and empty deltas do not put off the %s", async (setting, opening) => {
    const drip = (res) => {
      const timer = setInterval(() => res.write(format.empty), 10);
      res.on("close", () => clearInterval(timer)).write(opening);
    };
    const { send } = await open([drip], { agent: `retries = 0\n${setting} = "100ms"` });
    await expect(send()).rejects.toThrow(/silent for 100 ms/);
  });

  test("a reply that keeps coming outlasts both timeouts", async () => {
    const slowly = async (res) => {
      const pieces = format.stream();
      const index = pieces.findIndex((piece) => piece.includes("llo"));
      res.write(pieces.slice(0, index).join(""));
      for (let count = 0; count < 12; count++) await sleep(50).then(() => res.write(pieces[index]));
      res.end(pieces.slice(index + 1).join(""));
    };
    const { send } = await open([slowly], {
      agent: 'retries = 0\nfirst_byte_timeout = "400ms"\nidle_timeout = "400ms"',
    });
    expect((await send()).text).toBe(`Hé${"llo".repeat(12)}`);
  });

  test("an ending that is not known is a failure", async () => {
    const { send } = await open([format.stream().map((piece) => piece.replace(...format.oddEnding))], {
      agent: "retries = 0",
    });
    await expect(send()).rejects.toThrow(/stopped in mid-reply \(other/i);
  });

  test("half a surrogate pair is never sent, and a text that only spells one is", async () => {
    const { send, requests } = await open([format.stream()]);
    const half = "a\ud83d 😀 \\ud83d";
    await send({
      system: half,
      messages: [{ role: "user", text: half }],
      tools: [{ ...READ, description: half }],
      session: "s1",
    });
    expect(requests[0].raw.split("a\uFFFD 😀 \\\\ud83d")).toHaveLength(4);
  });

  test("retries a 429 in the open", async () => {
    const { send, all } = await open([refuse(429, { error: "Slow down" }, { "retry-after": "0" }), format.stream()]);
    expect(plain(await send())).toEqual(expected);
    expect(all("notice")).toEqual([
      `${format.options.backend} could not answer (429: Slow down). Retry 1 of 3 in 0 ms.`,
    ]);
  });

  test("stops in mid-reply with the signal's reason", async () => {
    const { send } = await open([(res) => res.write(start)]);
    const controller = new AbortController();
    const listener = { ...recorder(controller.signal), emit: () => controller.abort("stopped") };
    await expect(send({}, listener)).rejects.toBe("stopped");
  });

  test("each request extends the one before, and repeated ids are replaced", async () => {
    const { send, requests } = await open([format.stream()]);
    const messages = [HI];
    for (let round = 0; round < 3; round++) {
      const reply = await send({ messages, tools: [READ], session: "s1" });
      messages.push(remembered(reply), result({ callId: reply.calls[0].id }));
    }
    const [first, second, third] = requests.map(({ raw }) => raw.replaceAll(/,"cache_control":\{.*?\}/g, ""));
    expect([second.slice(0, first.length - 2), third.slice(0, second.length - 2)]).toEqual([
      first.slice(0, -2),
      second.slice(0, -2),
    ]);
    expect(new Set(messages.flatMap(({ callId }) => callId ?? [])).size).toBe(3);
  });

  test.skipIf(name === "ollama")("a signature goes back only to the model that made it", async () => {
    const own = await open([format.stream()]);
    const other = await open([format.stream()], { model: "other" });
    const messages = [HI, remembered(await own.send()), result()];
    await Promise.all([own.send({ messages }), other.send({ messages })]);
    expect([own.requests[1].raw.includes('"SIG"'), other.requests[0].raw.includes('"SIG"')]).toEqual([true, false]);
  });

  test("puts options, images and an awkward history in the backend's form", async () => {
    const { send, requests } = await open([format.stream()]);
    const images = [{ mediaType: "image/png", data: "UE5H" }];
    const calls = ["c1", "c2"].map((id) => ({ id, name: "read", arguments: { path: id } }));
    const messages = [
      { ...HI, images },
      { role: "assistant", text: "", calls },
      result({ images }),
      result({ callId: "c2", ok: false, text: "" }),
      { role: "user", text: "Also" },
      { role: "user", text: "And" },
      { role: "assistant", text: "", calls: [] },
      { role: "user", text: "Well?" },
    ];
    await send({
      messages,
      tools: [READ],
      session: "s1",
      thinking: "low",
      json: true,
      temperature: 0,
      maxOutputTokens: 100,
    });
    await expect(`${JSON.stringify(requests[0].body, null, 2)}\n`).toMatchFileSnapshot(
      `../../test/wire/${name}.request.txt`,
    );
  });
});
