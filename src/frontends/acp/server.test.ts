import { mkdirSync } from "node:fs";
import { Readable, Writable } from "node:stream";
import { client, ndJsonStream, PROTOCOL_VERSION } from "@agentclientprotocol/sdk";
import { expect, test, vi } from "vitest";
import { launch } from "../../../test/support/cli.js";
import { ODD_SERVER, oddServer } from "../../../test/support/mcp.js";
import { scratch } from "../../../test/support/scratch.js";
import { calling, chunk, scriptedModel } from "../../../test/support/scripted-model.js";
import { createStore } from "../../host/store/store.js";

/** The official client, connected to the built command. `choose` answers permission requests. */
async function editor(space, model, { choose = async (_request) => "once", capabilities = {} } = {}) {
  const { child, done } = launch({ ...space, cwd: space.root }, ["acp", ...model.flags], { stdin: "pipe" });
  const updates = [];
  const bytes = Readable.toWeb(child.stdout).pipeThrough(new TextEncoderStream());
  const { agent } = client()
    .onNotification("session/update", ({ params }) => void updates.push(params.update))
    .onRequest("session/request_permission", async ({ params }) => ({
      outcome: { outcome: "selected", optionId: await choose(params) },
    }))
    .connect(ndJsonStream(Writable.toWeb(child.stdin), bytes));
  await agent.request("initialize", { protocolVersion: PROTOCOL_VERSION, clientCapabilities: capabilities });
  const place = { cwd: space.cwd, mcpServers: [] };
  async function open(more = {}) {
    const { sessionId, modes, configOptions } = await agent.request("session/new", { ...place, ...more });
    const send = (prompt) => agent.request("session/prompt", { sessionId, prompt });
    const set = (configId, value) => agent.request("session/set_config_option", { sessionId, configId, value });
    return { sessionId, modes, configOptions, set, send, say: (text) => send([{ type: "text", text }]) };
  }
  const of = (...kinds) => updates.filter(({ sessionUpdate }) => kinds.includes(sessionUpdate));
  const leave = () => child.stdin.end() && done;
  return { agent, place, open, of, leave, said: () => of("agent_message_chunk").map(({ content }) => content.text) };
}

test("streams a turn with its calls, diffs and plan, in the session's own folder", async () => {
  const space = scratch({ "a.txt": "one\ntwo\n" });
  const model = await scriptedModel([
    calling("todo", { items: [{ text: "Edit", state: "done" }] }),
    calling("read_file", { file_path: "a.txt" }),
    calling("edit_file", { file_path: "a.txt", old_string: "two", new_string: "2" }),
    { text: ["It is ", "done."] },
  ]);
  const { open, of, said, leave } = await editor(space, model);

  expect(await (await open()).say("Edit it")).toEqual({ stopReason: "end_turn" });
  expect(space.read("a.txt")).toBe("one\n2\n");
  expect(said().join("")).toBe("It is done.");
  expect(of("plan")[0].entries).toEqual([{ content: "Edit", priority: "medium", status: "completed" }]);
  const [start, end] = of("tool_call", "tool_call_update").slice(-2);
  expect(start).toMatchObject({ title: "edit_file a.txt", kind: "edit", locations: [{ path: space.path("a.txt") }] });
  expect(end).toEqual({
    sessionUpdate: "tool_call_update",
    toolCallId: start.toolCallId,
    status: "completed",
    content: [{ type: "diff", path: space.path("a.txt"), oldText: "one\ntwo\n", newText: "one\n2\n" }],
  });

  const { code, stdout } = await leave();
  const lines = stdout.trimEnd().split("\n");
  expect([code, new Set(lines.map((line) => JSON.parse(line).jsonrpc))]).toEqual([0, new Set(["2.0"])]);
});

test("asks in the ask mode, after announcing the call, and obeys the answer", async () => {
  const space = scratch();
  const model = await scriptedModel(["no", "yes"].map((name) => calling("write", { file_path: name, content: "x\n" })));
  const asked = [];
  const { agent, open, of } = await editor(space, model, {
    async choose({ toolCall, options }) {
      const isAnnounced = of("tool_call").some(({ toolCallId }) => toolCallId === toolCall.toolCallId);
      asked.push({ isAnnounced, preview: toolCall.content[1].content.text, names: options.map(({ name }) => name) });
      return toolCall.rawInput.file_path === "yes" ? "once" : "no";
    },
  });
  const { sessionId, modes, say } = await open();
  expect(modes.currentModeId).toBe("workspace-write");
  await agent.request("session/set_mode", { sessionId, modeId: "ask" });
  await say("Write");

  expect([space.has("no"), space.has("yes")]).toEqual([false, true]);
  expect(asked[0]).toEqual({
    isAnnounced: true,
    preview: expect.stringMatching(/^```diff\nno\n@@.*\n\+x\n```$/),
    names: [
      "Allow once",
      "Allow writing no for this session",
      "Always allow writing no",
      "Allow every edit in the workspace for this session",
      "Always allow every edit in the workspace",
      "Deny",
    ],
  });
  expect(of("tool_call_update").map(({ status }) => status)).toEqual(["failed", "completed"]);
});

