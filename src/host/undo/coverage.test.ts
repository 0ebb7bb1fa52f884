import { randomBytes } from "node:crypto";
import { statSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { bareTurn } from "../../../test/support/call.js";
import { report, undoSpace } from "../../../test/support/undo.js";

const filesOf = async (undo) => (await undo.list())[0]?.files;
const guardedIn = (j) => [...j.undo.guarded].map((path) => path.slice(j.cwd.length + 1)).sort();

test("covers ignored files and nested repositories", async () => {
  const j = await undoSpace({ ".gitignore": ".env\ndata/", ".env": "secret", "data/x": "x", "inner/f": "f" });
  j.gitInit();
  j.sh("git add .gitignore; git -C inner init -q");
  await j.run("git clean -ffdx");
  expect(await j.undo.undo()).toMatchObject({ restored: ["inner/.git", ".env", "data", "data/x", "inner", "inner/f"] });
  expect(j.sh("cat .env data/x inner/f; git -C inner rev-parse --git-dir")).toBe("secretxf.git\n");
});

test("covers added folders, but neither Handloom's state nor private keys", async () => {
  const j = await undoSpace({ "../home/.ssh/id": "key" });
  const undo = j.open({ workspace: [j.cwd, j.home] });
  await undo.watch(bareTurn(), async () => j.sh("cd; touch note .handloom/x; echo new > .ssh/id"));
  expect(await filesOf(undo)).toEqual([`${j.home}/note`]);
});

test("covers names and link targets that are not UTF-8", async () => {
  const j = await undoSpace();
  const look = () => j.sh("find . -printf '%p %l %s\\n' | LC_ALL=C sort | od -An -c");
  j.sh(
    "mkdir $'d\\xff'; echo 1 > $'d\\xff/caf\\xe9'; echo 1 > $'d\\xff/é'; ln -s $'\\xfe' link; echo 1 > $'\\xef\\xbf\\xbd'",
  );
  const before = look();
  await j.run("echo 22 > $'d\\xff/caf\\xe9'; touch $'new\\x80'");
  await j.run("rm -r *");
  await j.open().undo();
  expect(await j.undo.undo()).toMatchObject(report({ restored: ["d\uFFFD/caf\uFFFD"], removed: ["new\uFFFD"] }));
  expect(look()).toBe(before);
});

test("versions of a large file share what they have in common", async () => {
  const lines = Array.from({ length: 20_000 }, () => randomBytes(25).toString("hex"));
  const j = await undoSpace({ big: lines.join("\n") });
  const versions = [];
  for (let round = 0; round < 40; round++) {
    versions.push(lines.join("\n"));
    lines[round * 499] = `a line of another length ${round}`;
    const write = async () => j.put({ big: lines.join("\n") });
    await (round % 2 ? j.undo.watch(bareTurn(), write) : j.undo.track(bareTurn(), [j.path("big")], write));
  }
  for (const version of versions.toReversed().slice(0, 3)) {
    await j.undo.undo();
    expect(j.read("big") === version).toBe(true);
  }
  await j.undo.close();
  expect(statSync(`${j.settings.home}/undo/archive.db`).size).toBeLessThan(3e6);
});

test.each([
  ["node_modules", { "node_modules/a/b": "" }],
  ["env", { "env/pyvenv.cfg": "", "env/bin/python": "" }],
  ["out", { "out/CACHEDIR.TAG": "", "out/a": "" }],
  ["target", { "target/a": "", "pom.xml": "" }],
])("%s is not copied, and is named when a turn removes it", async (folder, files) => {
  const j = await undoSpace(files);
  await j.run(`touch ${folder}/lib; mkdir __pycache__; touch __pycache__/a.pyc`);
  expect(await j.undo.list()).toEqual([]);
  await j.run(`rm -r ${folder}`);
  expect(await j.undo.undo()).toMatchObject(report({ regenerable: [folder] }));
  expect(j.has(folder)).toBe(false);
});

test.each([
  ["sources beside an environment", { "app/pyvenv.cfg": "", "app/main.py": "1" }, "true"],
  ["a target with no project", { "target/main.py": "1" }, "true"],
  ["what git tracks", { "node_modules/main.py": "1" }, "git add -f node_modules"],
])("%s are no build", async (_, files, prepare) => {
  const j = await undoSpace(files);
  j.gitInit();
  j.sh(prepare);
  await j.run("for each in *; do touch $each/CACHEDIR.TAG; done");
  await j.run("rm -r *");
  await j.undo.undo();
  expect(j.sh("cat */main.py")).toBe("1");
});

test("a file moved in from outside is not deleted, though a renamed or replaced one comes back", async () => {
  const j = await undoSpace({ "../only": "secret", "../other": "new", a: "a", c: "c" });
  await sleep(60);
  await j.run("mv ../only notes; mv a b; echo more >> b; mv ../other c");
  expect(await j.undo.undo()).toMatchObject({
    restored: ["a", "c"],
    removed: ["b"],
    notCovered: ["notes (moved here from a place that has no copy)"],
  });
  expect(j.sh("cat notes c")).toBe("secretc");
});

const SMALL_BUDGET = { treeBytes: 20, largeBytes: 10 };

test("a file that fits no budget is guarded, said once, and named by undo if it changes all the same", async () => {
  const j = await undoSpace({ big: "0".repeat(30), small: "0" }, SMALL_BUDGET);
  const turn = bareTurn();
  await j.run("true", turn);
  expect(guardedIn(j)).toEqual(["big"]);
  await j.run("echo x >> big; seq 99 | tee small new", turn);
  await j.run("true", turn);
  expect(guardedIn(j)).toEqual(["big", "small"]);
  expect(turn.events[0].text).toBe(
    "Undo has no copy of big (past [undo] max_copy_mb, among too many files, or not readable), so a change asks first.",
  );
  const notCovered = ["big (too large to copy)", "new, small (too large to copy, so it was kept)"];
  expect(await j.undo.undo()).toMatchObject({ restored: [], notCovered });
  expect(j.read("new")).toContain("99");
});

test("a file tool asks before it changes such a file", async () => {
  const j = await undoSpace({ big: "0".repeat(30) }, SMALL_BUDGET);
  const remove = (answer) =>
    j.undo.track(bareTurn(), [j.path("big")], async () => j.sh("rm big"), { consent: async () => answer });
  await expect(remove(false)).rejects.toThrow("big is too large to copy");
  await remove(true);
  expect((await j.undo.undo()).notCovered).toEqual(["big (too large to copy)"]);
});

test("past the bound on files, the deepest folders are guarded, and admitted if they go", async () => {
  const j = await undoSpace({ a: "", "d/b": "", "d/e/c": "old" }, { treeEntries: 5 });
  await j.run("rm -r a d");
  expect(guardedIn(j)).toEqual(["d/e"]);
  const notCovered = ["d/e (too many files to copy)"];
  expect(await j.undo.undo()).toMatchObject({ restored: ["a", "d", "d/b", "d/e"], notCovered });
});

test("a folder stands for more files than a sandbox can guard", async () => {
  const crowd = Array.from({ length: 300 }, (_, index) => [`data/${index}`, "0".repeat(30)]);
  const j = await undoSpace({ ...Object.fromEntries(crowd), "src/big": "0".repeat(30) }, SMALL_BUDGET);
  await j.run("true");
  expect(guardedIn(j)).toEqual(["data", "src/big"]);
});

test("a pipe does not hang a checkpoint", async () => {
  const j = await undoSpace();
  j.sh("mkfifo old .gitignore");
  await j.run("mkfifo new");
  expect(await j.undo.undo()).toMatchObject({ removed: ["new"], notCovered: [] });
});
