import { expect, test } from "vitest";
import { agent, turnOf } from "../../../test/support/agent.js";
import { calling } from "../../../test/support/scripted-model.js";
import { openSession } from "../../runtime/session.js";

const lastSent = (model, index) => model.requests[index].messages.at(-1).content;
const write = (file_path) => calling("write_file", { file_path, content: "x\n" });
const hook = (command) => `[[hooks]]\non = "turn_end"\ncommand = '${command}'\n`;

test("a failing check goes back to the model until it passes", async () => {
  const until = "test -e fixed || { echo still broken; exit 3; }";
  const { run, model } = await agent(["Done.", write("fixed"), "Now it is."], { until });
  const { end, events } = await run();
  expect(end).toMatchObject({ stop_reason: "done", answer: "Now it is." });
  expect(events.flatMap(({ type, text }) => (type === "text" ? text : [])).join("")).toBe("Done.\n\nNow it is.");
  expect(lastSent(model, 1)).toMatch(/not done[\s\S]*still broken\nexit code 3/);
  expect(events.filter(({ name, type }) => type === "tool_end" && name === "finish_check").map(({ ok }) => ok)).toEqual(
    [false, true],
  );
});

test("a check that keeps failing ends the turn, and asks nothing in the mode ask", async () => {
  const config = "[agent]\nuntil_tries = 2";
  const { run, model } = await agent([], { until: "touch ran; echo no; false", config, permission: "ask" });
  expect((await run()).end).toMatchObject({
    stop_reason: "check_failed",
    changed: ["ran"],
    error: expect.stringMatching(/after 2 tries:\nno/),
  });
  expect(model.requests).toHaveLength(2);
});

test("a slow check is waited for, and one that may not run is no success", async () => {
  const slow = await agent([], { until: "sleep 0.4", config: "[tools.bash]\nbackground_after_ms = 50" });
  expect((await slow.run()).end.stop_reason).toBe("done");
  const denied = await agent([], { until: "make", permission: "read-only" });
  expect((await denied.run()).end).toMatchObject({
    stop_reason: "check_failed",
    error: expect.stringContaining("read-only"),
  });
  expect(denied.model.requests).toHaveLength(1);
});

test("a turn_end hook that exits with 2 keeps the turn going, and sees each answer once", async () => {
  const config = hook("echo >> seen; test -e notes || { echo write the notes >&2; exit 2; }");
  const { run, model, read } = await agent(["Done.", write("notes"), "Written."], { config });
  expect((await run()).end).toMatchObject({ stop_reason: "done", answer: "Written." });
  expect(lastSent(model, 1)).toContain("write the notes");
  expect(read("seen")).toBe("\n\n");
});

test("an answer with a schema is checked too", async () => {
  const script = ["prose", "{}", write("fixed"), "prose", "prose", '{"a":1}'];
  const { run } = await agent(script, { until: "test -e fixed" });
  expect((await run("Go.", { schema: { type: "object" } })).end).toMatchObject({
    stop_reason: "done",
    value: { a: 1 },
  });
});

test.each([
  ["edited code", [write("a.py")], {}, /You edited a\.py and ran nothing/],
  [
    "ran something before the edit",
    [calling("bash_exec", { command: "true" }), write("a.py")],
    {},
    /ran nothing since/,
  ],
  ["left its plan open", [calling("todo", { items: ["Ship it"] })], {}, /open steps: Ship it/],
  ["ran its code", [write("a.py"), calling("bash_exec", { command: "true" })], {}, undefined],
  ["edited prose", [write("a.md")], {}, undefined],
  ["closed its plan", [calling("todo", { items: [{ text: "Ship it", state: "done" }] })], {}, undefined],
  ["has no shell", [write("a.py")], { toolSet: "lean" }, undefined],
  ["has the reminder off", [write("a.py")], { config: "[agent]\nfinish_reminder = false" }, undefined],
])("the reminder, in a turn that %s", async (_, script, options, reminder) => {
  const { run, model } = await agent(script, options);
  expect((await run()).end.stop_reason).toBe("done");
  expect(model.requests).toHaveLength(script.length + (reminder ? 2 : 1));
  if (reminder) expect(lastSent(model, script.length + 1)).toMatch(reminder);
});

test("a small model is not reminded to run what it edited", async () => {
  const { runtime, session, run, model } = await agent(["Hello.", write("a.py"), "Done."]);
  await run();
  await turnOf(await openSession(runtime, { ownModel: { ...session.model, isSmall: true } }));
  expect(model.requests).toHaveLength(3);
});