test("puts the model's own question with its options", async () => {
  const model = await scriptedModel([calling("ask", { question: "Which?", options: ["red", "blue"] })]);
  const { open } = await editor(scratch(), model, { choose: async ({ options }) => options[1].optionId });
  await (await open()).say("Paint");
  expect(model.results()).toEqual(["The user answered: blue"]);
});

test("cancels a reply and an open question, and the session goes on", async () => {
  const space = scratch();
  const endless = (_request, response) => void response.writeHead(200).write(chunk({ content: "Well, so " }));
  const model = await scriptedModel([endless, calling("write_file", { file_path: "a", content: "" }), "Here."]);
  const choose = vi.fn(() => new Promise(() => {}));
  const { agent, open, said } = await editor(space, model, { choose });
  const { sessionId, say } = await open();
  await agent.request("session/set_mode", { sessionId, modeId: "ask" });

  for (const isUnderWay of [() => said().length > 0, () => choose.mock.calls.length > 0]) {
    const turn = say("Go");
    await vi.waitUntil(isUnderWay, 10_000);
    await expect(say("Also")).rejects.toThrow("in the middle of a turn");
    await agent.notify("session/cancel", { sessionId });
    expect(await turn).toEqual({ stopReason: "cancelled" });
  }
  expect([await say("Again"), space.has("a")]).toEqual([{ stopReason: "end_turn" }, false]);
});

test("loads a session in a later process, replays it and goes on", async () => {
  const space = scratch();
  const model = await scriptedModel([
    calling("todo", { items: [{ text: "Look", state: "done" }] }),
    "First.",
    "Second.",
  ]);
  const first = await editor(space, model);
  const { sessionId, say } = await first.open();
  await say("Hello");
  await first.leave();

  const { agent, place, of } = await editor(space, model);
  await agent.request("session/load", { ...place, sessionId });
  expect(of("user_message_chunk", "tool_call", "tool_call_update", "agent_message_chunk", "plan")).toMatchObject([
    { content: { text: "Hello" } },
    { title: "todo" },
    { status: "completed" },
    { content: { text: "First." } },
    { entries: [{ content: "Look", status: "completed" }] },
  ]);
  await agent.request("session/prompt", { sessionId, prompt: [{ type: "text", text: "More" }] });
  expect(model.requests.at(-1).messages.map(({ content }) => content)).toContain("First.");
});

test("passes on mentions, attachments and images, and runs a skill as a command", async () => {
  const space = scratch({
    ".agents/skills/tides/SKILL.md": "---\ndescription: Tides\n---\nTell the tide at $ARGUMENTS.",
  });
  const model = await scriptedModel();
  const { open, of } = await editor(space, model);
  const { send, say } = await open();
  const lastPrompt = () => model.requests.at(-1).messages.at(-1).content;

  await send([
    { type: "text", text: "Compare " },
    { type: "resource_link", name: "a b", uri: "file:///x/a%20b%" },
    { type: "resource", resource: { uri: "file:///x/c#L2", text: "unsaved" } },
    { type: "image", mimeType: "image/png", data: "AAAA" },
  ]);
  expect(lastPrompt()).toEqual([
    { type: "text", text: 'Compare /x/a b% /x/c#L2\n\n<attachment name="/x/c#L2">\nunsaved\n</attachment>' },
    { type: "image_url", image_url: { url: "data:image/png;base64,AAAA" } },
  ]);
  expect(of("available_commands_update")[0].availableCommands).toContainEqual({ name: "tides", description: "Tides" });
  await say("/tides Dover");
  expect(lastPrompt()).toMatch(/Tell the tide at Dover\.$/);
});

test("says what is wrong, and goes on serving", async () => {
  const space = scratch({ ".handloom/config.toml": '[sandbox]\nmode = "off"\n' });
  const refusal = (_request, response) => void response.writeHead(401).end('{"error":{"message":"Bad key"}}');
  const model = await scriptedModel([refusal]);
  const { agent, place, open, of } = await editor(space, model, { capabilities: { session: { notices: {} } } });

  await expect(open({ cwd: "work" })).rejects.toThrow("must be an absolute path");
  await expect(agent.request("session/load", { ...place, sessionId: "gone" })).rejects.toThrow("no session gone");
  const { sessionId, say } = await open();
  await expect(agent.request("session/set_mode", { sessionId, modeId: "yolo" })).rejects.toThrow("no mode yolo");
  await expect(say("Hi")).rejects.toThrow("Bad key");
  expect(of("notice")).toMatchObject([{ severity: "warning", title: expect.stringContaining("is not trusted") }]);
  expect(await say("Hi")).toEqual({ stopReason: "end_turn" });
  await agent.request("session/close", { sessionId });
  await expect(say("Hi")).rejects.toThrow("is not open");
});

