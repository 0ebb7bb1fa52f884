import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, onTestFinished, test, vi } from "vitest";
import { BIN, cli } from "../../../test/support/cli.js";
import { workspace } from "../../../test/support/toolbox.js";
import { openSqlite } from "../../host/store/sqlite.js";

const NOW = "2030-01-01T00:00:00.000Z";
const json = async (ws, name, args) => JSON.parse(await ws.text(name, args));

function stopClock() {
  vi.useFakeTimers({ toFake: ["Date"], now: new Date(NOW) });
  onTestFinished(() => void vi.useRealTimers());
  return (ms) => vi.setSystemTime(Date.now() + ms);
}

/** Runs `body` in another process, with a toolbox of the built library. */
function program(ws, body) {
  const library = pathToFileURL(join(BIN, "../index.js"));
  const source = `const toolbox = await (await import("${library}")).createToolbox(); ${body}`;
  const child = spawn(process.execPath, ["--input-type=module", "-e", source], { cwd: ws.cwd, env: ws.env });
  onTestFinished(() => void child.kill("SIGKILL"));
  let output = "";
  child.stdout.on("data", (text) => {
    output += text;
  });
  return { child, lines: () => output.split("\n").slice(0, -1), closed: once(child, "close") };
}

test.each(["", " a\r\n\0b ", "007", "日本 😀 \ud83d", "'; DROP TABLE kv; --"])(
  "gives back %j exactly",
  async (value) => {
    const ws = await workspace();
    expect(await json(ws, "kv_set", { key: "k", value })).toEqual({ ok: true });
    expect(await json(ws, "kv_get", { key: "k" })).toEqual({ value });
    for (const _ of [1, 2]) expect(await json(ws, "kv_delete", { key: "k" })).toEqual({ ok: true });
    expect(await json(ws, "kv_get", { key: "k" })).toEqual({ value: null });
  },
);

test.each([
  ["1h30m", 5_400_000],
  [" 2 Days ", 172_800_000],
  [90, 90_000],
])("a lock with the ttl %j is free again after %i ms", async (ttl, ms) => {
  const ws = await workspace();
  const wait = stopClock();
  const lock = async () => (await json(ws, "kv_set_nx", { key: "lock", value: "me", ttl })).acquired;
  expect(await lock()).toBe(true);
  wait(ms - 1);
  expect(await lock()).toBe(false);
  wait(1);
  expect(await json(ws, "kv_list")).toEqual({ entries: [] });
  expect(await lock()).toBe(true);
});

test.each([
  [{ ttl: "soon" }, 'The ttl "soon" is not a duration'],
  [{ ttl: "-5m" }, 'The ttl "-5m" is not a duration'],
  [{ ttl: "5 bananas" }, "is not a duration"],
  [{ ttl: "1h 5 bananas" }, "is not a duration"],
  [{ ttl: "9999y" }, "up to 100 years"],
  [{ value: "ééééé" }, "The value has 10 bytes, and the limit is 8."],
  [{ key: "k\0other" }, "no control characters"],
  [{ key: "k".repeat(257) }, "The key has 257 bytes, and the limit is 256."],
])("refuses %j and keeps the old value", async (args, message) => {
  const ws = await workspace({ config: "[kv]\nmax_value_bytes = 8" });
  await ws.call("kv_set", { key: "k", value: "old" });
  expect(await ws.call("kv_set", { key: "k", value: "new", ...args })).toEqual({
    ok: false,
    text: expect.stringContaining(message),
  });
  expect(await json(ws, "kv_get", { key: "k" })).toEqual({ value: "old" });
});

test("a full store takes new values for its keys, and new keys once one is deleted or has expired", async () => {
  const ws = await workspace({ config: "[kv]\nmax_keys_per_agent = 2" });
  const wait = stopClock();
  const set = async (key, ttl) => (await ws.call("kv_set", { key, value: "v", ttl })).ok;
  expect([await set("a"), await set("b", "1s"), await set("c"), await set("a")]).toEqual([true, true, false, true]);
  wait(1000);
  expect([await set("c"), await set("b")]).toEqual([true, false]);
  await ws.call("kv_delete", { key: "a" });
  expect(await set("b")).toBe(true);
});

test("the rows of expired keys go at the first write after the cleanup interval", async () => {
  const ws = await workspace({ config: '[kv]\ncleanup_interval = "1m"' });
  const wait = stopClock();
  await ws.call("kv_set", { key: "brief", value: "v", ttl: "1s" });
  const db = await openSqlite(join(ws.home, ".handloom/handloom.db"));
  onTestFinished(db.close);
  for (const rows of [2, 1]) {
    wait(30_000);
    await ws.call("kv_set", { key: "lasting", value: "v" });
    expect(db.all("SELECT key FROM kv")).toHaveLength(rows);
  }
});

test("a list takes its prefix literally and marks a value that it cuts", async () => {
  const ws = await workspace();
  stopClock();
  await ws.call("kv_set", { key: "a_😀", value: "é".repeat(600) });
  for (const key of ["a_", "ab", "A_", "b"]) await ws.call("kv_set", { key, value: 1, ttl: "1h" });
  expect(await json(ws, "kv_list", { prefix: "a_" })).toEqual({
    entries: [
      { key: "a_", value: "1", updated_at: NOW, expires_at: "2030-01-01T01:00:00.000Z" },
      { key: "a_😀", value: "é".repeat(512), value_truncated: true, updated_at: NOW },
    ],
  });
});

