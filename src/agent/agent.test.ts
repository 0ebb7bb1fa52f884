import { symlinkSync } from "node:fs";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { agent, expectValid } from "../../test/support/agent.js";
import { calling, chunk } from "../../test/support/scripted-model.js";
import { undoForUser } from "../features/undo/feature.js";
import { repairHistory } from "./conversation.js";

const shell = (command) => ["bash_exec", { command }];

test("a turn is a stream of events, and each request extends the one before", async () => {
  const { run, model, session } = await agent([calling("cat", { path: "a" }), "It says alpha."], {
    files: { a: "alpha" },
  });
  const { events } = await run();
  const id = expect.any(String);
  expect(events).toEqual([
    { type: "turn_start", session: session.conversation.id, model: "openai/scripted" },
    { type: "tool_start", id, name: "read_file", arguments: { file_path: "a" } },
    { type: "tool_end", id, name: "read_file", ok: true, text: "1| alpha", details: {}, duration: expect.any(Number) },
    { type: "text", text: "It says alpha." },
    {
      type: "turn_end",
      session: session.conversation.id,
      denied: 0,
      changed: [],
      answer: "It says alpha.",
      stop_reason: "done",
      usage: { input_tokens: 20, output_tokens: 2, cached_tokens: 0 },
    },
  ]);
  const [first, second] = model.requests;
  expect([second.tools, second.messages.slice(0, first.messages.length)]).toEqual([first.tools, first.messages]);
  expect(JSON.stringify(first).length).toBeLessThan(8000);
});

describe("stops", () => {
  test("at the round limit", async () => {
    const { run, model } = await agent((_, index) => calling("list_files", { pattern: `${index}` }), { maxRounds: 2 });
    expect([(await run()).end.stop_reason, model.requests.length]).toEqual(["max_rounds", 2]);
  });

  test("on repeated calls, after a warning", async () => {
    const { run, model } = await agent(() => calling("list_files"));
    expect([(await run()).end.stop_reason, model.requests.length]).toEqual(["repeated_calls", 4]);
    expect(model.requests[3].messages.at(-1).content).toMatch(/same call three times/);
  });

  test("not on polling that makes progress", async () => {
    const { run } = await agent(Array(6).fill({ calls: [shell("echo x >> f; wc -l f")] }));
    expect((await run()).end.stop_reason).toBe("done");
  });

  test("on a model's error, and the next turn works", async () => {
    const { run } = await agent([
      (_, response) => void response.writeHead(400).end('{"error":{"message":"no such thing"}}'),
    ]);
    expect((await run()).end).toMatchObject({ stop_reason: "error", error: expect.stringContaining("no such thing") });
    expect((await run()).end.stop_reason).toBe("done");
  });
});

test.each(["length", "stop"])("a call cut off by %s does not run, and the history stays JSON", async (finish) => {
  const { run, model, has } = await agent([{ calls: [["write_file", '{"file_path":"a","content":"hal']], finish }]);
  await run();
  expect([has("a"), model.results()]).toEqual([false, [expect.stringMatching(/cut off/)]]);
  expect(model.requests[1].messages.at(-2).tool_calls[0].function.arguments).toBe("{}");
});

describe("cancellation", () => {
  const three = { calls: [shell("echo one"), shell("echo two; sleep 60"), shell("touch three")] };
  const during = (act) => (event) => event.type === "tool_progress" && event.text.includes("two") && act();

  test("of a call keeps its output, skips the rest and goes on", async () => {
    const { run, model, session, has } = await agent([three]);
    const { end } = await run("Go.", { onEvent: during(session.interrupt) });
    expect(model.results()).toEqual([
      "one\n",
      expect.stringMatching(/^two\n.*Cancelled by the user\.$/s),
      expect.stringMatching(/^Skipped/),
    ]);
    expect([end.stop_reason, has("three")]).toEqual(["done", false]);
  });

  test("of the turn answers every call", async () => {
    const { run, model } = await agent([three]);
    const controller = new AbortController();
    const { end } = await run("Go.", { signal: controller.signal, onEvent: during(() => controller.abort()) });
    await run();
    expect([end.stop_reason, model.results().length]).toEqual(["cancelled", 3]);
    expectValid(model.requests[1]);
  });

  test("by a reader that leaves keeps what was streamed", async () => {
    const hang = (_, response) =>
      void response.writeHead(200, { "content-type": "text/event-stream" }).write(chunk({ content: "Half. " }));
    const { run, model, session } = await agent([hang]);
    for await (const event of session.run("Go.")) if (event.type === "text") break;
    await run("More.");
    expect(model.requests[1].messages.slice(1).map(({ content }) => content.trim())).toEqual(["Go.", "Half.", "More."]);
  });
});

test("a message typed during a turn steers the next round, unless withdrawn", async () => {
  const { run, model, session } = await agent([
    () => {
      session.steer("In French.");
      session.steer("In Dutch.")();
      return "Hello.";
    },
    "Bonjour.",
  ]);
  expect((await run()).end.answer).toBe("Bonjour.");
  expect(model.requests[1].messages.slice(2).map(({ content }) => content)).toEqual(["Hello.", "In French."]);
});

