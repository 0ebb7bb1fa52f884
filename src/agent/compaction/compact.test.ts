import { expect, test } from "vitest";
import { agent, expectValid, turnOf } from "../../../test/support/agent.js";
import { calling } from "../../../test/support/scripted-model.js";
import { openSession } from "../../runtime/session.js";

const files = Object.fromEntries(Array.from({ length: 24 }, (_, n) => [`f${n}`, `fact ${n}\n`.repeat(200)]));
const read = (...numbers) => ({ calls: numbers.map((n) => ["read_file", { file_path: `f${n}` }]) });
const reads = (count) => Array.from({ length: count }, (_, n) => read(n));
const overflow = (_, response) =>
  void response
    .writeHead(400)
    .end(JSON.stringify({ error: { type: "exceed_context_size_error", message: "too long" } }));
const textOf = ({ messages }) =>
  messages
    .slice(1)
    .map(({ content }) => content)
    .join("\n");

/** `summaries` answer the requests that have no tools, the last one for ever. */
async function small(replies, { summaries = ["A summary."], window = 8000, more = {} } = {}) {
  const [left, asked] = [[...replies], []];
  const script = (request) =>
    request.tools ? (left.shift() ?? "done") : (summaries[asked.push(request) - 1] ?? summaries.at(-1));
  const space = await agent(script, { files: { ...files, ...more }, config: `[agent]\ncontext_tokens = ${window}` });
  const { requests } = space.model;
  return {
    ...space,
    asked,
    afterSummary: () => requests.find((each, index) => each.tools && index > requests.indexOf(asked[0])),
  };
}

test("keeps every request valid and inside the window, with the prompt word for word", async () => {
  const { run, model, session, runtime, asked } = await small(
    Array.from({ length: 12 }, (_, n) => read(n * 2, n * 2 + 1)),
  );
  expect((await run("Read them all.")).end.stop_reason).toBe("done");
  for (const request of model.requests) {
    expectValid(request);
    expect(JSON.stringify(request).length / 4).toBeLessThan(8000);
    expect(JSON.stringify(request)).toContain("Read them all.");
  }
  expect(asked.length).toBeGreaterThan(1);
  const resumed = await openSession(runtime, { continue: true });
  expect(resumed.conversation.messages()).toEqual(session.conversation.messages());
});

test("the model sees every result, and is told to go on", async () => {
  const { run, model, afterSummary } = await small(reads(24));
  await run();
  const newest = model.requests
    .filter(({ tools }) => tools)
    .map(({ messages }) => messages.findLast(({ role }) => role === "tool"));
  expect(newest.slice(1).map(({ content }) => /200\| fact (\d+)/.exec(content)[1])).toEqual(Object.keys(reads(24)));
  expect(afterSummary().messages.at(-1).content).toMatch(/Go on with the task/);
});

test("the user's messages, skills, the plan, changed files and running jobs outlast several compactions and a resume", async () => {
  const first = [
    calling("tool_call", { name: "skill", arguments: { name: "tidy" } }),
    calling("todo", { items: ["Migrate the invoices"] }),
    calling("write_file", { file_path: "written.txt", content: "x" }),
    calling("bash_exec", { command: "touch touched.txt" }),
    calling("bash_exec", { command: "sleep 30", background: true }),
    "Started.",
    "The plan stays open.",
  ];
  const more = { ".handloom/skills/tidy/SKILL.md": "---\ndescription: Tidies.\n---\nSort the imports." };
  const { run, model, runtime, asked } = await small([...first, ...reads(24)], { more });
  await run("Never touch the tests.");
  await turnOf(await openSession(runtime, { continue: true }), "Read them all.");
  await runtime.host.shell.jobs.kill(1);
  expect(asked.length).toBeGreaterThan(1);
  const text = textOf(model.requests.at(-1));
  expect(text).toMatch(/^Never touch the tests\.\n.*Sort the imports\.\nRead them all\.\n<summary/s);
  expect(text).toMatch(
    /\[pending\] Migrate the invoices\nFiles changed in this session: written\.txt, touched\.txt\nJobs.*\njob 1: running.*sleep 30/,
  );
  expect(text).toContain("bash_job_wait: ");
});

