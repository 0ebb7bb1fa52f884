import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { bareCall } from "../../../test/support/call.js";
import { loadFiles, manifest, respond, runResources, workflowFiles } from "../../../test/support/workflows.js";
import { PermissionError } from "../../core/errors.js";

const say = (text, more = {}) => ({ botReply: { text, ...more } });
const hang = (_, { signal }) => sleep(60_000, undefined, { signal });
const statuses = (call) => call.updates.map(({ details }) => `${details.resource} ${details.status}`);

test("only the target and its requirements run, and a skipped one does not stop the rest", async () => {
  const call = bareCall();
  const resources = {
    idle: respond(0),
    a: respond(1),
    b: { validations: { skip: ["get('a').data == 1"] }, ...respond(2, ["a"]) },
    out: respond(["get('a')", "get('b')"], ["b"]),
  };
  expect(await runResources(resources, {}, { call })).toEqual([{ success: true, data: 1 }, null]);
  expect(statuses(call)).toEqual(["a running", "a done", "b running", "b skipped", "out running", "out done"]);
});

test("independent resources run together", async () => {
  const waiting = [];
  const meet = () => new Promise((resolve) => waiting.push(resolve) === 2 && waiting.map((go) => go()));
  expect(await runResources({ a: say("a"), b: say("b"), out: respond("met", ["a", "b"]) }, {}, { reply: meet })).toBe(
    "met",
  );
});

test("a failure stops its siblings, and is the one reported", async () => {
  const call = bareCall();
  const run = runResources(
    { slow: say("x"), bad: respond("{{ 1 + 'a' }}"), out: respond(1, ["slow", "bad"]) },
    {},
    { call, reply: hang },
  );
  await expect(run).rejects.toMatchObject({ resourceId: "bad", failure: { status: 500 } });
  expect(statuses(call)).toEqual(["slow running", "bad running", "bad failed", "slow cancelled"]);
});

test("cancelling ends an endless loop, whatever onError says", async () => {
  const controller = new AbortController();
  const call = bareCall({
    signal: controller.signal,
    progress: () => setImmediate(() => controller.abort(new Error("stop"))),
  });
  const out = { loop: { maxIterations: 1e9 }, onError: { action: "continue" }, ...respond(1) };
  await expect(runResources({ out }, {}, { call })).rejects.toThrow(/^stop$/);
});

test("a timeout is an error that onError can handle", async () => {
  const onError = { action: "continue", when: ["error.type == 'timeout'"], fallback: "{{ error.message }}" };
  const result = await runResources({ out: { ...say("x", { timeout: "10ms" }), onError } }, {}, { reply: hang });
  expect(result).toBe("botReply timed out after 10 ms. Raise its timeout if it needs longer.");
});

test.each([
  [{ action: "retry", maxRetries: 3, retryDelay: "1ms" }, new Error("down"), 3],
  [{ action: "retry", maxRetries: 3, when: ["error.message contains 'busy'"] }, new Error("down"), 1],
  [{ action: "continue", when: ["false"] }, new Error("down"), 1],
  [{ action: "continue" }, new PermissionError("down"), 1],
])("onError %j fails after its attempts", async (onError, error, attempts) => {
  let made = 0;
  async function reply() {
    made++;
    throw error;
  }
  await expect(runResources({ out: { ...say("x"), onError } }, {}, { reply })).rejects.toThrow("down");
  expect(made).toBe(attempts);
});

test("continue without a fallback outputs the error, after its expr", async () => {
  const bad = { ...say("x"), onError: { action: "continue", expr: ["set('type', error.type)"] } };
  const result = await runResources({ bad, out: respond(["get('type')", "get('bad')._error.handled"], ["bad"]) });
  expect(result).toEqual(["execution_error", true]);
});

test("before, the action, after and the response run in that order", async () => {
  const said = [];
  const out = {
    before: ["set('n', 1)", say("b")],
    ...say("a{{ n }}"),
    after: ["set('n', 2)"],
    ...respond("{{ out.text }}{{ n }}"),
  };
  expect(await runResources({ out }, {}, { reply: async (text) => said.push(text) })).toBe("a12");
  expect(said).toEqual(["b", "a1"]);
});

test("items are spread one level", async () => {
  const out = {
    items: ["{{ get('xs') }}", "z"],
    ...respond("{{ item.index() }}/{{ item.count() }} {{ item.id }}{{ item.prev()?.id }}"),
  };
  const result = await runResources({ out }, { xs: [{ id: "a" }, { id: "b" }] });
  expect(result.map(({ data }) => data)).toEqual(["0/3 a", "1/3 ba", "2/3 b"]);
});

test.each([
  [{ while: "false" }, []],
  [{ while: "loop.index() < 1" }, { success: true, data: 1 }],
  [{ maxIterations: 2, every: "1ms" }, [1, 2].map((data) => ({ success: true, data }))],
  [{ at: ["2020-01-01", "2020-01-01T10:00:00Z"] }, [1, 2].map((data) => ({ success: true, data }))],
])("loop %j", async (loop, expected) => {
  const resources = {
    each: { loop, ...respond("{{ loop.count() }}") },
    out: respond({ got: "get('each')" }, ["each"]),
  };
  expect(await runResources(resources)).toEqual({ got: expected });
});

test("a failed check gives its status and message", async () => {
  const validations = { check: ["{{ get('n') > 1 }}"], error: { code: 401, message: "Not {{ n }}" } };
  await expect(runResources({ out: { validations, ...respond(1) } }, { n: 1 })).rejects.toMatchObject({
    failure: { status: 401, code: "PREFLIGHT_FAILED", message: "Not 1" },
  });
});