test.each([true, false])("paging drops no key (keys_only: %s)", async (keys_only) => {
  const ws = await workspace();
  const keys = Array.from({ length: 130 }, (_, index) => `k${index}`).sort();
  for (const key of keys) await ws.call("kv_set", { key, value: "v".repeat(500) });
  const pages = [await json(ws, "kv_list", { keys_only })];
  while (pages.at(-1).next_after) pages.push(await json(ws, "kv_list", { keys_only, after: pages.at(-1).next_after }));
  expect(pages.length).toBeGreaterThan(1);
  expect(pages.flatMap(({ entries }) => entries.map(({ key }) => key))).toEqual(keys);
});

test("keys belong to the agent in any folder, and read-only may only read them", async () => {
  const ws = await workspace({ permission: "read-only" });
  await cli({ ...ws, cwd: ws.tmp }, ["call", "kv_set", '{"key":"k","value":"mine"}']);
  await cli(ws, ["call", "kv_set", '{"key":"k","value":"theirs"}', "--agent", "other"]);
  for (const name of ["kv_set", "kv_set_nx", "kv_delete"]) {
    expect(await ws.text(name, { key: "k", value: "v" })).toMatch(/^permission denied/);
  }
  expect(await json(ws, "kv_get", { key: "k" })).toEqual({ value: "mine" });
});

test("a secret is masked before it is stored", async () => {
  const ws = await workspace({ env: { SHOP_TOKEN: "tok-8f3a1c9d2e7b" } });
  await ws.call("kv_set", { key: "k", value: "tok-8f3a1c9d2e7b" });
  expect((await ws.runtime.host.store.kv("default").get("k")).value).toBe("[redacted:SHOP_TOKEN]");
});

test.each(["kv_set", "kv_set_nx"])("%s refuses a key that holds a secret", async (name) => {
  const ws = await workspace({ env: { SHOP_TOKEN: "tok-8f3a1c9d2e7b" } });
  const result = await ws.call(name, { key: "seen:tok-8f3a1c9d2e7b", value: "yes" });
  expect(result).toEqual({ ok: false, text: "The key holds a secret. Choose one without it." });
  expect(await json(ws, "kv_list")).toEqual({ entries: [] });
});

test.each(["kv_get", "kv_list"])("a memoized %s ends at another process's write, and at the TTL", async (name) => {
  const ws = await workspace();
  const turn = ws.runtime.beginTurn({ session: "s", title: "t" });
  async function read() {
    const { text, details } = await ws.runtime.dispatcher.call({ id: "1", name, arguments: { key: "k" } }, turn);
    return [/first|second/.exec(text)?.[0], details.memoized];
  }
  await ws.call("kv_set", { key: "k", value: "first" });
  expect(await read()).toEqual(["first", undefined]);
  expect(await read()).toEqual(["first", true]);
  await cli(ws, ["call", "kv_set", '{"key":"k","value":"second","ttl":"1h"}']);
  expect(await read()).toEqual(["second", undefined]);
  stopClock();
  expect(await read()).toEqual([undefined, undefined]);
});

test("each lock has one winner among processes that race for it", async () => {
  const ws = await workspace();
  const race = `console.log("ready");
    for await (const _ of process.stdin);
    for (let key = 0; key < 200; key++) {
      const { text } = await toolbox.call("kv_set_nx", { key, value: process.pid });
      if (JSON.parse(text).acquired) console.log(key);
    }`;
  const racers = [1, 2, 3, 4].map(() => program(ws, race));
  await expect.poll(() => racers.flatMap(({ lines }) => lines())).toHaveLength(4);
  for (const { child } of racers) child.stdin.end();
  expect(await Promise.all(racers.map(({ closed }) => closed))).toEqual(Array(4).fill([0, null]));
  const won = racers.flatMap(({ lines }) => lines().slice(1).map(Number));
  expect(won.sort((a, b) => a - b)).toEqual([...Array(200).keys()]);
});

test("every acknowledged write survives kill -9", async () => {
  const ws = await workspace({ config: "[kv]\nmax_keys_per_agent = 1000000" });
  const { child, lines, closed } = program(
    ws,
    "for (let key = 0; (await toolbox.call('kv_set', { key, value: key })).ok; key++) console.log(key);",
  );
  await expect.poll(() => lines().length).toBeGreaterThan(100);
  child.kill("SIGKILL");
  expect(await closed).toEqual([null, "SIGKILL"]);
  const kv = ws.runtime.host.store.kv("default");
  expect(await Promise.all(lines().map(async (key) => (await kv.get(key))?.value))).toEqual(lines());
});

test("a write says so when it masks a secret in the value", async () => {
  const env = { SHOP_TOKEN: "q7Zx91LmPa40Tt5v" };
  const { text } = await workspace({ env });
  expect(JSON.parse(await text("kv_set", { key: "k", value: env.SHOP_TOKEN }))).toEqual({
    ok: true,
    note: "The value was stored with its secrets masked.",
  });
});