test("a summary that was cut off is asked for again with more room, and both are paid for", async () => {
  const summaries = [{ text: "The user wants t", finish: "length" }, "All of it."];
  const { run, model, asked, afterSummary } = await small(reads(10), { summaries });
  const { end } = await run();
  expect(asked.map(({ max_tokens }) => max_tokens)).toEqual([2000, undefined]);
  expect(textOf(afterSummary())).toMatch(/^(?!.*wants t).*All of it\./s);
  expect(end.usage.input_tokens).toBe(model.requests.length * 10);
});

test("where no whole summary comes, an excerpt stands in, and the rest can be read", async () => {
  const { run, afterSummary, text } = await small(reads(10), { summaries: [{ text: "Hal", finish: "length" }] });
  const { events, end } = await run();
  expect([end.stop_reason, events.filter(({ level }) => level === "warning").length > 0]).toEqual(["done", true]);
  const [, pattern] = /This is an excerpt.*The whole of it is in (spill:\/\/\w+)/s.exec(textOf(afterSummary()));
  expect(await text("search_local", { query: "200| fact 3", path: pattern })).toContain("fact 3");
});

test("old results go to a file first, where that frees enough, and no summary is paid for", async () => {
  const more = Object.fromEntries(Array.from({ length: 12 }, (_, n) => [`f${n}`, `the fact of ${n}\n`.repeat(1000)]));
  const { run, model, asked, text } = await small(reads(12), { window: 60_000, more });
  await run();
  const results = model.results();
  const [, first, last, file_path] = /^\[Cleared.*lines (\d+)-(\d+) of (spill:\/\/\w+)/.exec(results[2]);
  expect([asked, results.length, results.at(-1).includes("1000| the fact of 11")]).toEqual([[], 12, true]);
  const lines = async (offset) => text("read_file", { file_path, offset, limit: 1 });
  expect([await lines(first), await lines(last)]).toEqual([
    expect.stringMatching(/ 1\| the fact of 2/),
    expect.stringContaining("1000| the fact of 2"),
  ]);
});

test("a round that is too large by itself is cut, and none of its results is dropped", async () => {
  const { run, model } = await small([read(...Array(16).keys())]);
  expect((await run()).end.stop_reason).toBe("done");
  expect(model.results().map((text) => /200\| fact (\d+)\n\[Cut to fit.*spill:/.exec(text)?.[1])).toEqual(
    Object.keys(reads(16)),
  );
  expect(JSON.stringify(model.requests.at(-1)).length / 4).toBeLessThan(8000);
});

test("follows an overflow error, with a summary request that shrinks until it fits", async () => {
  const { run, asked, afterSummary } = await small([...reads(3), overflow], {
    summaries: [overflow, "A summary."],
    window: 128_000,
  });
  expect((await run()).end.stop_reason).toBe("done");
  const [large, less] = asked.map((request) => JSON.stringify(request).length);
  expect(less).toBeLessThan(large);
  expect(textOf(afterSummary())).toMatch(/^(?!.*fact 0).*A summary.*fact 2/s);
});

test("a lone prompt that overflows is an error, and does not end the session", async () => {
  const { run, model } = await agent((request) => (JSON.stringify(request).length > 100_000 ? overflow : "done"));
  expect([(await run("word ".repeat(25_000))).end.stop_reason, model.requests.length]).toEqual(["error", 1]);
  expect((await run("Never mind.")).end.stop_reason).toBe("done");
});

test("the user can say what the summary keeps", async () => {
  const { run, session, asked } = await small(reads(3), { window: 128_000 });
  await run();
  for await (const _ of session.compact({ focus: "Keep the ports." }));
  expect(asked[0].messages[0].content).toContain("Keep the ports.");
  expect(
    session.conversation
      .messages()
      .map(({ text }) => text)
      .join(),
  ).not.toMatch(/fact 0|Go on with/);
});

test("the saved transcript shows each message and each summary once", async () => {
  const { run, session, runtime, asked } = await small(reads(24));
  await run();
  const { lines } = await runtime.host.store.transcripts.read(session.conversation.id, 10);
  const count = (test) => lines.filter(test).length;
  expect([
    count(({ isSummary }) => isSummary),
    count(({ message }) => message.role === "tool"),
    count(({ message }) => message.text === "Go."),
  ]).toEqual([asked.length, 24, 1]);
});
