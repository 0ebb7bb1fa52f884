import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { buildSync } from "esbuild";
import { expect, onTestFinished, test, vi } from "vitest";
import { bareTurn } from "../../../test/support/call.js";
import { report, undoSpace } from "../../../test/support/undo.js";
import { describeUndo } from "./describe.js";

test("takes back tools and commands outside git, from another undo, and spares later work", async () => {
  const j = await undoSpace({ a: "one", gone: "keep", mine: "old", both: "0" });
  const turn = bareTurn({ title: "Tidy up" });
  await j.write("a", "two", turn);
  await j.run("rm gone; mkdir d; echo x > d/made; echo 1 > both", turn);
  await j.run("cat a");
  j.put({ mine: "new", both: "mine" });
  expect(describeUndo(await j.open().undo())).toBe(
    'Partly undid "Tidy up".\nRestored: a, gone\nRemoved: d, d/made\nLeft alone, to keep changes that undo did not record: both\nTo take back what was left alone too: redo, and then undo --force.',
  );
  expect(j.sh("grep -r . | sort")).toBe("a:one\nboth:mine\ngone:keep\nmine:new\n");
  expect(await j.undo.undo()).toBeUndefined();
});

test("what the user changed between two calls is not taken for ours", async () => {
  const j = await undoSpace({ a: "0", b: "0" });
  const turn = bareTurn();
  await j.run("printf 1 > a; mkdir d", turn);
  j.put({ a: "mine", b: "mine", "d/c": "mine" });
  await j.run("printf 2 >> a", turn);
  expect(await j.undo.undo()).toMatchObject(report({ restored: ["a"], partly: ["a"], leftAlone: ["d"] }));
  expect([j.read("a"), j.read("b"), j.read("d/c")]).toEqual(["mine", "mine", "mine"]);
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
  expect(await j.undo.undo()).toMatchObject(report({ restored: [".env"], removed }));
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
  expect(await j.undo.undo()).toMatchObject(report({ restored: ["a"], leftAlone: ["d/f"] }));
  expect([j.read("../elsewhere/f"), j.read("a"), j.read("b")]).toEqual(["new", "a", "b"]);
});

test("a deleted file is not put back behind a linked parent", async () => {
  const j = await undoSpace({ "d/f": "old", "../elsewhere/other": "" });
  await j.run("rm d/f");
  j.sh("rmdir d; ln -s ../elsewhere d");
  expect(await j.undo.undo()).toMatchObject(report({ leftAlone: ["d/f"] }));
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
  expect(await j.undo.undo()).toMatchObject(report({ restored: ["a"], removed: ["b"] }));
});

test("an undo during a call is not recorded as that call's work", async () => {
  const j = await undoSpace({ a: "0" });
  await j.run("printf 1 > a");
  await j.undo.watch(bareTurn(), () => j.undo.undo());
  expect([j.read("a"), await j.undo.list()]).toEqual(["0", []]);
});

test("after kill -9, the whole turn is undone", async () => {
  const j = await undoSpace({ a: "0" });
  const contents = `
    import { writeFileSync } from "node:fs";
    import { createPaths } from "../files/paths.js";
    import { createUndo } from "./undo.js";
    const settings = ${JSON.stringify(j.settings)};
    const undo = createUndo(settings, createPaths(settings));
    const turn = { id: "1", title: "test" };
    await undo.watch(turn, async () => writeFileSync("a", "1"));
    await undo.watch(turn, async () => { writeFileSync("b", "1"); process.kill(process.pid, "SIGKILL"); });`;
  const outfile = join(j.root, "killed.mjs");
  const stdin = { contents, resolveDir: import.meta.dirname };
  buildSync({ stdin, outfile, bundle: true, format: "esm", platform: "node", packages: "external" });
  fs.symlinkSync(fs.realpathSync("node_modules"), join(j.root, "node_modules"));
  expect(await once(spawn(process.execPath, [outfile], { cwd: j.cwd, env: j.env }), "exit")).toEqual([null, "SIGKILL"]);
  expect(await j.undo.undo()).toMatchObject(report({ restored: ["a"], removed: ["b"] }));
});

test.each(["DELETE FROM contents", "UPDATE contents SET bytes = x'00'"])("a lost copy is an error: %s", async (sql) => {
  const j = await undoSpace({ a: "0" });
  await j.run("printf 1 > a; touch new");
  await j.sql(sql);
  await expect(j.undo.undo()).rejects.toThrow("the saved copy of a is missing or damaged. No file was changed.");
  expect([j.read("a"), j.has("new")]).toEqual(["1", true]);
  expect(await j.undo.undo({ force: true })).toMatchObject({
    removed: ["new"],
    notCovered: [expect.stringMatching(/^a /)],
  });
  await j.undo.redo();
  expect(j.has("new")).toBe(true);
});

test("with nowhere to save, a write is blocked and a command runs only if the user agrees", async () => {
  const j = await undoSpace({ a: "0", "../home/.handloom/undo": "in the way" });
  await expect(j.write("a", "1")).rejects.toThrow("Nothing was written");
  const turn = bareTurn();
  const run = (answer) => j.undo.watch(turn, async () => j.sh("cat a"), { consent: async () => answer });
  await expect(run(false)).rejects.toThrow("undo cannot cover this call");
  expect(await run(true)).toBe("0");
  expect(turn.events).toEqual([expect.objectContaining({ text: expect.stringContaining("does not cover this call") })]);
});

