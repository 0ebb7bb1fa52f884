import { createHash } from "node:crypto";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { calling, scriptedModel } from "../../../test/support/scripted-model.js";
import { team } from "../../../test/support/team.js";
import { workspace } from "../../../test/support/toolbox.js";
import { MIGRATIONS } from "../../host/store/migrations.js";
import { openSqlite } from "../../host/store/sqlite.js";
import { openSession } from "../../runtime/session.js";
import { readTimeline } from "./timeline.js";

const write = (file_path, content = "x\n") => ["write_file", { file_path, content }];
const callsOf = (turn) => turn?.steps.flatMap(({ calls = [] }) => calls) ?? [];
const outline = ({ prompt, steps }) => [prompt, ...steps.map(({ kind, text }) => (kind === "reply" ? text : kind))];

async function turnsOf({ runtime, cwd }, count = 10) {
  const [session] = await runtime.host.store.sessions.list(cwd, 1);
  return session ? (await readTimeline(runtime, session.id, count)).turns : [];
}

async function drain(events) {
  for await (const _ of events);
}

test("each call has the gate's verdict and its reason, and none of that reaches the model", async () => {
  const calls = [
    ["ls", {}],
    write("ruled.txt"),
    write("shut.txt"),
    write("a.txt"),
    write("a.txt", "y\n"),
    write("b.txt"),
    write("c.txt"),
  ];
  const space = await team(
    { go: [{ calls }] },
    { permission: "ask", allow: ["write_file:ruled.txt"], deny: ["write_file:shut.txt"] },
  );
  const answers = ["session", "use another name", undefined];
  await space.run("go", { ask: () => answers.shift() });

  const [turn] = await turnsOf(space);
  expect(turn).toMatchObject({
    model: "openai/scripted",
    state: "done",
    usage: { input_tokens: 20, output_tokens: 2 },
  });
  expect(callsOf(turn).map(({ name, state, rulings }) => [name, state, ...rulings])).toEqual([
    ["list_files", "done", { allowed: true, reason: "it only reads" }],
    ["write_file", "done", { allowed: true, reason: "a rule allows writing ruled.txt" }],
    ["write_file", "failed", { allowed: false, reason: "a rule denies writing shut.txt" }],
    ["write_file", "done", { allowed: true, reason: "the mode is ask", answer: "session" }],
    ["write_file", "done", { allowed: true, reason: "the user approved it earlier" }],
    ["write_file", "failed", { allowed: false, reason: "the mode is ask", answer: "use another name" }],
    ["write_file", "failed", { allowed: false, reason: "the mode is ask, and nobody is there to approve it" }],
  ]);
  expect(callsOf(turn)[4].diffs).toEqual([{ path: "a.txt", diff: "@@ -1,1 +1,1 @@\n-x\n+y", added: 1, removed: 1 }]);

  const resumed = await openSession(space.runtime, { continue: true });
  await drain(resumed.run("again"));
  expect(JSON.stringify([space.model.requests, resumed.conversation.messages()])).not.toMatch(
    /it only reads|approved it earlier|@@|"pid"/,
  );
});

test("what is saved beside a message is redacted and bounded", async () => {
  const secret = "dummy-value-123456";
  const calls = [write("big.txt", `${secret}\n${"x".repeat(100_000)}`), write("b.txt")];
  const space = await team({ go: [{ calls }] }, { permission: "ask", env: { SHOP_TOKEN: secret } });
  const answers = ["once", `${"no ".repeat(97)}${secret}${" no".repeat(1000)}`];
  await space.run("go", { ask: () => answers.shift() });

  const db = await openSqlite(join(space.home, ".handloom/handloom.db"));
  onTestFinished(db.close);
  const traces = JSON.stringify(db.all("SELECT trace FROM messages"));
  expect(traces).toContain("+[redacted:SHOP_TOKEN]");
  expect(traces).not.toContain("dummy-");
  expect(traces.length).toBeLessThan(10_000);
  expect(JSON.stringify(await turnsOf(space)).length).toBeLessThan(25_000);
});

