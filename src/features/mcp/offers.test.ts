import { expect, test } from "vitest";
import { agent } from "../../../test/support/agent.js";
import { commandLine, ODD_SERVER, oddServer, referenceServer } from "../../../test/support/mcp.js";
import { workspace } from "../../../test/support/toolbox.js";
import { interpret } from "../../runtime/runtime.js";
import { elicit } from "./elicitation.js";

const mcpServers = { all: commandLine(referenceServer("everything")) };

test("a server's instructions reach the model once, as a message", async () => {
  const { run, model, runtime } = await agent([], { mcpServers });
  await runtime.start();
  await run();
  await run();
  const telling = model.requests[1].messages.filter(({ content }) => content.includes("The MCP server all says"));
  expect(telling).toEqual([{ role: "user", content: expect.stringContaining("Everything") }]);
});

test("its resources are listed and read, its prompts are commands, and its questions reach the user", async () => {
  const ws = await workspace({ mcpServers });
  const listed = await ws.text("all.read_resource");
  expect(listed).toMatch(/\{resourceId\}/);
  expect(await ws.text("all.read_resource", { uri: listed.split(" ")[0] })).toMatch(/^demo:.*:\n# /);

  await ws.runtime.start();
  const { prompt } = await interpret(ws.runtime, '/all:args-prompt state=Texas "San Antonio"');
  expect(prompt).toContain("San Antonio, Texas");
  await expect(interpret(ws.runtime, "/all:args-prompt")).rejects.toThrow("Write it as: /all:args-prompt city [state]");

  const ask = ({ question, options }) => (options.includes("Leave empty") ? "Leave empty" : question.split(" asks")[0]);
  expect((await ws.call("all.trigger-elicitation-request", {}, { ask })).text).toContain("The MCP server all");
  expect(await ws.text("all.trigger-elicitation-request")).toMatch(/cancelled/);
});

const properties = {
  age: { type: "integer", minimum: 1 },
  sure: { type: "boolean" },
  size: { type: "string", oneOf: [{ const: "s", title: "Small" }], default: "s" },
  tags: { type: "array", items: { type: "string", enum: ["a", "b"] } },
};

test.each([
  [
    ["many", "7", "No", "Keep the default, s", "b, A"],
    { action: "accept", content: { age: 7, sure: false, size: "s", tags: ["b", "a"] } },
  ],
  [["7", "Leave empty", "small", "Leave empty"], { action: "accept", content: { age: 7, size: "s" } }],
  [["7", "Decline"], { action: "decline" }],
  [["0", "0", "0"], { action: "cancel" }],
])("a form that is answered with %j", async (answers, result) => {
  const params = { message: "Who?", requestedSchema: { type: "object", properties, required: ["age"] } };
  expect([await elicit(params, "S", async () => answers.shift()), answers]).toEqual([result, []]);
});

test("a .mcp.json's cwd counts, and every key that does not is named", async () => {
  const s = { ...oddServer(["count"]), cwd: "sub", timeout: 5, oauth: { clientId: "c", odd: 1 } };
  const files = { "sub/odd.cjs": ODD_SERVER, ".mcp.json": JSON.stringify({ mcpServers: { s }, inputs: [] }) };
  const ws = await workspace({ files, trust: true });
  expect([await ws.text("s.count"), ws.has("sub/pids")]).toEqual(["call 1", true]);
  expect(ws.warnings).toEqual([
    expect.stringContaining("inputs means nothing"),
    expect.stringContaining("s has oauth, timeout, oauth.odd, which"),
  ]);
});

test("data that the text only repeats is not said twice", async () => {
  const ws = await workspace({ files: { "odd.cjs": ODD_SERVER }, mcpServers: { s: oddServer(["give"]) } });
  const give = (text, structuredContent) => ws.text("s.give", { content: [{ type: "text", text }], structuredContent });
  expect([await give('{ "a": 1 }', { a: 1 }), await give("hi", { result: "hi" })]).toEqual(['{ "a": 1 }', "hi"]);
});