test("a look at the history during a call leaves that call's result alone", async () => {
  const { run, model, session } = await agent([{ calls: [shell("echo one; sleep 0.3")] }]);
  await run("Go.", { onEvent: (event) => event.type === "tool_start" && session.conversation.messages() });
  expect(model.results()).toEqual(["one\n"]);
});

test("any history is repaired to a valid one, and a valid one is left alone", () => {
  const id = fc.constantFrom("a", "b", "c");
  const message = fc.oneof(
    fc.constant({ role: "user", text: "" }),
    fc
      .uniqueArray(id)
      .map((ids) => ({ role: "assistant", text: "", calls: ids.map((each) => ({ id: each, name: "t" })) })),
    id.map((callId) => ({ role: "tool", callId })),
  );
  fc.assert(
    fc.property(fc.array(message), (messages) => {
      const repaired = repairHistory(messages);
      const groups = repaired
        .map((each) => (each.role === "tool" ? each.callId : "|"))
        .join("")
        .split("|");
      const wanted = messages
        .filter(({ role }) => role !== "tool")
        .map(({ calls = [] }) => calls.map((call) => call.id).sort());
      expect(groups.map((group) => [...group].sort())).toEqual([[], ...wanted]);
      expect(repairHistory(repaired)).toEqual(repaired);
    }),
  );
});

test("instruction files come from the home folder and down the tree, however they were saved", async () => {
  const files = {
    "../home/.handloom/AGENTS.md": "From home.",
    "../CLAUDE.md": Buffer.from("\uFEFFFrom above.\r\n", "utf16le"),
    "agents.md": "\uFEFFFrom here.\r\n",
    "../home/notes": "Private.",
  };
  const before = ({ path }) => symlinkSync("../home/notes", path("CLAUDE.md"));
  const { run, model } = await agent([], { files, before, system: "From the flag." });
  await run();
  expect(model.requests[0].messages[0].content.match(/^(From|Private).*/gm)).toEqual([
    "From home.",
    "From above.",
    "From here.",
    "From the flag.",
  ]);
});

test("a secret is in no event and not on disk, even when it straddles two chunks", async () => {
  const secret = "dummy-9f8e7d6c5b4a";
  const script = [
    calling("write_file", { file_path: "f", content: secret }),
    { text: ["It is dummy-9f8e", "7d6c5b4a."] },
  ];
  const { run, read, sh } = await agent(script, { env: { SHOP_TOKEN: secret } });
  const { events } = await run(`Save ${secret}`);
  expect(
    events
      .filter(({ type }) => type === "text")
      .map(({ text }) => text)
      .join(""),
  ).toBe("It is [redacted:SHOP_TOKEN].");
  expect([
    read("f"),
    JSON.stringify(events).includes("9f8e"),
    sh("cat ~/.handloom/handloom.db* | grep -ac 9f8e7d || true"),
  ]).toEqual([secret, false, "0\n"]);
});

test("the model is told what the user took back, once", async () => {
  const { run, model, runtime, has } = await agent([{ calls: [shell("touch made")] }]);
  await run();
  await undoForUser(runtime.host);
  await run();
  await run();
  const told = model.requests.at(-1).messages.filter(({ content }) => /took back.*made/s.test(content));
  expect([has("made"), told.length]).toEqual([false, 1]);
});

test("auto_commit commits the agent's change alone, with the trailer", async () => {
  const before = (space) => space.gitInit() + space.sh("git commit -q --allow-empty -m first");
  const options = { files: { mine: "x" }, before, config: "[git]\nauto_commit = true" };
  const { run, sh } = await agent([{ calls: [shell("echo x > made")] }], options);
  await run("Make a file");
  expect(sh("git log -1 --format=%B --name-only").split(/\n+/)).toEqual([
    "Make a file",
    "Co-Authored-By: handloom (openai/scripted) <noreply@handloom.invalid>",
    "made",
    "",
  ]);
});

test.each([
  [["", "Here it is."], { stop_reason: "done", answer: "Here it is." }],
  [["", " \n"], { stop_reason: "error", error: expect.stringMatching(/empty reply twice/) }],
])("an empty reply gets one more try: %j", async (script, end) => {
  expect((await (await agent(script)).run()).end).toMatchObject(end);
});

test("an instruction file that is a looping link is passed over", async () => {
  const { run } = await agent(["Fine."], { before: (space) => symlinkSync("AGENTS.md", space.path("AGENTS.md")) });
  expect((await run()).end.answer).toBe("Fine.");
});

test.each([
  ["aabbaabbaabb", "repeated_calls"],
  ["abcabcabcabcabc", "repeated_calls"],
  ["abcdeabcde", "done"],
  ["abacadaeaf", "done"],
])("reading the files %s in turn ends as %s", async (names, stop) => {
  const files = Object.fromEntries([...names].map((name) => [name, name]));
  const { run } = await agent([...[...names].map((path) => calling("cat", { path })), "Done."], { files });
  expect((await run()).end.stop_reason).toBe(stop);
});
