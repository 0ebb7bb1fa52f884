import { execFile } from "node:child_process";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { expect, onTestFinished, test } from "vitest";
import { z } from "zod";
import * as library from "../dist/index.js";
import { scratch } from "./support/scratch.js";
import { calling, scriptedModel } from "./support/scripted-model.js";
import { deltas, vendor } from "./support/wire.js";

const { createAgent, createToolbox, defineTool } = library;

const double = defineTool({
  name: "double",
  description: "Doubles a number.",
  parameters: { type: "object", properties: { n: { type: "number" } }, required: ["n"] },
  run: ({ n }) => `${n * 2}`,
});

test("exports three functions", () => {
  expect(Object.keys(library)).toEqual(["createAgent", "createToolbox", "defineTool"]);
});

test("a toolbox and an agent share one gate, and the caller's tool passes the same pipeline", async () => {
  const { cwd, env } = scratch({ a: "TODO: x\n" });
  const asked = [];
  const onAsk = ({ permission }) => asked.push(permission.tool) > 0;
  const toolbox = await createToolbox({ cwd, env, permission: "ask", onAsk, tools: [double] });
  onTestFinished(toolbox.close);
  expect([toolbox.mode, toolbox.toolSet]).toEqual(["ask", "auto"]);
  expect(await toolbox.call("grep", { pattern: "TODO" })).toEqual({ ok: true, text: "a:1:TODO: x", details: {} });

  const model = await scriptedModel([calling("double", { n: "21" })]);
  const agent = await createAgent({ toolbox, ...model.options });
  const types = [];
  for await (const event of agent.run("Go.")) types.push(event.type);
  expect(types).toEqual(["turn_start", "tool_start", "ask", "tool_end", "text", "turn_end"]);
  expect([asked, model.results(), model.advertised().includes("double")]).toEqual([["double"], ["42"], true]);
});

test("a tool may not take a built-in's name", async () => {
  const { cwd, env } = scratch();
  await expect(createToolbox({ cwd, env, tools: [{ ...double, name: "read_file" }] })).rejects.toThrow(
    /already a tool named read_file/,
  );
});

test("an agent refuses a gate that differs from its toolbox's", async () => {
  const { cwd, env } = scratch();
  const toolbox = await createToolbox({ cwd, env });
  onTestFinished(toolbox.close);
  await expect(createAgent({ toolbox, permission: "read-only" })).rejects.toThrow(/Give it to createToolbox/);
  await expect(createAgent({ toolbox, deny: ["bash"] })).rejects.toThrow(/^deny belongs/);
  await expect(createAgent({ toolbox, permission: "workspace-write" })).resolves.toHaveProperty("run");
});

test("an agent on a shared toolbox has its own mode and state, and is never looser than the toolbox", async () => {
  const box = scratch();
  box.configure('[agents.reviewer]\npermission = "read-only"\n[agents.bold]\npermission = "danger-full-access"');
  const toolbox = await createToolbox({ cwd: box.cwd, env: box.env, permission: "workspace-write" });
  onTestFinished(toolbox.close);
  async function resultOf(agent, name, args) {
    const model = await scriptedModel([calling(name, args)]);
    for await (const _ of (await createAgent({ toolbox, agent, ...model.options })).run("Go."));
    return model.results()[0];
  }
  expect(await resultOf("reviewer", "write_file", { file_path: "a", content: "" })).toMatch(/the mode is read-only/);
  expect(await resultOf("bold", "write_file", { file_path: "../a", content: "" })).toMatch(/outside the workspace/);
  await resultOf("bold", "kv_set", { key: "k", value: "bold's" });
  expect(await resultOf("bold", "kv_get", { key: "k" })).toContain("bold's");
  expect((await toolbox.call("kv_get", { key: "k" })).text).not.toContain("bold's");
  expect((await toolbox.call("write_file", { file_path: "a", content: "" })).ok).toBe(true);
});

test("a toolbox lists an MCP server's tools at once", async () => {
  const { cwd, env } = scratch();
  const entry = fileURLToPath(
    new URL("../node_modules/@modelcontextprotocol/server-everything/dist/index.js", import.meta.url),
  );
  const mcpServers = { all: { command: process.execPath, args: [entry] }, gone: { command: "no-such-server" } };
  const toolbox = await createToolbox({ cwd, env, mcpServers });
  onTestFinished(toolbox.close);
  expect(toolbox.list().map(({ name }) => name)).toContain("all__echo");
  expect(toolbox.warnings).toEqual([expect.stringMatching(/^MCP server gone: .*was not found/)]);
});

test("a caller's extension adds tools and handlers, and closes with the toolbox", async () => {
  const { cwd, env } = scratch({ a: "text" });
  const seen = [];
  const extension = ({ call }) => ({
    tools: [
      {
        ...double,
        name: "shout",
        clearance: "read",
        run: async () => (await call("cat", { path: "a" })).text.toUpperCase(),
      },
    ],
    onEvent: ({ type, name }) => type === "tool_end" && seen.push(name),
    close: () => seen.push("closed"),
  });
  const toolbox = await createToolbox({ cwd, env, extensions: [extension] });
  expect((await toolbox.call("shout", { n: 1 })).text).toBe("1| TEXT");
  await toolbox.close();
  expect(seen).toEqual(["read_file", "shout", "closed"]);
});

