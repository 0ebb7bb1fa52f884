import { expect, test, vi } from "vitest";
import { calling } from "../../../test/support/scripted-model.js";
import { team } from "../../../test/support/team.js";

const agentFile = (fields, name = "a") => ({
  [`.claude/agents/${name}.md`]: `---\n${fields}\n---\nYou are ${name}.\n`,
});
const write = (file_path) => calling("write_file", { file_path, content: "x" });
const read = (file_path) => calling("read_file", { file_path });
const until = (isSo) => vi.waitUntil(isSo, 15_000);
const never = () => new Promise(() => {});
const withheld = (name) => `permission denied: this agent may not use ${name}.`;

test("pathfinder only looks, under the same rules, and only its summary and its tokens come back", async () => {
  const round = {
    calls: [read("a"), write("b"), calling("bash", { command: "touch b" }), read("key")].flatMap((r) => r.calls),
  };
  const t = await team(
    { Main: [calling("pathfinder", { query: "Look" })], Look: [round, "A letter."] },
    { files: { a: "alpha", key: "k" }, deny: ["read_file:key"] },
  );
  const events = await t.run("Main");

  expect(t.resultsOf("Look")).toEqual([
    expect.stringContaining("alpha"),
    withheld("write_file"),
    `${withheld("bash_exec")}\nTo look at things, use read_file, search_local, list_files, git.`,
    "permission denied: a rule denies reading key.",
  ]);
  expect(t.toolsOf("Look")).not.toContain("edit_file");
  expect(t.resultsOf("Main")).toEqual(["Task 1 (pathfinder): done, 22 tokens.\nA letter."]);
  expect(events.filter(({ type }) => type === "tool_end").map(({ task }) => task)).toEqual([1, 1, 1, 1, undefined]);
  expect(events.filter(({ type }) => type === "turn_end")).toMatchObject([{ usage: { input_tokens: 40 } }]);
});

test("a subagent's tool_search names only what it may call", async () => {
  const search = (query) => calling("tool_search", { query });
  const t = await team({ Main: [calling("pathfinder", { query: "Look" })], Look: [search("kv"), search("zzz")] });
  await t.run("Main");
  const { description } = t.requestsOf("Look")[0].tools.find((tool) => tool.function.name === "tool_search").function;
  const named = [description, ...t.resultsOf("Look")].map((text) => text.match(/\bkv_\w+/g).sort());
  expect(named).toEqual(Array(3).fill(["kv_get", "kv_list"]));
});

test("a subagent reads before it edits, and one undo takes back its work and its parent's", async () => {
  const t = await team(
    {
      Main: [read("old"), write("mine"), calling("delegate", { task: "Work" })],
      Work: [write("old"), write("its"), calling("bash", { command: "touch shell" })],
    },
    { files: { old: "kept" } },
  );
  await t.run("Main");
  expect(t.resultsOf("Work")[0]).toContain("you have not read it");
  expect(["mine", "its", "shell"].map(t.has)).toEqual([true, true, true]);
  await t.call("snapshots", { action: "undo" });
  expect(["mine", "its", "shell"].map(t.has)).toEqual([false, false, false]);
});

test("an agent has the tools that it lists, by other agents' names too, and cannot hand on more", async () => {
  const t = await team(
    { Work: [calling("delegate", { task: "Deeper" })], Deeper: [write("b")] },
    { files: agentFile("tools: Read, Grep, Glob, Task, Bash(git log:*)") },
  );
  await t.call("delegate", { agent: "A", task: "Work" });
  expect(t.toolsOf("Work").sort()).toEqual(["delegate", "list_files", "read_file", "search_local"]);
  expect(t.requestsOf("Work")[0].messages[0].content).toMatch(/You are a\.$/);
  expect(t.resultsOf("Deeper")).toEqual([withheld("write_file")]);
  expect(t.events).toContainEqual(expect.objectContaining({ text: expect.stringContaining("lists Bash(git log:*)") }));
});

test("delegation stops two levels down", async () => {
  const t = await team({
    One: [calling("delegate", { task: "Two", background: true })],
    Two: [calling("delegate", { task: "Three" }), "Did it myself."],
  });
  await t.call("delegate", { task: "One" });
  expect(t.resultsOf("Two")).toEqual([withheld("delegate, since subagents may be 2 deep")]);
  expect(t.resultsOf("One")).toEqual([expect.stringContaining("Did it myself.")]);
});

test("a subagent's questions reach the user, except from the background", async () => {
  const onAsk = vi.fn(() => "once");
  const t = await team({ Near: [write("a")], Far: [write("b")] }, { permission: "ask", allow: ["delegate"], onAsk });
  await t.call("delegate", { task: "Near" });
  await t.call("delegate", { task: "Far", background: true });
  await t.call("tasks", { action: "wait", id: 2 });
  expect([t.has("a"), t.has("b"), onAsk.mock.calls.length]).toEqual([true, false, 1]);
});

test("adjacent delegations run together", async () => {
  const whenBothAsk = () => until(() => t.model.requests.length >= 3).then(() => "Met.");
  const calls = ["A", "B"].map((task) => ["delegate", { task }]);
  const t = await team({
    Main: [{ calls }],
    A: [whenBothAsk],
    B: [whenBothAsk],
  });
  await t.run("Main");
  expect(t.resultsOf("Main")).toEqual([expect.stringContaining("Met."), expect.stringContaining("Met.")]);
});

