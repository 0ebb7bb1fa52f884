// What memory, KV and workflow sessions promise, whichever database holds them.
import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import { describe, expect, onTestFinished, test } from "vitest";
import { useDatabases } from "../../../test/support/databases.js";
import { scratch } from "../../../test/support/scratch.js";
import { createStore } from "./store.js";
import { createMemorySessions } from "./workflow-sessions.js";

const database = useDatabases();
/** Its order and its letter case are not those of bytes. */
const TURKISH = "TEMPLATE template0 LOCALE_PROVIDER icu ICU_LOCALE 'tr'";
const MINUTE = 60_000;

const text = (minLength, maxLength) =>
  fc.string({ unit: fc.constantFrom(..."aAbiIéÉσς日本😀\uff5e \"'%_*\\"), minLength, maxLength });
const times = (count, make) => Promise.all(Array.from({ length: count }, (_, index) => make(index)));
const put = (kv, key, rest) => kv.set({ key, value: "v", onlyIfAbsent: false, maxKeys: 1000, ...rest });
const keysOf = async (kv, range) =>
  (await kv.list({ prefix: "", after: "", limit: 1000, ...range })).map(({ key }) => key);

async function checkSessions(one, two) {
  await times(12, (n) => [one, two][n % 2].update("w", "1", { [`k${n}`]: [n, "\0\ud83d"] }, MINUTE));
  expect(await two.load("w", "1")).toEqual(Object.fromEntries(await times(12, (n) => [`k${n}`, [n, "\0\ud83d"]])));
  expect([await one.load("w", "2"), await one.load("other", "1")]).toEqual([undefined, undefined]);

  await one.update("w", "1", {}, 0);
  expect(await two.load("w", "1")).toBeUndefined();
  await two.update("w", "1", { c: 3 }, MINUTE);
  expect(await one.load("w", "1")).toEqual({ c: 3 });
}

test("sessions in memory merge their changes, stay apart and expire", () => {
  const sessions = createMemorySessions();
  return checkSessions(sessions, sessions);
});

