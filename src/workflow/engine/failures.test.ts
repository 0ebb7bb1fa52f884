import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { bareCall } from "../../../test/support/call.js";
import { site } from "../../../test/support/web.js";
import { loadFiles, manifest, respond, runResources, workflowFiles } from "../../../test/support/workflows.js";
import { fromJson, toJson } from "../../core/json.js";

const say = (text) => ({ botReply: { text } });
const ANSWERS = { down: (_, response) => void response.destroy(), 404: () => ({ status: 404, body: "No such" }) };

async function probing(answer, response, more = {}) {
  const { origin } = await site(ANSWERS[answer]);
  return runResources({ call: { httpClient: { url: origin }, ...more }, out: respond(response, ["call"]) });
}

test.each([
  ["down", "saved", {}, "socket hang up"],
  ["404", "saved", {}, "answered 404 Not Found. No such"],
  ["404", "{{ call.data.error }}", {}, "answered 404"],
  ["down", "{{ call.statusCode }}", {}, "socket hang up"],
  ["404", "{{ call.statusCode == 404 }}", { onError: { action: "fail" } }, "answered 404"],
])("a server that is %s fails a workflow that answers %s, with %j", async (answer, response, more, told) => {
  await expect(probing(answer, response, more)).rejects.toThrow(told);
});

test.each([
  ["404", "{{ call.statusCode }}", {}, 404],
  ["404", "{{ get('call').error != nil }}", {}, true],
  ["down", "{{ safe(output('call'), 'statusCode') == 200 }}", {}, false],
  ["down", "{{ let c = outputs.call; 'error' in c }}", {}, true],
  ["down", "{{ get('alias').error contains 'hang up' }}", { after: ["set('alias', get('call'))"] }, true],
  ["404", "{{ count(call, .statusCode >= 400) }}", { items: [1, 2] }, 2],
  ["404", "{{ call.statusCode }}", { onError: { action: "retry", maxRetries: 2 } }, 404],
  [
    "404",
    "{{ call.statusCode }}",
    { onError: { action: "continue", fallback: { statusCode: "error.statusCode + 1" } } },
    405,
  ],
])("a server that is %s is data to %s, with %j", async (answer, response, more, expected) => {
  expect(await probing(answer, response, more)).toEqual(expected);
});

test("a scraper fails on an error page", async () => {
  const { origin } = await site(ANSWERS[404]);
  await expect(runResources({ out: { scraper: { url: origin } } })).rejects.toThrow("answered 404");
});

test.each([
  [
    "its own retry, outside its timeout",
    (url) => ({ httpClient: { url, timeout: "900ms", retry: { maxAttempts: 2, backoff: "1ms" } } }),
  ],
  ["onError", (url) => ({ httpClient: { url }, onError: { action: "retry", maxRetries: 2 } })],
])("Retry-After is obeyed by %s", async (_, resource) => {
  const times = [];
  const { origin } = await site(() =>
    times.push(Date.now()) === 1 ? { status: 429, headers: { "retry-after": "1" } } : {},
  );
  expect(await runResources({ out: resource(origin) })).toMatchObject({ statusCode: 200 });
  expect(times[1] - times[0]).toBeGreaterThan(990);
});

function flaky(bad, times = 1) {
  const said = [];
  async function reply(text) {
    said.push(text);
    if (text === bad && times-- > 0) throw new Error("down");
  }
  return { said, reply };
}

test.each([
  [{ onError: { action: "retry", maxRetries: 2 } }, "abbc", ["a", "b", "c"]],
  [{ onError: { action: "continue", fallback: { text: "no {{ item }}" } } }, "abc", ["a", "no b", "c"]],
  [{ validations: { skip: ["item == 'b'"] } }, "ac", ["a", "c"]],
  [{ validations: { skip: ["get('index') > 0"] } }, "a", ["a"]],
])("%j applies to each item", async (more, sent, results) => {
  const { said, reply } = flaky("b");
  const output = await runResources({ out: { items: ["a", "b", "c"], ...say("{{ item }}"), ...more } }, {}, { reply });
  expect([said.join(""), output.map(({ text }) => text)]).toEqual([sent, results]);
});

test("a retry in a loop repeats only its pass", async () => {
  const { said, reply } = flaky("2");
  const out = { loop: { maxIterations: 3 }, ...say("{{ loop.count }}"), onError: { action: "retry", maxRetries: 2 } };
  await runResources({ out }, {}, { reply });
  expect(said.join("")).toBe("1223");
});

