import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { buildSync } from "esbuild";
import { expect, test } from "vitest";
import { bareTurn } from "../../../test/support/call.js";
import { undoSpace } from "../../../test/support/undo.js";
import { openArchive } from "./archive.js";
import { describeUndo } from "./describe.js";

const report = (fields) => ({ title: "test", restored: [], removed: [], leftAlone: [], notCovered: [], ...fields });

test("takes back tools and commands outside git, from another undo, and spares later work", async () => {
  const j = await undoSpace({ a: "one", gone: "keep", mine: "old", both: "0" });
  const turn = bareTurn({ title: "Tidy up" });
  await j.write("a", "two", turn);
  await j.run("rm gone; mkdir d; echo x > d/made; echo 1 > both", turn);
  await j.run("cat a");
  j.put({ mine: "new", both: "mine" });
  expect(describeUndo(await j.open().undo())).toBe(
    'Partly undid "Tidy up".\nRestored: a, gone\nRemoved: d, d/made\nLeft alone, to keep changes that undo did not record: both',
  );
  expect(j.sh("grep -r . | sort")).toBe("a:one\nboth:mine\ngone:keep\nmine:new\n");
  expect(describeUndo(await j.undo.undo())).toMatch(/^Nothing to undo/);
});

test("what the user changed between two calls is not taken for ours", async () => {
  const j = await undoSpace({ a: "0", b: "0" });
  const turn = bareTurn();
  await j.run("printf 1 > a; mkdir d", turn);
  j.put({ a: "mine", b: "mine", "d/c": "mine" });
  await j.run("printf 2 >> a", turn);
  expect(await j.undo.undo()).toEqual(report({ leftAlone: ["a", "d"] }));
  expect([j.read("a"), j.read("b"), j.read("d/c")]).toEqual(["mine2", "mine", "mine"]);
});

test("keeps modes, and puts back a folder that was made read-only", async () => {
  const j = await undoSpace({ script: "1", key: "1", empty: "", "d/f": "1" });
  j.sh("chmod 755 script; chmod 600 key; chmod 750 d");
  const turn = bareTurn();
  await j.write("script", "2", turn);
  await j.run("rm key empty; echo 2 > d/f; chmod 500 d", turn);
  await j.undo.undo();
  expect(["script", "key", "d"].map((name) => fs.statSync(j.path(name)).mode & 0o777)).toEqual([0o755, 0o600, 0o750]);
  expect([j.read("d/f"), j.read("empty")]).toEqual(["1", ""]);
});

test("a file tool is covered in ignored places and outside the workspace", async () => {
  const j = await undoSpace({ ".gitignore": ".env", ".env": "1" });
  const turn = bareTurn();
  await j.write(".env", "2", turn);
  await j.write("../out/deep", "2", turn);
  const removed = [j.path("../out"), j.path("../out/deep")];
  expect(await j.undo.undo()).toEqual(report({ restored: [".env"], removed }));
  expect([j.read(".env"), j.has("../out")]).toEqual(["1", false]);
});

test("sees a change of the same size at once, and one that hides its time", async () => {
  const j = await undoSpace({ "d/a": "0" });
  for (let round = 1; round < 10; round++) {
    await j.undo.watch(bareTurn(), async () => fs.writeFileSync(j.path("d/a"), String(round)));
  }
  expect(await j.undo.list()).toHaveLength(9);
  await sleep(50);
  await j.run("cp -p d/a ../old; printf x > d/a; touch -r ../old d/a");
  await j.undo.undo();
  expect(j.read("d/a")).toBe("9");
});

test("a new process builds on the stored tree", async () => {
  const j = await undoSpace({ "d/a": "a", "d/e/b": "b", "f/c": "c" });
  await sleep(50);
  await j.run("true");
  j.put({ "f/c": "mine" });
  await j.open().watch(bareTurn(), async () => j.sh("rm -r d f"));
  await j.undo.undo();
  expect([j.read("d/a"), j.read("d/e/b"), j.read("f/c")]).toEqual(["a", "b", "mine"]);
});

test("never writes through a link that replaced a parent, nor through a new hard link", async () => {
  const j = await undoSpace({ "d/f": "old", "../elsewhere/f": "new", a: "a", b: "b" });
  await j.run("printf new > d/f; ln -f b a");
  j.sh("rm -r d; ln -s ../elsewhere d");
  expect(await j.undo.undo()).toEqual(report({ restored: ["a"], leftAlone: ["d/f"] }));
  expect([j.read("../elsewhere/f"), j.read("a"), j.read("b")]).toEqual(["new", "a", "b"]);
});

