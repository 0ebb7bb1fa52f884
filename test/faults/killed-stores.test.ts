import { expect, test } from "vitest";
import { scratch } from "../support/scratch.js";
import { callAfresh, endlessAgent, integrityOf, MOMENTS, SLOW } from "./killing.js";
import { column, range, report } from "./support.js";

test("kills during kv_set keep every value that was reported as stored", SLOW, async () => {
  const space = scratch();
  const valueFor = (run, n) => `${run} ${n} `.repeat(200);
  let run = 0;
  const callFor = (n) => ["kv_set", { key: `key ${n % 10}`, value: valueFor(run, n) }];
  const agent = await endlessAgent(space, { batch: 60, callFor });
  const landed = { inCall: 0 };

  for (const moment of MOMENTS) {
    run++;
    const { results, isInCall } = await agent.kill(moment);
    const stored = column(space, "handloom.db", "SELECT value ->> '$' FROM kv");
    // The write that was cut off may have replaced the tenth newest.
    const newest = range(Math.min(results.length, 9)).map((age) => valueFor(run, results.length - age));
    expect(stored).toEqual(expect.arrayContaining(newest));
    expect(column(space, "handloom.db", "SELECT count FROM tallies WHERE kind = 'kv'")).toEqual([stored.length]);
    landed.inCall += isInCall;
  }

  report("kv_set", landed);
  expect(landed.inCall).toBeGreaterThan(0);
  expect(integrityOf(space, "handloom.db")).toEqual(["ok"]);
});

test("kills during session writes keep every result that the agent had moved on from", SLOW, async () => {
  const space = scratch();
  space.configure("[agent]\ncontext_tokens = 10000000");
  let sum = 0;
  const agent = await endlessAgent(space, { batch: 40, callFor: () => ["kv_set", { key: "k", value: `${++sum}` }] });
  const landed = { beforeCommit: 0 };
  const saved = () => column(space, "handloom.db", "SELECT body ->> 'callId' FROM messages WHERE body ->> 'ok'");
  const settled = [];

  for (const moment of MOMENTS) {
    const { results, isInCall } = await agent.kill(moment, "--continue");
    const ids = results.map(({ id }) => id);
    settled.push(...(isInCall ? ids : ids.slice(0, -1)));
    landed.beforeCommit += !saved().includes(ids.at(-1));
  }

  expect(await agent.rest("--continue")).toEqual({ code: 0, stdout: "done\n", stderr: "" });
  const { messages } = agent.model.requests.at(-1);
  const asked = messages.flatMap(({ tool_calls = [] }) => tool_calls.map(({ id }) => id));
  const answers = new Map(messages.filter(({ role }) => role === "tool").map((it) => [it.tool_call_id, it.content]));
  expect([...answers.keys()]).toEqual(asked);
  const { text: stored } = await callAfresh(space, "kv_set", { key: "k", value: "" });
  expect(settled.filter((id) => answers.get(id) !== stored)).toEqual([]);
  report("session", { ...landed, results: settled.length });
  expect(landed.beforeCommit).toBeGreaterThan(0);
  expect(integrityOf(space, "handloom.db")).toEqual(["ok"]);
});