test("lists this workspace's turns and their changes, from private files", async () => {
  const j = await undoSpace({ a: "0", "../other/x": "" });
  await j.write("a", "1", bareTurn({ id: "first", title: "One" }));
  await j.run("rm a; mkdir d; printf 2 > d/b", bareTurn({ id: "second", title: "Two" }));
  expect(await j.undo.list()).toEqual([
    { turn: "second", title: "Two", at: expect.any(Number), files: ["a", "d", "d/b"], git: [] },
    { turn: "first", title: "One", at: expect.any(Number), files: ["a"], git: [] },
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

test("redo takes back each undo in turn, with what the user saved during the command", async () => {
  const j = await undoSpace({ a: "0" });
  await j.run("printf 1 > a");
  await j.run("printf 2 > a; printf mine > chapter");
  const states = [];
  for (const action of ["undo", "undo", "redo", "redo", "redo", "undo"])
    states.push([!!(await j.open()[action]()), j.sh("cat *")]);
  expect(states).toEqual([
    [true, "1"],
    [true, "0"],
    [true, "1"],
    [true, "2mine"],
    [false, "2mine"],
    [true, "1"],
  ]);
});

test("a turn is undone by its id, and a dry run changes nothing", async () => {
  const j = await undoSpace({ a: "0", b: "0" });
  await j.write("a", "1", bareTurn({ id: "first" }));
  await j.write("b", "1");
  expect(describeUndo(await j.undo.undo({ turn: "first", dryRun: true }), true)).toBe('To undo "test":\nRestore: a');
  expect(j.sh("cat a b")).toBe("11");
  await j.undo.undo({ turn: "first" });
  expect([j.sh("cat a b"), (await j.undo.changes("first")).length]).toEqual(["01", 1]);
});

test("force overwrites later work, and saves it first", async () => {
  const j = await undoSpace({ a: "0", b: "0" });
  await j.run("printf 1 | tee a b");
  j.sh("printf mine > a; ln -sf a b");
  expect(await j.undo.undo({ force: true })).toMatchObject(report({ restored: ["a", "b"] }));
  expect(j.sh("cat a b")).toBe("00");
  await j.undo.redo();
  expect(j.sh("cat a; readlink b")).toBe("minea\n");
});

test("a turn that goes on after its own undo can be undone again", async () => {
  const j = await undoSpace({ a: "0" });
  const turn = bareTurn();
  await j.write("a", "1", turn);
  await j.undo.undo();
  await j.write("b", "1", turn);
  expect(await j.undo.undo()).toMatchObject(report({ removed: ["b"] }));
});

test("turns keep their order when the clock goes back", async () => {
  const j = await undoSpace({ a: "0" });
  await j.run("printf 1 > a");
  onTestFinished(() => vi.useRealTimers());
  vi.setSystemTime(Date.now() - 60_000);
  await j.run("printf 2 > a");
  const states = [];
  while (await j.undo.undo()) states.push(j.read("a"));
  expect(states).toEqual(["1", "0"]);
});

test("a log or database that a program has open stays, with all its files, until that has ended", async () => {
  const j = await undoSpace({ "app.db": "0", "app.db-wal": "0", "out.txt": "0", other: "0" });
  await j.run("printf 1 | tee app.db app.db-wal out.txt other");
  const holder = spawn("sh", ["-c", "exec 3<app.db 4>>out.txt 5<other; echo; exec cat"], { cwd: j.cwd });
  onTestFinished(() => void holder.kill());
  await once(holder.stdout, "data");
  const outcome = await j.undo.undo({ force: true });
  expect(outcome).toMatchObject(report({ restored: ["other"], inUse: ["app.db", "out.txt"] }));
  expect(j.sh("cat app.db app.db-wal out.txt")).toBe("111");
  holder.kill();
  await once(holder, "exit");
  await j.undo.redo();
  await j.undo.undo();
  expect(j.sh("cat *")).toBe("0000");
});

test.for([0, 4096])("an archive that is damaged from byte %i on is set aside, and writes go on", async (from) => {
  const j = await undoSpace({ a: "0" });
  await j.write("a", "1");
  await j.undo.close();
  const file = join(j.settings.home, "undo/archive.db");
  fs.writeFileSync(file, fs.readFileSync(file).fill(7, from));
  const turn = bareTurn();
  await j.write("a", "2", turn);
  const [aside] = await j.undo.check();
  expect(turn.events).toEqual([expect.objectContaining({ text: expect.stringContaining(`It is kept in ${aside}.`) })]);
  await j.undo.undo();
  expect([j.read("a"), fs.existsSync(join(aside, "archive.db"))]).toEqual(["1", true]);
});

test("a running process goes on when its archive is deleted", async () => {
  const j = await undoSpace({ "d/a": "0" });
  await j.run("true");
  j.sh("rm -r ~/.handloom/undo");
  await j.run("rm d/a");
  await j.open().undo();
  expect(j.read("d/a")).toBe("0");
});

test("the wait for a checkpoint can be cancelled, and the command then never runs", async () => {
  const j = await undoSpace({ a: "0" });
  const stop = new AbortController();
  const waiting = j.undo.watch(bareTurn(), async () => j.sh("rm a"), { signal: stop.signal });
  stop.abort(new Error("cancelled"));
  await expect(waiting).rejects.toThrow("cancelled");
  await j.run("printf 1 >> a");
  expect([j.read("a"), (await j.undo.list()).length]).toEqual(["01", 1]);
});

test("in a long report a folder stands for its files", async () => {
  const j = await undoSpace({ z: "" });
  await j.run("mkdir -p many/inner; cd many/inner; touch $(seq 50); cd ../..; mv z zz");
  expect(describeUndo(await j.undo.undo())).toContain("Restored: z\nRemoved: many (and 51 in it), zz");
});
