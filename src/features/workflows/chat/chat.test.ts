import { expect, test } from "vitest";
import { referenceServer } from "../../../../test/support/mcp.js";
import { missing } from "../../../../test/support/programs.js";
import { calling, scriptedModel } from "../../../../test/support/scripted-model.js";
import { inline, manifest, respond, workflowSpace } from "../../../../test/support/workflows.js";
import { openSession } from "../../../runtime/session.js";

async function chatting(chat, script, { resources = {}, ...options } = {}) {
  const model = await scriptedModel(script);
  const space = await workflowSpace({ ...resources, llm: { chat } }, { ...model.options, ...options });
  return { ...space, model, warnings: () => space.events.filter(({ level }) => level === "warning") };
}

const refusing = (status, message) => (_, response) =>
  void response.writeHead(status).end(JSON.stringify({ error: { message } }));

test("sends the scenario, the history and the prompt in order", async () => {
  const scenario = [
    { role: "user", prompt: "Go on." },
    { role: "system", prompt: "Be brief." },
  ];
  const { output, model } = await chatting({ prompt: "Say {{ q }}", messages: "{{ past }}", scenario }, ["hello"]);
  const past = [
    { role: "user", content: "a" },
    { role: "assistant", content: "b" },
  ];
  expect(await output({ q: "hi", past: JSON.stringify(past) })).toEqual({
    message: { role: "assistant", content: "hello" },
    model: "scripted",
  });
  const sent = model.requests[0].messages.map(({ role, content }) => `${role}: ${content}`).join("\n");
  expect(sent).toMatch(/^system: Be brief.\nuser: a\nassistant: b\nuser: Say hi\s+(user: )?Go on.$/);
});

test.each([
  ['{"a": 1, "b": 2}', { a: 1 }],
  ['Sure:\n```json\n{"a": 2}\n```', { a: 2 }],
  ['For {q}:\n```json\n{"a": "```"}\n```\nUse {a}.', { a: "```" }],
  ['Here: {"a": "```{x}```"}', { a: "```{x}```" }],
  ["{'a': 1,}", { a: 1 }],
])("reads %j as JSON", async (reply, expected) => {
  const { output, model } = await chatting({ prompt: "x", jsonResponse: true, jsonResponseKeys: ["a"] }, [reply]);
  expect(await output()).toEqual(expected);
  expect(model.requests[0].response_format).toEqual({ type: "json_object" });
});

test("sends images, and nothing else or closed as one", async () => {
  const png = Buffer.from("89504e470d0a1a0a", "hex");
  const options = { files: { "a.png": png, "b.png": png, "c.png": "text" }, deny: ["read_file:b.png"] };
  const { output, text, model } = await chatting({ prompt: "x", files: ["{{ q }}"] }, [], options);
  await output({ q: "a.png" });
  expect(JSON.stringify(model.requests)).toContain(`data:image/png;base64,${png.toString("base64")}`);
  expect(await text("w", { q: "b.png" })).toMatch(/^permission denied/);
  expect(await text("w", { q: "c.png" })).toMatch(/not a PNG/);
});

