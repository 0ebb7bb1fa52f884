import { expect, test } from "vitest";
import { cli, RUN_LINE } from "../../../../test/support/cli.js";
import { scratch } from "../../../../test/support/scratch.js";
import { scriptedModel } from "../../../../test/support/scripted-model.js";
import { serve } from "../../../../test/support/server.js";
import { respond, workflowFiles } from "../../../../test/support/workflows.js";

const printed = (stdout) => ({ code: 0, stdout: `${stdout}\n`, stderr: expect.stringMatching(RUN_LINE) });
const refused = (code, text) => ({ code, stdout: "", stderr: expect.stringContaining(text) });
const OUT = { out: { validations: { required: ["n"] }, ...respond({ text: "{{ repeat('x', input.n) }}" }) } };

test("--input prints the whole result, even of a workflow named like a built-in tool", async () => {
  const box = scratch(workflowFiles("read_file", OUT));
  const result = await cli(box, ["run", "read_file", "--input", '\uFEFF{"n": 100000}']);
  expect(result).toEqual(printed(JSON.stringify({ text: "x".repeat(100_000) })));
});

test.each([
  ["run", "w", "--input", "{}"],
  ["serve", "w"],
])("%s shows a workflow's warnings on stderr", async (...args) => {
  const box = scratch(workflowFiles("w", { out: { validatons: {}, ...respond("hi") } }));
  const { flags } = await scriptedModel();
  const { code, stdout, stderr } = await cli(box, [...args, ...flags]);
  expect([code, stdout.includes("validatons")]).toEqual([0, false]);
  expect(stderr).toMatch(/out\.yaml:\d+: .*validatons/);
  expect(stderr.match(/warning: /g)).toHaveLength(1);
});

test.each([
  [["good", "--input", "{}"], 1, "Input validation failed"],
  [["good", "--input", '{"n": 1}', "--deny", "good"], 1, "permission denied"],
  [["api", "--port", "0", "--permission", "read-only"], 1, "permission denied"],
  [["broken", "--input", "{}"], 1, "broken cannot run"],
  [["good", "--input", "hello"], 2, "--input is not a JSON object"],
  [["good", "--input", "{}", "--port", "0"], 2, "Give one of them"],
  [["good", "--port", "0"], 2, "has no apiServer"],
  [["good", "--file", "a.txt"], 2, "takes no file"],
  [["api", "--port", "70000"], 2, "--port cannot be 70000"],
  [["api", "--port", "0"], 2, "Set HANDLOOM_API_AUTH_TOKEN"],
  [[".", "--input", "{}"], 2, "Name one of api/workflow.yaml, "],
  [["empty"], 2, "nothing to run"],
])("run %j exits with %i", async (args, code, text) => {
  const box = scratch({
    ...workflowFiles("good", OUT),
    ...workflowFiles("api", OUT, { apiServer: { routes: [{ path: "/" }] } }),
    ...workflowFiles("broken", { out: respond(1, ["absent"]) }),
    ...workflowFiles("broken/inner", { out: respond("the wrong one") }),
    "empty/notes.txt": "",
  });
  expect(await cli(box, ["run", ...args])).toEqual(refused(code, text));
});

test("a port that is taken is named", async () => {
  const { port } = new URL(await serve(() => {}));
  const box = scratch(workflowFiles("w", OUT, { apiServer: { routes: [{ path: "/", public: true }] } }));
  expect(await cli(box, ["run", "w", "--port", port])).toEqual(
    refused(1, `${port} (another program has it). Choose another with --port`),
  );
});

test("a workflow with no input runs once", async () => {
  const box = scratch(workflowFiles("w", { out: respond("{{ 1 + 1 }}") }));
  expect(await cli(box, ["run", "w"])).toEqual(printed("2"));
});

test("a file comes by flag, by variable or on stdin", async () => {
  const out = respond("{{ input.path }}|{{ get('inputFileContent') }}");
  const box = scratch({ ...workflowFiles("w", { out }, { input: { sources: ["file"] } }), "a.txt": "\uFEFFcafé" });
  const run = (args, options) => cli(box, ["run", "w", ...args], options);
  expect(await run(["--file", "a.txt"])).toEqual(printed("a.txt|café"));
  expect(await run([], { env: { KDEPS_FILE_PATH: "a.txt" } })).toEqual(printed("a.txt|café"));
  expect(await run([], { input: '{"path": "a.txt"}' })).toEqual(printed("a.txt|café"));
  expect(await run([], { input: '{"path": "b", "content": "given"}' })).toEqual(printed("b|given"));
  expect(await run([], { input: '{"content": 1, "more": 2}' })).toEqual(printed('|{"content": 1, "more": 2}'));
  expect(await run(["--file", "a.txt", "--deny", "read_file:a.txt"])).toEqual(refused(2, "closed to reading"));
  expect(await run([])).toEqual(refused(2, "takes a file"));
});

test("a stateless bot prints only its replies", async () => {
  const reply = { botReply: { text: "{{ request.path }} {{ input.userId }}: {{ input.message }}" } };
  const settings = { input: { sources: ["bot"], bot: { executionType: "stateless" } } };
  const box = scratch(workflowFiles("w", { reply }, settings));
  const run = (options) => cli(box, ["run", "w"], options);
  expect(await run({ input: '{"message": "hi", "userId": 7, "platform": "irc"}' })).toEqual(printed("/bot/irc 7: hi"));
  expect(await run({ env: { KDEPS_BOT_MESSAGE: "hi", KDEPS_BOT_USER_ID: "8" } })).toEqual(printed("/bot/ 8: hi"));
  expect(await run()).toEqual(refused(2, "has no message"));
});
