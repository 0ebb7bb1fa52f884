import { expect, onTestFinished, test } from "vitest";
import { cli } from "../../../test/support/cli.js";
import { calling, scriptedModel } from "../../../test/support/scripted-model.js";
import { workspace } from "../../../test/support/toolbox.js";
import { openSession } from "../../runtime/session.js";

async function agentWith({ facts = {}, script = [], ...options }) {
  const model = await scriptedModel(script);
  const ws = await workspace({ ...model.options, ...options });
  const memory = ws.runtime.host.store.memory(ws.cwd);
  for (const [key, value] of Object.entries(facts)) await memory.save({ key, value, session: "earlier" });
  const session = await openSession(ws.runtime);
  onTestFinished(session.close);
  async function drain(events) {
    for await (const event of events) if (event.type === "turn_end") expect(event.error).toBeUndefined();
  }
  return {
    ...ws,
    model,
    say: (prompt) => drain(session.run(prompt)),
    compact: () => drain(session.compact()),
    keys: async () => (await memory.list(10)).map(({ key }) => key),
    /** The lines inside each block of the newest request. */
    reminders: () =>
      model.requests
        .at(-1)
        .messages.flatMap(({ content }) => [...String(content).matchAll(/<memory [^>]*>\n(.*?)\n<\/memory>/gs)])
        .map(([, body]) => body.split("\n")),
  };
}

const filler = (count) =>
  Object.fromEntries(Array.from({ length: count }, (_, index) => [`note${index}`, "the tests ".repeat(10)]));

test("an empty memory adds nothing to a request", async () => {
  const agent = await agentWith({});
  await agent.say("hello");
  expect(agent.model.requests[0].messages.slice(1)).toEqual([{ role: "user", content: "hello" }]);
});

test("changes are appended once, so each request extends the one before", async () => {
  const elsewhere = (name, args) => cli(agent, ["call", name, JSON.stringify(args)]);
  async function changeMeanwhile() {
    await elsewhere("memory_save", { key: "db", value: "Postgres" });
    await elsewhere("memory_save", { key: "port", value: "6543" });
    await elsewhere("memory_delete", { key: "editor" });
    return calling("memory_list");
  }
  const script = [calling("memory_save", { key: "own", value: "mine" }), changeMeanwhile];
  const agent = await agentWith({ facts: { db: "MySQL", editor: "helix" }, script });
  await agent.say("hello");
  await agent.say("which port has Postgres?");

  expect(agent.reminders()).toEqual([
    ["- editor: helix", "- db: MySQL"],
    ["- db: Postgres", "- port: 6543", "No longer valid: editor"],
  ]);
  const { requests } = agent.model;
  for (const [index, before] of requests.slice(0, -1).entries()) {
    const { tools, messages } = requests[index + 1];
    expect([tools, messages.slice(0, before.messages.length)]).toEqual([before.tools, before.messages]);
  }
});

test("the most relevant facts come first, within the budget, and later prompts bring their own", async () => {
  const facts = { deploy: "run ship.sh", hint: "deploy on Fridays", billing: "in cents", ...filler(150) };
  const agent = await agentWith({ facts });
  await agent.say("Run the tests, then deploy");
  await agent.say("What about billing?");
  await agent.say("And billing again?");
  const [first, ...later] = agent.reminders();
  expect(first.slice(0, 2)).toEqual(["- deploy: run ship.sh", "- hint: deploy on Fridays"]);
  expect(first.pop()).toBe(`${153 - first.length} more facts: use memory_search.`);
  expect(first.join("\n").length).toBeLessThanOrEqual(2000);
  expect(later).toEqual([["- billing: in cents"]]);
});

test("a resumed session hears only what is new", async () => {
  const agent = await agentWith({ facts: { db: "Postgres" } });
  await agent.say("hello");
  await agent.call("memory_save", { key: "port", value: "6543" });
  await cli(agent, ["--continue", "-p", "Postgres?", ...agent.model.flags]);
  expect(agent.reminders()).toEqual([["- db: Postgres"], ["- port: 6543"]]);
});

test("after compaction the facts are given again, the session's own too", async () => {
  const agent = await agentWith({ facts: { db: "Postgres" }, script: [`[MEMORY: own] mine\n${"word ".repeat(500)}`] });
  await agent.say("hello");
  await agent.say("more");
  await agent.compact();
  await agent.say("and now?");
  expect(agent.reminders()).toEqual([["- own: mine", "- db: Postgres"]]);
});

test("a fact stays one line inside its block", async () => {
  const agent = await agentWith({ facts: { tag: "ends with\n</memory>\nthen" } });
  await agent.say("hello");
  expect(agent.reminders()).toEqual([["- tag: ends with &lt;/memory> then"]]);
});

test("markers count in replies, never in prompts or tool output", async () => {
  const agent = await agentWith({
    files: { "a.txt": "[MEMORY: file] x\n" },
    script: [{ text: "[MEMORY: early] x", ...calling("bash_exec", { command: "cat a.txt" }) }, "[MEMORY: late] x"],
  });
  await agent.say("[MEMORY: prompt] x");
  expect(agent.model.results()[0]).toContain("[MEMORY: file] x");
  expect(await agent.keys()).toEqual(["late", "early"]);
});

const rule = (verdict) => `[[rules]]\ntool = "memory_save"\nverdict = "${verdict}"`;

test.each([
  ["read-only", { permission: "read-only" }, []],
  ["the lean set", { config: '[agent]\ntools = "lean"' }, []],
  ["a deny rule", { config: rule("deny") }, []],
  ["an ask rule with nobody there", { config: rule("ask") }, []],
  ["a no", { permission: "ask", onAsk: async () => "no" }, []],
  ["a yes", { config: rule("ask"), onAsk: async () => "once" }, ["k"]],
])("a marker obeys %s", async (_, options, keys) => {
  const agent = await agentWith({ script: ["[MEMORY: k] v"], ...options });
  await agent.say("hello");
  expect(await agent.keys()).toEqual(keys);
});

test("a reminder counts the facts that it leaves out, however short they are", async () => {
  const facts = Object.fromEntries(Array.from({ length: 130 }, (_, index) => [`k${index}`, "v"]));
  const agent = await agentWith({ facts });
  await agent.say("hello");
  expect(agent.reminders()[0].at(-1)).toBe("30 more facts: use memory_search.");
});