test("keeps two sessions apart, each with its own folders", async () => {
  const space = scratch();
  const [other, extra] = [space.path("../other"), space.path("../extra")];
  for (const folder of [other, extra]) mkdirSync(folder);
  const write = (file_path) => [calling("write_file", { file_path, content: "" }), "done"];
  const model = await scriptedModel([...write("a"), ...write("../extra/b"), ...write("../extra/c")]);
  const { open } = await editor(space, model, { choose: async () => "no" });
  const [one, two] = [await open(), await open({ cwd: other, additionalDirectories: [extra] })];
  for (const session of [two, two, one]) await session.say("Write");
  expect(["a", "../other/a", "../extra/b", "../extra/c"].map(space.has)).toEqual([false, true, true, false]);
});

test("uses the MCP servers that the editor passes", async () => {
  const model = await scriptedModel([calling("odd__env")]);
  const { open } = await editor(scratch({ "odd.cjs": ODD_SERVER }), model);
  const server = { name: "odd", ...oddServer(["env"]), env: [{ name: "COLOUR", value: "teal" }] };
  await (await open({ mcpServers: [server] })).say("Look");
  expect(model.results()).toEqual([expect.stringContaining('"COLOUR":"teal"')]);
});

test("lists the saved sessions by folder and in pages, and resumes one without replaying it", async () => {
  const space = scratch();
  const store = createStore(`${space.home}/.handloom`);
  for (let n = 0; n < 100; n++) await store.sessions.create({ id: `old${n}`, workspace: "/elsewhere", title: "Old" });
  await store.close();
  const model = await scriptedModel(["First.", "Second."]);
  const first = await editor(space, model);
  const { sessionId, say } = await first.open();
  await say("Count the tides");
  expect(first.of("session_info_update")).toMatchObject([{ title: "Count the tides" }]);
  await first.leave();

  const { agent, of, said } = await editor(space, model);
  expect(await agent.request("session/list", { cwd: space.cwd })).toEqual({
    sessions: [{ sessionId, cwd: space.cwd, title: "Count the tides", updatedAt: expect.stringMatching(/^\d+-.*Z$/) }],
  });
  const { sessions, nextCursor: cursor } = await agent.request("session/list", {});
  expect([sessions.length, await agent.request("session/list", { cursor })]).toEqual([
    100,
    { sessions: [expect.objectContaining({ sessionId: "old0", cwd: "/elsewhere" })] },
  ]);
  await expect(agent.request("session/list", { cursor: "x" })).rejects.toThrow("not from this list");

  await agent.request("session/resume", { sessionId, cwd: space.cwd });
  await agent.request("session/prompt", { sessionId, prompt: [{ type: "text", text: "More" }] });
  expect([said().join(""), of("user_message_chunk")]).toEqual(["Second.", []]);
  expect(model.requests[1].messages.map(({ content }) => content)).toContain("First.");
});

test("the pickers choose the mode, the model and its thinking, and usage follows the turn", async () => {
  const space = scratch();
  space.configure('[models."openai/gpt-5-large"]\ncontext_tokens = 50000\ninput_price = 1000\noutput_price = 0');
  const model = await scriptedModel([calling("ls")]);
  const { open, of } = await editor({ ...space, env: { ...space.env, ANTHROPIC_API_KEY: "dummy-key" } }, model);
  const { configOptions, set, say } = await open();
  const current = (options) => options.map(({ category, currentValue }) => `${category} ${currentValue}`);
  expect(current(configOptions)).toEqual(["mode workspace-write", "model openai/scripted", "thought_level auto"]);
  await expect
    .poll(() =>
      of("config_option_update")
        .at(-1)
        ?.configOptions[1].options.map(({ value }) => value),
    )
    .toEqual(expect.arrayContaining(["openai/scripted", "openai/gpt-5-large", "anthropic/claude-haiku-4-5"]));

  await expect(set("thinking", "lots")).rejects.toThrow("no thinking level lots");
  await set("mode", "read-only");
  await set("thinking", "high");
  expect(current((await set("model", "openai/gpt-5-large")).configOptions)).toEqual([
    "mode read-only",
    "model openai/gpt-5-large",
    "thought_level high",
  ]);
  await say("Look");
  expect(of("current_mode_update")).toMatchObject([{ currentModeId: "read-only" }]);
  expect(model.requests[0]).toMatchObject({ model: "gpt-5-large", reasoning_effort: "high" });
  expect(of("usage_update").at(-1)).toMatchObject({ size: 50_000, cost: { amount: 0.02, currency: "USD" } });
  expect(of("usage_update").at(-1).used).toBeGreaterThan(500);
});

test("a refusal is a stop reason, and its prompt is not sent again", async () => {
  const model = await scriptedModel(["Hello.", { finish: "content_filter" }, "Fine."]);
  const { say } = await (await editor(scratch(), model)).open();
  expect([await say("Hi"), await say("Unwelcome"), await say("Else")].map(({ stopReason }) => stopReason)).toEqual([
    "end_turn",
    "refusal",
    "end_turn",
  ]);
  const sent = model.requests[2].messages.map(({ content }) => content);
  expect(sent.slice(-3)).toEqual(["Hi", "Hello.", "Else"]);
});
