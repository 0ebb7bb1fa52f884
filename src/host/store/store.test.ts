import { readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { cli } from "../../../test/support/cli.js";
import { scratch } from "../../../test/support/scratch.js";
import { MIGRATIONS } from "./migrations.js";
import { openSqlite } from "./sqlite.js";
import { createStore } from "./store.js";

const NEXT = [...MIGRATIONS, "ALTER TABLE records ADD COLUMN note TEXT DEFAULT 'new'"];
const said = (text) => ({ role: "user", text });

function place() {
  const home = join(scratch().home, "state");
  const store = createStore(home);
  onTestFinished(store.close);
  return { home, store, file: join(home, "handloom.db") };
}

test("an older store is upgraded and keeps its rows", async () => {
  const { store, file } = place();
  await store.records("plan").set("s", "k", 1);
  await store.close();
  const db = await openSqlite(file, NEXT);
  onTestFinished(db.close);
  expect(db.all("SELECT key, value, note FROM records")).toEqual([{ key: "k", value: "1", note: "new" }]);
  expect(db.get("PRAGMA user_version")).toEqual({ user_version: NEXT.length });
});

test("an upgrade that fails halfway leaves the older store usable", async () => {
  const { store, file } = place();
  await store.records("plan").set("s", "k", 1);
  await store.close();
  await expect(openSqlite(file, [...MIGRATIONS, "DROP TABLE records; NOT SQL"])).rejects.toThrow("Cannot open");
  expect(await store.records("plan").get("s", "k")).toBe(1);
});

test("a newer store is refused and untouched", async () => {
  const { store, file } = place();
  const newer = await openSqlite(file, NEXT);
  onTestFinished(newer.close);
  const bytes = () => Buffer.concat([readFileSync(file), readFileSync(`${file}-wal`)]);
  const before = bytes();
  await expect(store.kv("a").get("k")).rejects.toThrow(
    `The store was written by a newer Handloom (format ${NEXT.length}). Upgrade to open it.`,
  );
  expect(bytes().equals(before)).toBe(true);
});

test.each([0, 4096])("a file damaged from byte %i on is named in the error, and untouched", async (from) => {
  const space = scratch();
  const file = join(space.home, ".handloom/handloom.db");
  const write = () => cli(space, ["call", "kv_set", '{"key":"k","value":"v"}']);
  await write();
  const damaged = readFileSync(file).fill("junk", from);
  writeFileSync(file, damaged);
  const { code, stdout, stderr } = await write();
  expect(code).toBe(1);
  expect(stdout + stderr).toMatch(new RegExp(`^${file} is damaged \\(.*(not a database|malformed).*move it.*\n$`));
  expect(readFileSync(file).equals(damaged)).toBe(true);
});

test("only the owner can read the folder and its files", async () => {
  const { store, home } = place();
  await store.records("plan").set("s", "k", 1);
  const modes = [".", ...readdirSync(home)].map((name) => [name, statSync(join(home, name)).mode & 0o777]);
  expect(Object.fromEntries(modes)).toEqual({
    ".": 0o700,
    "handloom.db": 0o600,
    "handloom.db-shm": 0o600,
    "handloom.db-wal": 0o600,
  });
});

test("processes that open a new home at once all get their write in", async () => {
  const space = scratch();
  const keys = [..."abcdefgh"];
  const runs = await Promise.all(
    keys.map((key) => cli(space, ["call", "memory_save", JSON.stringify({ key, value: key })])),
  );
  expect(runs).toEqual(keys.map((key) => ({ code: 0, stdout: `Saved ${key}.\n`, stderr: "" })));
  expect((await cli(space, ["call", "memory_list"])).stdout.trim().split("\n").sort()).toEqual(keys);
});

test("a session's history is appended to, replaced, and there after reopening", async () => {
  const { store } = place();
  await store.sessions.create({ id: "abc", workspace: "/w", title: "first" });
  await store.sessions.append("abc", said("one"));
  await store.sessions.append("abc", said("two\0"));
  expect(await store.sessions.load("abc")).toEqual([said("one"), said("two\0")]);
  await store.sessions.replace("abc", [said("summary")]);
  await store.sessions.append("abc", said("three"));
  await store.close();
  expect(await store.sessions.load("abc")).toEqual([said("summary"), said("three")]);
  expect(await store.sessions.load("other")).toEqual([]);
});

test("the session that was used last is first, though the clock went back", async () => {
  const { sessions } = place().store;
  onTestFinished(() => vi.useRealTimers());
  for (const id of ["earlier", "later"]) {
    vi.setSystemTime(Date.now() - 60_000);
    await sessions.create({ id, workspace: "/w", title: id });
    await sessions.append(id, said("hello"));
  }
  expect(await sessions.list("/w", 1)).toMatchObject([{ id: "later" }]);
});

test("sessions are found by the start of their id, and listed by workspace with the last used first", async () => {
  const { sessions } = place().store;
  const ids = (found) => found.map(({ id }) => id);
  for (const [id, workspace] of Object.entries({ ab1: "/w", ab2: "/w", cab: "/x" })) {
    await sessions.create({ id, workspace, title: id });
  }
  await new Promise((resolve) => setTimeout(resolve, 5));
  await sessions.append("ab1", said("again"));
  expect(ids(await sessions.find("ab")).sort()).toEqual(["ab1", "ab2"]);
  expect(await sessions.find("%")).toEqual([]);
  expect(ids(await sessions.list("/w", 5))).toEqual(["ab1", "ab2"]);
});
