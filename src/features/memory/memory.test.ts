import { expect, test } from "vitest";
import { cli } from "../../../test/support/cli.js";
import { workspace } from "../../../test/support/toolbox.js";

async function withFacts(facts, options) {
  const ws = await workspace(options);
  for (const [key, value] of Object.entries(facts)) await ws.call("memory_save", { key, value });
  return ws;
}

test("saves, replaces, finds and deletes, by the names that models use", async () => {
  const ws = await withFacts({ db: "MySQL", city: "Zürich\nOld Town" });
  expect(await ws.text("remember", { name: " db ", fact: "Postgres" })).toBe("Saved db.");
  expect(await ws.text("memory_list")).toBe("db\ncity");
  expect(await ws.text("recall", { q: "ZÜR" })).toBe("city: Zürich\n  Old Town");
  expect(await ws.text("recall", { q: "mysql" })).toBe("No fact matches. Try one word, or memory_list.");
  expect(await ws.text("forget", { key: "db" })).toBe("Deleted db.");
  expect(await ws.call("forget", { key: "db" })).toEqual({
    ok: false,
    text: "No fact has the key db. Find its exact key with memory_search or memory_list.",
  });
});

test("a repository's folders share one memory, and other folders have their own", async () => {
  const ws = await withFacts({ db: "Postgres" }, { files: { "sub/a": "" }, before: (space) => space.gitInit() });
  const listIn = async (cwd) => (await cli({ ...ws, cwd }, ["call", "memory_list"])).stdout;
  expect([await listIn(ws.path("sub")), await listIn(ws.tmp)]).toEqual(["db\n", "The memory holds 0 facts.\n"]);
});

test.each([
  [{ value: "é".repeat(2049) }, "The value has 4098 bytes, and the limit is 4096."],
  [{ value: " " }, "A fact needs a key and a value."],
  [{ key: "" }, "A fact needs a key and a value."],
  [{ key: "k\nx" }, "A key is one line"],
])("refuses bad input and keeps the old fact (%#)", async (args, message) => {
  const ws = await withFacts({ k: "old" });
  expect(await ws.call("memory_save", { key: "k", value: "new", ...args })).toEqual({
    ok: false,
    text: expect.stringContaining(message),
  });
  expect(await ws.text("memory_search", { query: "" })).toBe("k: old");
});

test("secrets are masked before they are stored", async () => {
  const secret = "tok-8f3a1c9d2e7b";
  const ws = await withFacts({ [secret]: `use ${secret}` }, { env: { SHOP_TOKEN: secret } });
  expect(await ws.runtime.host.store.memory(ws.cwd).list(5)).toMatchObject([
    { key: "[redacted:SHOP_TOKEN]", value: "use [redacted:SHOP_TOKEN]" },
  ]);
});

test("long results say how to go on", async () => {
  const ws = await withFacts(Object.fromEntries(Array.from({ length: 102 }, (_, index) => [`k${index}`, "v"])));
  expect(await ws.text("memory_list")).toMatch(/\nk2\n\[2 more\. Go on with offset 100\.\]$/);
  expect(await ws.text("memory_list", { offset: 100 })).toBe("k1\nk0");
  expect(await ws.text("memory_search", { query: "v" })).toMatch(/\nk52: v\n\[Older facts match too/);
});

test("/memory shows, lists and searches", async () => {
  const ws = await withFacts({ db: "Postgres", editor: "helix" });
  const command = ws.runtime.commands().find(({ name }) => name === "memory");
  const run = async (input) => (await command.run(input)).text;
  const all = `2 facts for ${ws.cwd}.\neditor: helix\ndb: Postgres`;
  expect(await run(" List ")).toBe(all);
  expect(await run("search  POSTG")).toBe("db: Postgres");
  expect(await run("search")).toMatch(/^\/memory list shows/);
  expect(await run("")).toBe(`${all}\n${await run("help")}`);
});

const rows = (...found) => ({ rows: found, count: found.length, truncated: false });

test.each([
  [{ query: 'map(filter(memory, .key == "b"), .value)' }, rows("birch")],
  [{ query: "len(memory)" }, 2],
  [
    { query: "map(memory, .key)", limit: 1 },
    { rows: ["b"], count: 2, truncated: true },
  ],
  [{ query: "tasks" }, rows({ id: 1, desc: "birch", status: "pending" })],
  [{ query: 'join(memory, tasks, "value", "desc") | map([.left_key, .right_id])' }, rows(["b", 1])],
  [{ query: 'join(memory, tasks, "missing", "absent")' }, rows()],
  [{ query: 'join(map(memory, .key), "+")' }, "b+a"],
  [{ query: "union(map(memory, .value), map(tasks, .desc))" }, rows("birch", "apple")],
  [{ query: "map(tool_calls, .name)" }, rows("memory_save", "memory_save", "todo")],
  [{ query: "let c = tool_calls[0]; [c.args, c.result, c.ok]" }, rows('{"key":"a","value":"apple"}', "Saved a.", true)],
])("memory_query answers %j", async (args, expected) => {
  const ws = await withFacts({ a: "apple", b: "birch" });
  await ws.call("todo", { items: ["birch"] });
  expect(JSON.parse(await ws.text("memory_query", args))).toEqual(expected);
});

test.each([
  ["memroy", "Did you mean memory?"],
  ['join([1], [2], "a", "b")', "needs an array of rows"],
  ['let a = map(1..5000, ({k: 1})); join(a, a, "k", "k")', "Give it less data."],
])("memory_query explains what is wrong with %s", async (query, message) => {
  const ws = await workspace();
  expect(await ws.call("memory_query", { query })).toEqual({ ok: false, text: expect.stringContaining(message) });
});

test("tool_calls holds the last 200 calls, cut short", async () => {
  const ws = await workspace();
  for (let index = 0; index < 201; index++) await ws.call("memory_save", { key: "k", value: "v".repeat(1000) });
  const query = "[len(tool_calls), len(tool_calls[0].args)]";
  expect(JSON.parse(await ws.text("memory_query", { query }))).toEqual({
    ...rows(200, 500),
    note: "The query saw only the last 200 calls.",
  });
});

test("memory_query says when it has not seen the oldest facts", async () => {
  const ws = await workspace();
  const memory = ws.runtime.host.store.memory(ws.cwd);
  for (let index = 0; index < 501; index++) await memory.save({ key: `k${index}`, value: "v", session: "earlier" });
  const answer = async (query) => JSON.parse(await ws.text("memory_query", { query }));
  const note = "The query saw only the newest 500 of 501 facts. memory_search looks through all.";
  expect(await answer('filter(memory, .key == "k0")')).toEqual({ ...rows(), note });
  expect(await answer("len(memory)")).toEqual({ result: 500, note });
  expect(await answer("len(tasks)")).toBe(0);
});

test("memory_query sees what another process has written since the last query", async () => {
  const ws = await withFacts({ a: "apple" });
  const values = async () => JSON.parse(await ws.text("memory_query", { query: "map(memory, .value)" }));
  expect(await values()).toEqual(rows("apple"));
  await cli(ws, ["call", "memory_save", '{"key":"a","value":"ash"}']);
  expect(await values()).toEqual(rows("ash"));
});

test("a fact loses nothing after a NUL, and says that the NUL is left out", async () => {
  const ws = await workspace();
  expect(await ws.text("memory_save", { key: "k", value: "a \0b" })).toBe("Saved k, with its NUL characters left out.");
  expect(await ws.text("memory_search", { query: "k" })).toBe("k: a b");
});