test("every broken rule is told", async () => {
  const rules = [
    { field: "n", type: "integer", min: 3 },
    { field: "ok", type: "integer" },
    { field: "mail", type: "email" },
    { field: "code", type: "string", pattern: "^a+$" },
    { field: "absent", type: "string" },
  ];
  const run = runResources(
    { out: { validations: { required: ["q"], rules }, ...respond(1) } },
    { q: [], n: 2, ok: 5, mail: "x", code: "b" },
  );
  await expect(run).rejects.toThrow(
    "Input validation failed: q is required; n must be at least 3; mail must be of type email; code must match ^a+$.",
  );
});

test("routes and methods skip, and allow-lists hide", async () => {
  const validations = { methods: ["post"], routes: ["/a/*"], params: ["x"] };
  const { run } = await loadFiles(workflowFiles("w", { out: { validations, ...respond(["get('x')", "get('y')"]) } }));
  expect((await run({ x: 1, y: 2 }, { request: { path: "/a/b/c" } })).data).toEqual([1, null]);
  await expect(run({}, { request: { path: "/b" } })).rejects.toThrow("produced no output");
  await expect(run({}, { request: { path: "/a/b", method: "GET" } })).rejects.toThrow("produced no output");
});

test("memory lasts for a run, a session for longer, and a response's status reaches the caller", async () => {
  const before = ["set('m', get('m', 0) + 1)", "set('s', get('s', 0) + 1, 'session')"];
  const apiResponse = {
    success: "{{ false }}",
    response: "{{ m }} {{ s }}",
    statusCode: 201,
    headers: { "X-A": "{{ m }}" },
  };
  const { run } = await loadFiles(workflowFiles("w", { out: { before, apiResponse } }));
  const session = { id: "s", values: new Map() };
  await run({}, { session });
  expect(await run({}, { session })).toEqual({ data: "1 2", success: false, statusCode: 201, headers: { "X-A": "1" } });
});

test.each([
  [{ rules: [{ field: "n", enum: ["ok"] }] }, "bad", "ok", "n must be one of ok"],
  [{ rules: [{ field: "n", enum: ["ok"] }] }, "ok", "bad", "n must be one of ok"],
  [{ required: ["n"] }, "", "ok", "n is required"],
  [{ rules: [{ field: "n", max: 10 }] }, "999", null, "n must be at most 10"],
  [{ rules: [{ field: "n", max: 10 }] }, "many", null, "n must be of type number"],
  [{ rules: [{ field: "n", pattern: "^a$" }] }, ["b"], null, "n must be of type string"],
  [{ rules: [{ field: "n", maxItems: 1 }] }, "a,b", null, "n must be of type array"],
  [{ rules: [{ field: "n", type: "date" }] }, "2025-02-31", null, "n must be of type date"],
  [{ rules: [{ field: "n", max: 1 }], properties: { m: { type: "string" } } }, 2, null, "n must be at most 1"],
])("%j refuses %j in the body beside %j in the query", async (validations, n, query, told) => {
  const run = runResources({ out: { validations, ...respond(1) } }, { n }, { request: { query: { n: query } } });
  await expect(run).rejects.toThrow(`Input validation failed: ${told}.`);
});

test("a rule with no type takes a query's number", async () => {
  const validations = { rules: [{ field: "n", max: 10 }] };
  const run = runResources({ out: { validations, ...respond("fine") } }, {}, { request: { query: { n: "5" } } });
  await expect(run).resolves.toEqual("fine");
});

test("an upload meets required, and is held to the rules", async () => {
  const validations = { required: ["note"], rules: [{ field: "note", maxLength: 2 }] };
  const files = { ...workflowFiles("w", { out: { validations, ...respond("{{ note }}") } }), a: "ab", b: "abc" };
  const { run } = await loadFiles(files);
  const upload = (path) => run({}, { request: { uploads: [{ field: "note", name: path, path, type: "" }] } });
  expect((await upload("a")).data).toBe("ab");
  await expect(upload("b")).rejects.toThrow("note must have at most 2 characters");
});

test("a list that is written out is one item, and a missing value is none", async () => {
  const out = { items: [[1, 2], "{{ absent }}", "get('absent')", ""], ...respond("{{ [item] }}") };
  expect((await runResources({ out })).map(({ data }) => data[0])).toEqual([[1, 2], ""]);
});

test("an agent that answers with a failure fails its caller", async () => {
  const { run } = await loadFiles({
    "agency.yaml": manifest("Agency", { name: "desk", targetAgentId: "front" }),
    ...workflowFiles("agents/front", { ask: { agent: { name: "judge" } }, out: respond("paid", ["ask"]) }),
    ...workflowFiles("agents/judge", { out: { apiResponse: { success: false, response: "Not approved" } } }),
  });
  await expect(run()).rejects.toThrow("The agent judge reported a failure: Not approved");
});

test.each([
  { operation: "delete", path: "kept/{{ id }}" },
  { operation: "move", source: "kept/{{ get('id') }}", path: "gone" },
])("a missing value does not turn %j on the whole folder", async (file) => {
  const { run } = await loadFiles({ ...workflowFiles("w", { out: { file } }), "kept/a": "A" });
  await expect(run()).rejects.toThrow("is empty, so it would name something else");
  expect((await run({ id: "a" })).success).toBe(true);
});
