import { join } from "node:path";
import { DatabaseSync } from "@photostructure/sqlite";
import { expect, onTestFinished, test, vi } from "vitest";
import { cli, launch } from "../support/cli.js";
import { scratch } from "../support/scratch.js";
import { workspace } from "../support/toolbox.js";

const WAITING = /Waiting up to 30 ?s for \S+\.db, which another program has locked\./;
const LOCKED = /\.db is locked by another program\. Let that one finish/;
const until = (check) => vi.waitFor(check, 20_000);

/** It is held by this thread, so a wait that blocked would never see it freed. */
function lock({ home }, name, sql = "BEGIN IMMEDIATE") {
  const db = new DatabaseSync(join(home, ".handloom", name), { timeout: 5000 });
  db.exec(sql);
  onTestFinished(() => void (db.isOpen && db.close()));
  return db;
}

test.each([
  ["handloom.db", "kv_set", (value) => ({ key: "k", value })],
  ["undo/archive.db", "write_file", (value) => ({ file_path: value, content: value })],
])("a write to a locked %s says that it waits, lets reads go on, and is made", async (file, tool, args) => {
  const ws = await workspace({ files: { a: "text" } });
  await ws.call(tool, args("one"));
  const holder = lock(ws, file);
  const writing = ws.call(tool, args("two"));
  await until(() => expect(JSON.stringify(ws.events)).toMatch(WAITING));
  expect(await ws.text("read_file", { file_path: "a" })).toBe("1| text");
  holder.close();
  expect(await writing).toMatchObject({ ok: true });
});

test("writes that wait keep their order, in the runs' database too", async () => {
  const ws = await workspace();
  const { store } = ws.runtime.host;
  const [records, { queue }] = [store.records("plan"), await store.runs()];
  const holders = [lock(ws, "handloom.db"), lock(ws, "runs.db")];
  const writes = [1, 2, 3, 4, 5].map((value) => records.set("s", "k", value));
  const adding = queue.add({ workflow: "w", job: "{}", label: "l", key: "once" });
  await until(() => expect(JSON.stringify(ws.runtime.takeWarnings())).toMatch(WAITING));
  for (const holder of holders) holder.close();
  await Promise.all([...writes, adding]);
  expect(await records.get("s", "k")).toBe(5);
  expect(await queue.unfinished()).toMatchObject([{ id: await adding }]);
});

test("a cancelled call stops waiting, and its write is never made", async () => {
  const ws = await workspace();
  await ws.call("kv_set", { key: "k", value: "old" });
  const holder = lock(ws, "handloom.db");
  const writing = ws.call("kv_set", { key: "k", value: "new" }, { signal: AbortSignal.timeout(200) });
  expect(await writing).toMatchObject({ ok: false });
  holder.close();
  await ws.call("kv_set", { key: "later", value: "" });
  expect(await ws.text("kv_get", { key: "k" })).toBe('{"value":"old"}');
});

test("a wait that runs out blames the lock", async () => {
  const ws = await workspace();
  await ws.call("kv_set", { key: "k", value: "old" });
  lock(ws, "handloom.db");
  const now = performance.now.bind(performance);
  const clock = vi.spyOn(performance, "now").mockImplementation(() => now() * 1000);
  onTestFinished(() => clock.mockRestore());
  expect(await ws.text("kv_set", { key: "k", value: "new" })).toMatch(LOCKED);
});

test.each([
  ["for writing", "BEGIN IMMEDIATE"],
  ["even for reading", "PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE"],
])("with the store locked %s, the command reads files and hears SIGTERM", async (_, sql) => {
  const space = scratch({ a: "text" });
  const set = ["call", "kv_set", '{"key": "k", "value": "v"}'];
  await cli(space, set);
  lock(space, "handloom.db", sql);
  const { child, output, done } = launch(space, set);
  expect(await cli(space, ["call", "read_file", '{"path": "a"}'])).toMatchObject({ code: 0, stdout: "1| text\n" });
  await until(() => expect(output.stderr).toMatch(WAITING));
  child.kill("SIGTERM");
  expect(await done).toMatchObject({ code: 1, stdout: expect.stringMatching(/cancel/i) });
});