test("items run so many at once, keep their order and their own values, and lose no count", async () => {
  let [running, most] = [0, 0];
  async function reply(text) {
    most = Math.max(most, ++running);
    await sleep(20 - 2 * Number(text));
    running--;
  }
  const each = {
    items: ["{{ 1..9 }}"],
    concurrency: 4,
    before: ["set('mine', item)"],
    ...say("{{ mine }}"),
    after: ["set('sum', get('sum', 0) + get('mine'))"],
  };
  const out = respond(["{{ map(each, .text) | join('') }}", "{{ sum }}"], ["each"]);
  expect([await runResources({ each, out }, {}, { reply }), most]).toEqual([["123456789", 45], 4]);
});

test("after a failed item no more start, those on their way finish, and the item is named", async () => {
  const finished = [];
  async function reply(text, { signal }) {
    if (text === "2") throw new Error("down");
    finished.push(await sleep(30, text, { signal }));
  }
  const run = runResources({ out: { items: ["{{ 1..9 }}"], concurrency: 3, ...say("{{ item }}") } }, {}, { reply });
  await expect(run).rejects.toThrow("Resource out failed at item 2 of 9: down");
  expect(finished).toEqual(["1", "3"]);
});

test("a loop fails at the default cap, and ends at one that its author set", async () => {
  const looping = (loop) => runResources({ each: { loop, ...respond(1) }, out: respond("{{ len(each) }}", ["each"]) });
  await expect(looping({ while: "loop.index() < 1001" })).rejects.toThrow("not finished after 1000 passes");
  expect(await looping({ while: "loop.index() < 1000" })).toBe(1000);
  expect(await looping({ while: "true", maxIterations: 1200 })).toBe(1200);
});

test.each([
  [{ slack: { text: "hi" }, ...respond("sent") }, "There is no kind slack"],
  [{ before: [{ htpClient: { url: "x" } }], ...respond("sent") }, "There is no kind htpClient"],
  [{}, "does nothing"],
])("%j cannot pass for done", async (out, told) => {
  await expect(runResources({ out })).rejects.toThrow(told);
});

test("a component that answers with a failure fails its caller, unless that looks", async () => {
  const resources = [{ actionId: "no", apiResponse: { success: false, response: "Empty" } }];
  const files = (response) => ({
    ...workflowFiles("w", { call: { component: { name: "c" } }, out: respond(response, ["call"]) }),
    "w/components/c/component.yaml": manifest("Component", { name: "c" }, { resources }),
  });
  await expect((await loadFiles(files("saved"))).run()).rejects.toThrow("The component c reported a failure: Empty");
  expect((await (await loadFiles(files("{{ call.success ? 1 : 2 }}"))).run()).data).toBe(2);
});

test("a 64-bit id keeps its digits from a request, a reply and the file to the next request", async () => {
  const { origin, requests } = await site({ body: '{"id": 1234567890123456789, "text": "9007199254740993"}' });
  const data = { got: "{{ first.data }}", given: "{{ id }}", written: "LONG" };
  const files = workflowFiles("w", {
    first: { validations: { rules: [{ field: "id", type: "integer", min: 1 }] }, httpClient: { url: origin } },
    out: { requires: ["first"], httpClient: { method: "PUT", url: `${origin}/{{ first.data.id }}`, data } },
  });
  files["w/resources/out.yaml"] = files["w/resources/out.yaml"].replace("LONG", "9223372036854775807");
  const { data: output } = await (await loadFiles(files)).run(fromJson('{"id": 9007199254740993}'));
  expect(requests[1]).toMatchObject({
    url: "/1234567890123456789",
    body: '{"got":{"id":1234567890123456789,"text":"9007199254740993"},"given":9007199254740993,"written":9223372036854775807}',
  });
  expect(toJson(output.data.id)).toBe("1234567890123456789");
});

test("the wait for an answer does not count against a timeout", async () => {
  const call = bareCall({ authorize: () => sleep(400) });
  const reply = (_, { authorize }) => authorize({});
  expect(await runResources({ out: { botReply: { text: "x", timeout: "200ms" } } }, {}, { call, reply })).toMatchObject(
    { success: true },
  );
});

test("a check with no error of its own answers 400, and keeps its expression from the client", async () => {
  await expect(runResources({ out: { validations: { check: ["1 > 2"] }, ...respond(1) } })).rejects.toMatchObject({
    message: "A check of out failed: 1 > 2",
    failure: { status: 400, message: "A check of out failed." },
  });
});

test("names need no get between braces, and a flag finds its group", async () => {
  const out = respond(["{{ upper(step.text) + q }}", "{{ groupBy([1, 2, 3], # > 1)[true] }}"], ["step"]);
  expect(await runResources({ step: say("hi"), out }, { q: "!" }, { reply() {} })).toEqual(["HI!", [2, 3]]);
});
