import { writeFileSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { agent, expectValid, turnOf } from "../../test/support/agent.js";
import { FORMATS } from "../../test/support/formats.js";
import { calling } from "../../test/support/scripted-model.js";
import { workspace } from "../../test/support/toolbox.js";
import { vendor } from "../../test/support/wire.js";
import { openSession } from "../runtime/session.js";

const through = (name, args) => calling("tool_call", { name, arguments: args });
const MD5 = "900150983cd24fb0d6963f7d28e17f72";
const preambleOf = ({ tools, messages }) => JSON.stringify([tools, messages[0]]);
const mentions = ({ messages }, pattern) => messages.slice(1).filter(({ content }) => pattern.test(content)).length;

test("tool_search gives schemas, and the list stays as it was", async () => {
  const { run, model } = await agent([calling("tool_search", { query: "last lines of a file" })]);
  await run();
  expect(model.results()).toEqual([expect.stringMatching(/^tail_file: .*\narguments: \{.*"file_path"/)]);
  expect(model.requests[1].tools).toEqual(model.requests[0].tools);
  expect(model.advertised()).not.toContain("ask");
});

test.each([
  ["an object", { name: "md5_file", arguments: { file_path: "a" } }, MD5],
  ["JSON text", { name: "md5_file", arguments: '{"path": "a"}' }, MD5],
  ["arguments beside the name", { tool: "md5_file", file_path: "a" }, MD5],
  ["another name for them", { name: "md5_file", args: { file_path: "a" } }, MD5],
  ["itself", { name: "tool_call", arguments: { name: "cat", arguments: { path: "a" } } }, "1| abc"],
  ["no name", { arguments: {} }, "Name the tool to call"],
  ["a wrong name", { name: "md5_fiel" }, "Did you mean md5_file?"],
  ["no arguments", { name: "md5_file" }, "Call md5_file({file_path"],
  ["a denied tool", { name: "tail_file", arguments: { file_path: "a" } }, "permission denied"],
  ["cut-off arguments", '{"name": "md5_file", "arguments": {"file_path": "a', "cut off"],
])("tool_call with %s", async (_, args, text) => {
  const { run, model } = await agent([calling("tool_call", args)], { files: { a: "abc" }, deny: ["tail_file"] });
  await run();
  expect(model.results()).toEqual([expect.stringContaining(text)]);
});

test("events name the tool that tool_call ran", async () => {
  const { run } = await agent([through("md5_file", { file_path: "a" })], { files: { a: "abc" } });
  expect((await run()).events[1]).toMatchObject({ name: "md5_file", arguments: { file_path: "a" } });
});

test("tools that become of use are announced once, also across a resume", async () => {
  const { run, model, runtime } = await agent([calling("bash_exec", { command: "true", background: true })]);
  await run();
  await turnOf(await openSession(runtime, { continue: true }));
  expect(mentions(model.requests.at(-1), /bash_job_wait: .*\narguments: .*job_id/)).toBe(1);
  expect(new Set(model.requests.map(preambleOf)).size).toBe(1);
});

test("instructions that changed before a resume come as a message, once", async () => {
  const { run, model, runtime, path } = await agent([], { files: { "AGENTS.md": "Use tabs." } });
  await run();
  writeFileSync(path("AGENTS.md"), "Use spaces.");
  for (const _ of [1, 2]) await turnOf(await openSession(runtime, { continue: true }));
  expect(new Set(model.requests.map(preambleOf)).size).toBe(1);
  expect(mentions(model.requests.at(-1), /no longer holds.*Use tabs.*Use spaces/s)).toBe(1);
});

test("a new tool set or model gets a new preamble", async () => {
  const { run, model, runtime, session, path } = await agent([]);
  await run();
  runtime.setToolSet("lean");
  expect((await session.tools()).map(({ name }) => name)).not.toContain("bash_exec");
  await run();
  expect(model.advertised()).not.toContain("bash_exec");

  writeFileSync(path("AGENTS.md"), "Use spaces.");
  const resumed = await openSession(runtime, { continue: true });
  await resumed.useModel({ signal: new AbortController().signal, emit() {} }, { model: "other" });
  await turnOf(resumed);
  expect(model.requests.at(-1).messages[0].content).toContain("Use spaces.");
});

test("hundreds of workflows are found by search, and cost each request little", async () => {
  const workflow = (n) => [
    `flows/w${n}/workflow.yaml`,
    `apiVersion: kdeps.io/v1\nkind: Workflow\nmetadata: { name: flow_${n}, targetActionId: out }\nresources:\n  - { actionId: out, name: out, apiResponse: { response: "ran ${n}" } }`,
  ];
  const files = Object.fromEntries(Array.from({ length: 200 }, (_, n) => workflow(n)));
  const script = [calling("tool_search", { query: "flow_177" }), through("flow_177", {})];
  const { run, model } = await agent(script, { files, workflows: "flows" });
  await run();
  expect(model.results()).toEqual([expect.stringMatching(/^flow_177: /), "ran 177"]);
  expect(JSON.stringify(model.requests[0]).length).toBeLessThan(8500);
});

const STEPS = {
  search: calling("tool_search", { query: "key value store" }),
  deferred: through("md5_file", { file_path: "long" }),
  job: calling("bash_exec", { command: "true", background: true }),
  remember: calling("memory_save", { key: "port", value: "80" }),
  plan: calling("todo", { items: ["Look"] }),
  read: calling("read_file", { file_path: "long" }),
  broken: calling("write_file", '{"file_path": "a'),
  answer: "done",
};

test("every request extends the one before, except at a compaction", { timeout: 60_000 }, async () => {
  const turn = fc.record({ resumes: fc.boolean(), steps: fc.array(fc.constantFrom(...Object.values(STEPS))) });
  const property = fc.asyncProperty(fc.array(turn, { minLength: 2, maxLength: 4 }), async (turns) => {
    const replies = [];
    const isSummary = ({ tools, tool_choice }) => !tools || tool_choice === "none";
    const space = await agent((request) => (isSummary(request) ? "A summary." : (replies.shift() ?? "done")), {
      files: { long: "a line of text\n".repeat(500) },
      config: "[agent]\ncontext_tokens = 10000",
    });
    const { requests } = space.model;
    const compactedAt = new Set();
    const onEvent = ({ type, text }) =>
      type === "notice" && /^Compacted/.test(text) && compactedAt.add(requests.length);
    let { session } = space;
    for (const [index, { resumes, steps }] of turns.entries()) {
      writeFileSync(space.path("AGENTS.md"), `Rule ${index}.`);
      if (resumes && index > 0) session = await openSession(space.runtime, { continue: true });
      replies.push(...steps);
      await turnOf(session, `Task ${index}.`, { onEvent });
    }
    let before = requests[0];
    for (const [index, request] of requests.entries()) {
      if (isSummary(request)) continue;
      expectValid(request);
      expect(preambleOf(request)).toBe(preambleOf(before));
      if (!compactedAt.has(index)) expect(request.messages.slice(0, before.messages.length)).toEqual(before.messages);
      before = request;
    }
  });
  await fc.assert(property, { numRuns: 8 });
});

test("a Claude that binds its thinking to the history refuses nothing, through a search, a resume and a compaction", async () => {
  const stream = FORMATS.anthropic.stream();
  const search = stream.map((event) => event.replace('"read"', '"tool_search"').replace("path", "query"));
  const answer = stream.filter((event) => !event.includes('"index":2'));
  const { origin, requests, refusals } = await vendor([search, answer, search, answer]);
  const { runtime, path } = await workspace({ backend: "anthropic", model: "claude-fable-5", baseUrl: origin });
  await turnOf(await openSession(runtime));
  writeFileSync(path("AGENTS.md"), "Use tabs.");
  const resumed = await openSession(runtime, { continue: true });
  await turnOf(resumed);
  expect(requests.at(-1).raw.match(/"SIG"/g)).toHaveLength(3);
  for await (const _ of resumed.compact());
  await turnOf(resumed);
  expect([requests.at(-1).raw.includes("summary of the earlier"), refusals]).toEqual([true, []]);

  // Another tool set does break the bond, and costs one refusal.
  runtime.setToolSet("lean");
  expect([(await turnOf(resumed)).end.stop_reason, refusals.length]).toEqual(["done", 1]);
});