describe.for(["sqlite", "postgres"])("on %s", (engine) => {
  /** Two stores with the same new database, each on connections of its own. */
  async function open(context) {
    const url = engine === "postgres" ? (await database(context, engine, TURKISH)).url : "";
    const { home } = scratch();
    const stores = [createStore(home, url), createStore(home, url)];
    for (const store of stores) onTestFinished(store.close);
    return stores;
  }

  test("sessions merge their changes, stay apart and expire", async (context) => {
    const [one, two] = await open(context);
    await checkSessions(one.workflowSessions, two.workflowSessions);
  });

  test("a value comes back exactly, to its agent alone, also after closing", async (context) => {
    const [one, two] = await open(context);
    for (const value of ["", " a\r\n\0b ", "007", "日本 😀 \ud83d", "'; DROP TABLE kv; --"]) {
      await put(one.kv("a"), "k", { value, ttlMs: 100 * 365 * 24 * 60 * MINUTE });
      await one.close();
      const { updatedAt, ...entry } = await two.kv("a").get("k");
      expect(entry).toEqual({ key: "k", value, expiresAt: updatedAt + 100 * 365 * 24 * 60 * MINUTE });
    }
    expect([await two.kv("b").get("k"), await two.kv("a").get("K")]).toEqual([undefined, undefined]);
  });

  test("text ends at a NUL, and a lone surrogate is replaced", async (context) => {
    const memory = (await open(context))[0].memory("p");
    await memory.save({ key: "k\ud83d", value: "a\0b", session: "s" });
    expect(await memory.search("a\0", 5)).toMatchObject([{ key: "k\ufffd", value: "a" }]);
    expect(await memory.delete("other\0")).toBe(false);
  });

  test("keys are listed in the order of their bytes, by a literal prefix", async (context) => {
    const kv = (await open(context))[0].kv("a");
    const byBytes = (a, b) => Buffer.compare(Buffer.from(a), Buffer.from(b));
    const keys = [...new Set(fc.sample(text(1, 3), 150))].sort(byBytes);
    for (const key of keys) await put(kv, key);
    await fc.assert(
      fc.asyncProperty(text(0, 1), text(0, 2), fc.integer({ min: 1, max: 200 }), async (prefix, after, limit) => {
        const expected = keys.filter((key) => key.startsWith(prefix) && byBytes(key, after) > 0);
        expect(await keysOf(kv, { prefix, after, limit })).toEqual(expected.slice(0, limit));
      }),
    );
  });

  test("of writers that race, one gets a lock, and no more than the limit get a key", async (context) => {
    const stores = await open(context);
    const race = async (agent, write) => (await times(16, (n) => write(stores[n % 2].kv(agent), `${n}`))).sort();
    const locks = await race("a", (kv, value) => put(kv, "lock", { value, onlyIfAbsent: true }));
    expect(locks).toEqual(["stored", ...Array(15).fill("taken")]);
    const keys = await race("b", (kv, key) => put(kv, key, { maxKeys: 5 }));
    expect(keys).toEqual([...Array(11).fill("full"), ...Array(5).fill("stored")]);
    expect(await keysOf(stores[0].kv("b"))).toHaveLength(5);
  });

  test("an expired key is absent, frees its lock and makes room", async (context) => {
    const kv = (await open(context))[0].kv("a");
    for (const key of ["lock", "old"]) await put(kv, key, { ttlMs: 1 });
    await sleep(10);
    expect([await kv.get("lock"), await keysOf(kv)]).toEqual([undefined, []]);
    const take = (key) => put(kv, key, { onlyIfAbsent: true, maxKeys: 2, ttlMs: MINUTE });
    expect([await take("lock"), await take("new"), await take("third")]).toEqual(["stored", "stored", "full"]);
    expect(await put(kv, "new", { maxKeys: 2 })).toBe("stored");
    const { updatedAt, expiresAt } = await kv.get("lock");
    expect([await kv.isPast(updatedAt), await kv.isPast(expiresAt)]).toEqual([true, false]);
  });

  test("the revision moves with every change, and with nothing else", async (context) => {
    const [one, two] = (await open(context)).map((store) => store.kv("a"));
    async function moves(write) {
      const before = await two.revision();
      await write();
      return (await two.revision()) > before;
    }
    expect(await two.revision()).toBe(0);
    expect(await moves(() => put(one, "k"))).toBe(true);
    expect(await moves(() => put(one, "k", { onlyIfAbsent: true }))).toBe(false);
    expect(await moves(() => one.delete("absent"))).toBe(false);
    expect(await moves(() => one.sweep())).toBe(false);
    expect(await moves(() => one.delete("k"))).toBe(true);
    await put(one, "k", { ttlMs: 1 });
    await sleep(10);
    expect(await moves(() => one.sweep())).toBe(true);
  });

  test("a changed fact is the newest and keeps its age, and an unchanged one stays", async (context) => {
    const [one, two] = (await open(context)).map((store) => store.memory("p"));
    await times(8, (n) => [one, two][n % 2].save({ key: "a", value: "1", session: "s" }));
    expect(await two.tally()).toEqual({ count: 1, revision: 1 });
    const first = await two.get("a");
    await one.save({ key: "b", value: "2", session: "s" });
    await sleep(5);
    await one.save({ key: "a", value: "3", session: "t" });
    const [changed, other] = await two.list(5);
    expect(changed).toMatchObject({ key: "a", value: "3", session: "t", createdAt: first.createdAt });
    expect([changed.id > other.id, changed.updatedAt > first.updatedAt]).toEqual([true, true]);
    expect(await two.list(5, 1)).toEqual([other]);
  });

  // SQLite reads a small memory whole, and a large one through its index.
  test.for([60, 900])("search finds exactly the facts that hold the text, among %i", async (size, context) => {
    const [store] = await open(context);
    const memory = store.memory("/here");
    const expected = new Map();
    for (const [index, value] of fc.sample(text(1, 12), size).entries()) {
      const key = `k${index % Math.floor(size * 0.9)}`;
      if (expected.get(key) !== value) expected.delete(key);
      expected.set(key, value);
      await memory.save({ key, value, session: "s" });
      if (index % 10 === 0) await store.memory("/elsewhere").save({ key, value, session: "s" });
      if (index % 7 === 0) expect(await memory.delete(`k${index >> 1}`)).toBe(expected.delete(`k${index >> 1}`));
    }
    expect((await memory.tally()).count).toBe(expected.size);

    await fc.assert(
      fc.asyncProperty(fc.oneof(text(0, 4), fc.constantFrom("K1", "k12", "a OR b")), async (query) => {
        const holds = (entry) => entry.some((part) => part.toUpperCase().includes(query.toUpperCase()));
        const found = await memory.search(query, size);
        expect(found.map(({ key, value }) => [key, value])).toEqual([...expected].filter(holds).reverse());
      }),
      { numRuns: 300 },
    );
  });
});