test("subagents show under their calls while they run, and are no sessions to resume", async () => {
  const held = {};
  held.promise = new Promise((resolve) => Object.assign(held, { resolve }));
  const hold = {
    name: "hold",
    description: "Waits.",
    parameters: { type: "object" },
    clearance: "none",
    run: () => held.promise,
  };
  const calls = [
    ["delegate", { task: "one" }],
    ["delegate", { task: "two" }],
    ["ls", {}],
  ];
  const scripts = {
    go: [{ calls }],
    one: [
      {
        calls: [
          ["ls", {}],
          ["snapshots", {}],
          ["hold", {}],
          ["ls", {}],
        ],
      },
    ],
    two: [calling("hold")],
  };
  const space = await team(scripts, { tools: [hold] });
  const states = (turn) => callsOf(turn).map(({ state, subagent }) => (subagent ? [state, states(subagent)] : state));

  const ended = space.run("go");
  await expect
    .poll(async () => states((await turnsOf(space))[0]))
    .toEqual([["running", ["done", "failed", "running", "waiting"]], ["running", ["running"]], "waiting"]);
  expect((await turnsOf(space))[0]).toMatchObject({ state: "running", usage: { input_tokens: 30 } });
  held.resolve("over");
  await ended;

  const [turn] = await turnsOf(space);
  expect(states(turn)).toEqual([["done", ["done", "failed", "done", "done"]], ["done", ["done"]], "done"]);
  expect(callsOf(callsOf(turn)[0].subagent)[1].rulings).toEqual([
    { allowed: false, reason: "this agent may not use snapshots" },
  ]);
  const { sessions } = space.runtime.host.store;
  expect([await sessions.list(space.cwd, 9), await sessions.find("")]).toMatchObject([
    [{ title: "go" }],
    [{ title: "go" }],
  ]);
});

test("steering, compaction and a failure keep their places, with nothing shown twice", async () => {
  const steer = () => session.steer("also this") && "A ".repeat(500);
  const refuse = (_request, response) => void response.writeHead(400).end('{"error": {"message": "bad day"}}');
  const model = await scriptedModel([steer, "B", "C", "the summary", "D", refuse]);
  const space = await workspace(model.options);
  const session = await openSession(space.runtime);
  for (const events of [
    session.run("one"),
    session.run("two"),
    session.compact(),
    session.run("three"),
    session.run("four"),
  ])
    await drain(events);

  const turns = await turnsOf(space);
  expect(turns.map(outline)).toEqual([
    ["one", "A ".repeat(500), "steering", "B"],
    ["two", "C", "summary"],
    ["three", "D"],
    ["four"],
  ]);
  expect(turns[3]).toMatchObject({ state: "error", error: expect.stringContaining("bad day") });
  expect(await readTimeline(space.runtime, session.conversation.id, 2)).toEqual({
    turns: turns.slice(2),
    hasEarlier: true,
  });
});

test("a store of the first format opens whole, shows a timeline, and can be resumed", async () => {
  const [released] = MIGRATIONS;
  expect(createHash("sha256").update(released).digest("hex").slice(0, 16)).toBe("a92bd8b09dec3326");
  const asked = { role: "assistant", text: "Looking.", calls: [{ id: "c1", name: "list_files", arguments: {} }] };
  const result = { role: "tool", callId: "c1", name: "list_files", ok: true, text: "a.txt" };
  const [two, answer] = [
    { role: "user", text: "two" },
    { role: "assistant", text: "Done.", calls: [] },
  ];
  const compacted = [{ role: "user", injected: true, text: "<summary of the earlier conversation>" }, two, answer];
  const rows = [
    [1, 1000, { role: "user", injected: true, text: "a reminder" }],
    [1, 1000, { role: "user", text: "one" }],
    [1, 2000, asked],
    [1, 2040, result],
    [1, 3000, two],
    [1, 4000, answer],
    ...compacted.map((message) => [2, 5000, message]),
  ];
  async function before({ home, cwd }) {
    const db = await openSqlite(join(home, ".handloom/handloom.db"), [released]);
    db.run("INSERT INTO sessions VALUES ('old', ?, 'one', 2, 5000)", cwd);
    for (const [epoch, at, message] of rows)
      db.run("INSERT INTO messages VALUES (NULL, 'old', ?, ?, ?)", epoch, JSON.stringify(message), at);
    db.run(`INSERT INTO kv VALUES ('default', 'k', 1, NULL, '"v"')`);
    db.close();
  }
  const space = await workspace({ before, ...(await scriptedModel()).options });
  expect(await space.runtime.host.store.kv("default").get("k")).toMatchObject({ value: "v" });
  const session = await openSession(space.runtime, { resume: "old" });
  expect(session.conversation.messages()).toEqual(compacted);
  await drain(session.run("three"));

  const turns = await turnsOf(space);
  expect(turns.map(outline)).toEqual([
    ["one", "Looking."],
    ["two", "Done.", "summary"],
    ["three", "done"],
  ]);
  expect(callsOf(turns[0])).toEqual([{ ...asked.calls[0], state: "done", result: "a.txt", duration: 40 }]);
  expect(turns.map(({ state }) => state)).toEqual([undefined, undefined, "done"]);
});