test("runs resources and components as tools, with only their declared arguments", async () => {
  const tools = [{ name: "double", script: "twice", parameters: { n: { type: "integer", required: true } } }];
  const shout = {
    interface: { inputs: [{ name: "text" }] },
    resources: inline({ up: respond("{{ upper(input.text) }}") }),
  };
  const script = [calling("double", { n: "4", admin: true }), calling("double"), calling("shout", { text: "a" })];
  const { output, model } = await chatting({ prompt: "x", tools, componentTools: ["shout"] }, script, {
    resources: { twice: respond(["{{ get('n') * 2 }}", "get('admin')"]) },
    files: { "w/components/shout/component.yaml": manifest("Component", { name: "shout" }, shout) },
  });
  expect((await output()).message.content).toBe("done");
  expect(model.advertised()).toEqual(["double", "shout"]);
  expect(model.results()).toEqual([
    expect.stringMatching(/^\[8,null\]\n\[Not a parameter.*: admin\./),
    expect.stringMatching(/^Invalid arguments/),
    "A",
  ]);
});

test("stops a model that never ends its calls", async () => {
  const chat = { prompt: "x", maxToolRounds: 2, tools: [{ name: "t", script: "one" }] };
  const { text, model } = await chatting(chat, () => calling("t"), { resources: { one: respond(1) } });
  expect(await text("w")).toMatch(/still calls tools after 2 rounds/);
  expect(model.requests).toHaveLength(3);
});

test("an MCP server is gated and sandboxed", async (context) => {
  const [server, ...args] = referenceServer("filesystem", "..");
  const parameters = { path: { type: "string" }, content: { type: "string" } };
  const chat = { prompt: "x", tools: [{ name: "write_file", parameters, mcp: { server, args } }] };
  const script = [];
  const space = await chatting(chat, script);
  if ((await space.runtime.host.shell.sandbox()).kind === "none") missing(context, "a sandbox");
  script.push(...["in", "../out"].map((name) => calling("write_file", { path: space.path(name), content: "x" })));
  await space.output();
  expect([space.has("in"), space.has("../out")]).toEqual([true, false]);
  expect(space.model.results()[1]).toMatch(/^(EROFS|EPERM)/);

  const denied = await chatting(chat, [calling("write_file")], { deny: ["w:*node*"] });
  expect(await denied.text("w")).toMatch(/^permission denied: a rule denies running/);
});

test("the agent's model stands in for one that the backend lacks, which is said once", async () => {
  const script = ({ model, tools, messages }) => {
    if (model === "big") return refusing(404, "The model `big` does not exist");
    return tools && messages.at(-1).role === "user"
      ? {
          calls: [
            ["w", { input: "1" }],
            ["w", { input: "2" }],
          ],
        }
      : "ok";
  };
  const space = await chatting({ model: "big", prompt: "x" }, script);
  for await (const event of (await openSession(space.runtime)).run("go")) space.events.push(event);
  expect(space.model.requests.map(({ model }) => model)).toEqual([
    "scripted",
    "big",
    "scripted",
    "scripted",
    "scripted",
  ]);
  expect(space.warnings().map(({ text }) => text)).toEqual([
    "openai does not have big, so workflows use openai/scripted.",
  ]);
});

test("kdeps' llm settings choose the backend, and its other failures stay failures", async () => {
  const own = await scriptedModel(["mine", refusing(401, "no key"), refusing(401, "no key")]);
  const files = {
    "../home/.kdeps/config.yaml": `llm: { backend: openai, base_url: "${own.options.baseUrl}", models: [m] }`,
  };
  const { output, model } = await chatting({ prompt: "x" }, [], { files });
  expect(await output()).toMatchObject({ message: { content: "mine" }, model: "m" });
  await expect(output()).rejects.toThrow("wants a valid key");
  expect(model.requests).toEqual([]);

  const strict = await chatting({ prompt: "x", jsonResponse: true }, [], { files });
  expect(await strict.call("w")).toEqual({ ok: false, text: expect.stringMatching(/wants a valid key/) });
});

test.each([
  ["no", "is not a JSON object"],
  ["Fill in {name}.", "is not a JSON object"],
  ['{"a": {"b": 1}, "cut', "is not a JSON object"],
  ['{"b": 2}', "has none of the keys a"],
  [{ text: '{"a": 1}', finish: "length" }, "was cut off"],
])("the reply %j is not the JSON that was asked for", async (reply, told) => {
  const { output } = await chatting({ prompt: "x", jsonResponse: true, jsonResponseKeys: ["a"] }, [reply]);
  await expect(output()).rejects.toThrow(told);
});

test("half an answer fails, unless maxTokens asked for it, and then it says so", async () => {
  const script = [{ text: "Once upon", finish: "length" }];
  await expect((await chatting({ prompt: "x" }, script)).output()).rejects.toThrow("was cut off");
  expect(await (await chatting({ prompt: "x", maxTokens: 2 }, script)).output()).toMatchObject({ truncated: true });
});

test("a reply that misses the schema is asked for again, and the third miss fails", async () => {
  const jsonSchema = { type: "object", required: ["team"], properties: { team: { enum: ["sales", "tech"] } } };
  const { output, model } = await chatting({ prompt: "x", jsonSchema }, ['{"team": "hr"}', '{"team": "tech"}']);
  expect(await output()).toEqual({ team: "tech" });
  expect(model.requests[1].messages.at(-1).content).toContain("team must be one of sales, tech");
  await expect(output()).rejects.toThrow("does not fit the schema: it is not JSON");
  expect(model.requests).toHaveLength(5);
});

test("an item's key does not replace the answer that a schema asks for", async () => {
  const model = await scriptedModel(['{"team": "tech", "id": 9}']);
  const jsonSchema = { type: "object", properties: { team: { type: "string" } } };
  const llm = { items: [{ id: 1, team: "old" }], chat: { prompt: "x", jsonSchema } };
  expect(await (await workflowSpace({ llm }, model.options)).output()).toEqual([{ id: 1, team: "tech" }]);
});
