import { expect, onTestFinished, test } from "vitest";
import * as library from "../dist/index.js";
import { scratch } from "./support/scratch.js";
import { calling, scriptedModel } from "./support/scripted-model.js";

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

test("a toolbox and an agent share one gate, and the caller's tool takes the same road", async () => {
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