test("a closed agent leaves nothing in its toolbox", async () => {
  const box = scratch();
  const model = await scriptedModel();
  const script = `
    const { createAgent, createToolbox } = await import(${JSON.stringify(new URL("../dist/index.js", import.meta.url))});
    const toolbox = await createToolbox();
    async function talk() {
      const agent = await createAgent({ toolbox, ...${JSON.stringify(model.options)} });
      const images = [{ mediaType: "image/png", data: "AAAA" }];
      for await (const _ of agent.run("Hi", { images }));
      await agent.close();
      return new WeakRef(images);
    }
    const kept = [await talk(), await talk(), await talk()];
    await new Promise((resolve) => setTimeout(resolve, 50));
    gc();
    console.log(kept.slice(0, -1).filter((each) => each.deref()).length);
    await toolbox.close();`;
  const flags = ["--expose-gc", "--input-type=module", "--eval", script];
  expect((await promisify(execFile)(process.execPath, flags, { cwd: box.cwd, env: box.env })).stdout).toBe("0\n");
});

async function agentWith(options) {
  const { cwd, env } = scratch();
  const agent = await createAgent({ cwd, env, ...options });
  onTestFinished(agent.close);
  async function run(prompt, more) {
    const events = [];
    for await (const event of agent.run(prompt, more)) events.push(event);
    return events;
  }
  return { agent, run };
}

test("a tool takes a Zod schema, with its defaults and refinements, and returns data", async () => {
  const even = z.number().refine((n) => n % 2 === 0, "must be even");
  const halve = defineTool({
    name: "halve",
    description: "",
    clearance: "read",
    parameters: z.object({ n: even, unit: z.string().default("kg") }),
    run: ({ n, unit }) => ({ text: "half", half: n / 2, unit }),
  });
  const { cwd, env } = scratch();
  const toolbox = await createToolbox({ cwd, env, tools: [halve] });
  onTestFinished(toolbox.close);
  expect(toolbox.list().at(-1).parameters).toMatchObject({ type: "object", required: ["n"] });
  const value = { text: "half", half: 2, unit: "kg" };
  expect(await toolbox.call("halve", { n: "4" })).toEqual({
    ok: true,
    text: JSON.stringify(value),
    details: { value },
  });
  expect(await toolbox.call("halve", { n: 3 })).toMatchObject({
    ok: false,
    text: "Invalid arguments: n: must be even.",
  });
});

test("an answer is held to a Zod schema, for that turn only", async () => {
  const model = await scriptedModel(['{"day": 5}', '{"day": "2026-01-02"}', "plain"]);
  const { run } = await agentWith(model.options);
  const schema = z.object({ day: z.string().transform((text) => new Date(text)) });
  expect((await run("When?", { schema })).at(-1).value).toEqual({ day: new Date("2026-01-02") });
  expect((await run("Why?")).at(-1)).toMatchObject({ answer: "plain", stop_reason: "done" });
});

test("prior messages, a key and a temperature reach the backend, and the key reaches no command", async () => {
  const call = { index: 0, id: "c", function: { name: "bash", arguments: '{"command": "env"}' } };
  const { origin, requests } = await vendor([
    deltas([{ tool_calls: [call] }], "tool_calls"),
    deltas([{ content: "Ada" }]),
  ]);
  const messages = [
    { role: "user", text: "I am Ada." },
    { role: "assistant", text: "Hello." },
  ];
  const { agent, run } = await agentWith({
    baseUrl: origin,
    model: "m",
    apiKey: "k-12345-own",
    temperature: 0,
    messages,
  });
  await run("Who am I?");
  const [{ headers, body }, second] = requests;
  expect([headers.authorization, body.temperature]).toEqual(["Bearer k-12345-own", 0]);
  expect(body.messages.slice(1).map(({ content }) => content)).toEqual(["I am Ada.", "Hello.", "Who am I?"]);
  expect(second.raw).toMatch(/HOME=/);
  expect(second.raw).not.toMatch(/k-12345-own|HANDLOOM_API_KEY/);

  await (await agentWith({ baseUrl: origin, model: "m", messages: agent.messages() })).run("Again?");
  expect(requests[2].body.messages.slice(1, -2)).toEqual(second.body.messages.slice(1));
});

test.each([
  [{ apiKey: "k" }, /whose key/],
  [{ messages: [{ role: "system", content: "x" }] }, /messages\[0\] must be/],
  [{ temperature: "hot" }, /temperature must be/],
  [{ model: {} }, /a send function/],
])("%j is refused", async (options, message) => {
  await expect(agentWith(options)).rejects.toThrow(message);
});

test("a model of the caller's own runs tools through the gate", async () => {
  const send = ({ messages }) =>
    messages.at(-1).role === "tool"
      ? { text: `It is ${messages.at(-1).text}.`, usage: { input_tokens: 7 } }
      : { calls: [{ name: "double", arguments: { n: 4 } }] };
  const events = await (await agentWith({ model: { name: "mine", send }, tools: [double] })).run("Go.");
  expect(events.map(({ type }) => type)).toEqual(["turn_start", "tool_start", "tool_end", "text", "turn_end"]);
  expect(events.at(-1)).toMatchObject({ answer: "It is 8.", usage: { input_tokens: 7 } });
});

test("a session that was left in plan mode is resumed in it, and its toolbox keeps its own mode", async () => {
  const { cwd, env, has } = scratch();
  const model = await scriptedModel(["A plan.", calling("write_file", { file_path: "b", content: "x" }), "Denied."]);
  const toolbox = await createToolbox({ cwd, env });
  onTestFinished(toolbox.close);
  for (const options of [{ permission: "plan" as const }, { toolbox, continue: true }]) {
    const agent = await createAgent({ cwd, env, ...model.options, ...options });
    for await (const _event of agent.run("Go."));
    await agent.close();
  }
  expect([model.results(), has("b")]).toEqual([[expect.stringContaining("the mode is plan")], false]);
  expect(toolbox.mode).toBe("workspace-write");
});