test("a deleted file is not put back behind a linked parent", async () => {
  const j = await undoSpace({ "d/f": "old", "../elsewhere/other": "" });
  await j.run("rm d/f");
  j.sh("rmdir d; ln -s ../elsewhere d");
  expect(await j.undo.undo()).toEqual(report({ leftAlone: ["d/f"] }));
  expect(j.has("../elsewhere/f")).toBe(false);
});

test("overlapping calls record each change once, and a call that throws still counts", async () => {
  const j = await undoSpace({ a: "0" });
  const turn = bareTurn();
  const slow = j.undo.watch(turn, async () => {
    j.put({ a: "1" });
    await Promise.all([j.run("printf 2 > a", turn), j.write("b", "1", turn), j.write("b", "2", turn)]);
    j.put({ a: "3" });
    throw new Error("failed");
  });
  await expect(slow).rejects.toThrow("failed");
  expect(await j.undo.undo()).toEqual(report({ restored: ["a"], removed: ["b"] }));
});

test("an undo during a call is not recorded as that call's work", async () => {
  const j = await undoSpace({ a: "0" });
  await j.run("printf 1 > a");
  await j.undo.watch(bareTurn(), j.undo.undo);
  expect([j.read("a"), await j.undo.list()]).toEqual(["0", []]);
});

test("after kill -9, what was recorded is undone and the rest is admitted", async () => {
  const j = await undoSpace({ a: "0" });
  const contents = `
    import { writeFileSync } from "node:fs";
    import { createPaths } from "../files/paths.js";
    import { createUndo } from "./undo.js";
    const settings = ${JSON.stringify(j.settings)};
    const undo = createUndo(settings, createPaths(settings));
    const turn = { id: "1", title: "test" };
    await undo.watch(turn, async () => writeFileSync("a", "1"));
    await undo.watch(turn, async () => process.kill(process.pid, "SIGKILL"));`;
  const outfile = join(j.root, "killed.mjs");
  const stdin = { contents, resolveDir: import.meta.dirname };
  buildSync({ stdin, outfile, bundle: true, format: "esm", platform: "node", packages: "external" });
  fs.symlinkSync(fs.realpathSync("node_modules"), join(j.root, "node_modules"));
  expect(await once(spawn(process.execPath, [outfile], { cwd: j.cwd, env: j.env }), "exit")).toEqual([null, "SIGKILL"]);
  const notCovered = ["whatever the turn's last call changed (Handloom was stopped before it ended)"];
  expect(await j.undo.undo()).toEqual(report({ restored: ["a"], notCovered }));
});

test.each(["DELETE FROM contents", "UPDATE contents SET bytes = x'00'"])("a lost copy is an error: %s", async (sql) => {
  const j = await undoSpace({ a: "0" });
  await j.run("printf 1 > a; touch new");
  const db = await openArchive(j.settings.home);
  db.run(sql);
  db.close();
  await expect(j.undo.undo()).rejects.toThrow("the saved copy of a is missing or damaged. No file was changed.");
  expect([j.read("a"), j.has("new")]).toEqual(["1", true]);
});

test("with nowhere to save, a write is blocked and a command runs with a warning", async () => {
  const j = await undoSpace({ a: "0", "../home/.handloom/undo": "in the way" });
  await expect(j.write("a", "1")).rejects.toThrow("Nothing was written");
  const turn = bareTurn();
  expect(await j.run("cat a", turn)).toBe("0");
  expect(turn.events).toEqual([expect.objectContaining({ text: expect.stringContaining("does not cover this call") })]);
});

test("lists this workspace's turns and their changes, from private files", async () => {
  const j = await undoSpace({ a: "0", "../other/x": "" });
  await j.write("a", "1", bareTurn({ id: "first", title: "One" }));
  await j.run("rm a; mkdir d; printf 2 > d/b", bareTurn({ id: "second", title: "Two" }));
  expect(await j.undo.list()).toEqual([
    { turn: "second", title: "Two", at: expect.any(Number), files: ["a", "d", "d/b"] },
    { turn: "first", title: "One", at: expect.any(Number), files: ["a"] },
  ]);
  const [zero, one, two] = ["0", "1", "2"].map((text) => Buffer.from(text));
  expect(await j.undo.changes()).toEqual([
    { path: j.path("a"), before: one },
    { path: j.path("d/b"), after: two },
  ]);
  expect(await j.undo.changes("first")).toEqual([{ path: j.path("a"), before: zero, after: one }]);
  expect(await j.open({ cwd: j.path("../other") }).undo()).toBeUndefined();
  expect(j.sh("find ~/.handloom/undo ! -perm 600 ! -perm 700")).toBe("");
});
