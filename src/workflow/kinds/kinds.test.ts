import { expect, test } from "vitest";
import { bareCall } from "../../../test/support/call.js";
import { inline, loadFiles, manifest, respond, workflowFiles } from "../../../test/support/workflows.js";
import { runComponent } from "../engine/component.js";

function shout(resources, more = {}) {
  const inputs = [
    { name: "text", type: "string", required: true },
    { name: "times", type: "integer", default: 1 },
  ];
  const fields = { interface: { inputs }, resources: inline(resources), ...more };
  return { "w/components/shout/component.yaml": manifest("Component", { name: "shout", version: "1" }, fields) };
}
const loud = { loud: respond("{{ repeat(upper(input('text')), input.times) }}{{ env('END') }}") };
const callShout = (given, more = {}) => ({ component: { name: "shout", with: given, ...more } });

test("calls of a component at the same time keep their own inputs, and share one setup", async () => {
  const hooks = { setup: { commands: ["echo up$END >> log"] }, teardown: { commands: ["echo down >> log"] } };
  const resources = {
    a: callShout({ text: "{{ q }}" }),
    b: callShout({ text: "b", times: "2" }),
    out: respond("{{ a.data }} {{ b.data }}", ["a", "b"]),
  };
  const { run, box } = await loadFiles({
    ...shout(loud, hooks),
    ...workflowFiles("w", resources),
    "w/components/shout/.env": "END=!",
  });
  expect((await run({ q: "a" })).data).toBe("A! BB!");
  expect(box.read("log")).toBe("up!\ndown\ndown\n");
});

test("a component runs by itself, and its own variables win", async () => {
  const { catalog, services } = await loadFiles(shout(loud), { env: { END: ".", SHOUT_END: "?" } });
  const { data } = await runComponent(catalog.components[0].component, { text: "a" }, { services, call: bareCall() });
  expect(data).toBe("A?");
});

test.each([
  [shout(loud), callShout({}), "needs the input text"],
  [shout(loud), callShout({ text: "a" }, { version: "2" }), "has version 1, not 2"],
  [shout(loud), { component: { name: "shoot" } }, "There is no component shoot. Did you mean shout?"],
  [shout(loud, { setup: { commands: ["echo no >&2; exit 3"] } }), callShout({ text: "a" }), "exited with 3. no"],
  [shout({ again: callShout({ text: "a" }) }), callShout({ text: "a" }), "more than 32 deep"],
  [{}, { agent: { name: "x" } }, "only inside an agency"],
  [{}, { botReply: { text: "x" } }, "no message to answer"],
  [{}, { telephony: { action: "say" } }, "Resource out failed: Handloom has no telephony resources."],
])("failure %# names its cause", async (files, out, message) => {
  const { run } = await loadFiles({ ...files, ...workflowFiles("w", { out }) });
  await expect(run()).rejects.toThrow(message);
});

test("teardown follows a failed call", async () => {
  const component = shout({ bad: respond("{{ 1 + nil }}") }, { teardown: { commands: ["touch down"] } });
  const { run, box } = await loadFiles({ ...component, ...workflowFiles("w", { out: callShout({ text: "a" }) }) });
  await expect(run()).rejects.toThrow("does not take int and nil");
  expect(box.has("down")).toBe(true);
});

test("an agency's agents call each other, and are not workflows of their own", async () => {
  const { run, catalog } = await loadFiles({
    "team/agency.yaml": manifest("Agency", { name: "team", targetAgentId: "front" }),
    ...workflowFiles("team/agents/front", {
      ask: { before: ["set('own', 1)"], agent: { name: "back", params: { n: "get('n') + 1" } } },
    }),
    ...workflowFiles("team/agents/back", { out: respond(["get('n')", "get('own')"]) }),
  });
  expect([catalog.workflows, (await run({ n: 1 })).data]).toEqual([[], [2, null]]);
});