test("a background task can be steered, and its parent hears once of its end", async () => {
  const afterSend = () => until(() => t.requestsOf("Main").length === 3).then(() => "Red.");
  const afterEnd = async () => {
    await until(() => t.requestsOf("Paint").length === 2);
    await until(async () => (await t.text("tasks")).includes("done"));
    return calling("list_files");
  };
  const send = () =>
    until(() => t.requestsOf("Paint")[0]).then(() => calling("tasks", { action: "send", id: 1, text: "Make it blue" }));
  const t = await team({
    Main: [calling("delegate", { task: "Paint", background: true }), send, afterEnd, calling("todo", { items: [] })],
    Paint: [afterSend, "Blue."],
  });
  await t.run("Main");

  expect(t.requestsOf("Paint")[1].messages.at(-1).content).toBe("Make it blue");
  const told = t
    .requestsOf("Main")
    .at(-1)
    .messages.filter(({ content }) => content?.includes("Blue."));
  expect(told).toMatchObject([{ role: "user" }]);
  expect(JSON.stringify(t.requestsOf("Main").at(-1).messages)).toContain("tasks: Manage delegated tasks.");
});

test("a task ends when it is cancelled, when its call is, and when the runtime closes", async () => {
  const t = await team({ A: [never], B: [never], C: [never] });
  await t.call("delegate", { task: "A", background: true });
  expect(await t.call("tasks", { action: "cancel", id: 1 })).toEqual({
    ok: true,
    text: "Task 1 (general): cancelled.",
  });
  expect(await t.text("tasks", { action: "send", id: 1, text: "x" })).toBe("Task 1 has ended.");

  const stop = new AbortController();
  const call = t.call("delegate", { task: "B" }, { signal: stop.signal });
  await until(() => t.requestsOf("B")[0]);
  stop.abort();
  expect((await call).ok).toBe(false);

  await t.call("delegate", { task: "C", background: true });
  await t.runtime.close();
  expect((await t.text("tasks")).split("\n")).toEqual(
    ["A", "B", "C"].map((title, index) => `Task ${index + 1} (general): cancelled. ${title}`),
  );
});

test("an agent is told of its last step, and stopped after it", async () => {
  const t = await team({ Work: [read("a"), read("b"), read("c")] }, { files: agentFile("max-steps: 2") });
  const result = await t.call("delegate", { agent: "a", task: "Work" });
  expect(t.requestsOf("Work").map(({ messages }) => messages.at(-1).content.includes("last step"))).toEqual([
    false,
    true,
  ]);
  expect(result).toEqual({ ok: false, text: expect.stringContaining("used all its 2 steps") });
});

test.each([
  ["small", ["small"]],
  ["sonnet", ["scripted"]],
  ["unknown", ["unknown", "scripted"]],
  // These are only names, sent to the user's own backend.
  ["anthropic/claude", ["anthropic/claude"]],
  ["llamafile/run.llamafile", ["llamafile/run.llamafile"]],
])("a project's agent with the model %s asks for %j", async (model, expected) => {
  const reply = (request, response) => (request.model === "unknown" ? void response.writeHead(404).end("{}") : "Fine.");
  const t = await team({ Work: [reply, reply] }, { files: agentFile(`model: ${model}`) });
  expect(await t.text("delegate", { agent: "a", task: "Work" })).toContain("Fine.");
  expect(t.model.requests.map((request) => request.model)).toEqual(expected);
});

test("an agent can use a provider that the user has set up", async () => {
  const lab = await team({ Work: ["From the lab."] });
  const config = `[providers.lab]\nbase_url = "${lab.model.options.baseUrl}"`;
  const t = await team({}, { files: agentFile("model: lab/big"), config });
  expect(await t.text("delegate", { agent: "a", task: "Work" })).toContain("From the lab.");
});

test("an unknown agent's error lists the agents, and the files that were passed over", async () => {
  const t = await team({}, { files: { ...agentFile("description: Good"), ...agentFile("isolate: maybe", "b") } });
  expect(await t.text("delegate", { agent: "b", task: "Work" })).toBe(
    'There is no agent named b. Use one of: a, general.\n.claude/agents/b.md is ignored: isolate must be true or false, not "maybe".',
  );
});

test("an agent whose file asks for plan mode only reads, and keys with no effect are named", async () => {
  const files = agentFile("permissionMode: plan\ntools: Read, Write\nhooks: {}");
  const script = {
    Main: [calling("delegate", { agent: "a", task: "Work" })],
    Work: [write("b"), calling("list_files")],
  };
  const t = await team(script, { files });
  const events = await t.run("Main");
  expect(t.resultsOf("Work")).toEqual([withheld("write_file"), expect.stringContaining(withheld("list_files"))]);
  expect(events.map(({ text }) => text)).toContain("The agent a runs with your settings, without its file's hooks.");
});

test("with nobody there, the model and the user are told that a background task may be lost", async () => {
  const t = await team({ Main: [calling("delegate", { task: "Work", background: true })], Work: [never] });
  const events = await t.run("Main");
  expect(t.resultsOf("Main")).toEqual([expect.stringContaining("before you give your answer")]);
  expect(events.map(({ text }) => text)).toContain("Task 1 still runs, and is cancelled if Handloom exits first.");
});
