import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { bareTurn } from "../../../test/support/call.js";
import { undoSpace } from "../../../test/support/undo.js";

const filesOf = async (undo) => (await undo.list())[0]?.files;
const warningsOf = (turn) => turn.events.map((event) => event.text);

test("follows ignore rules at every level, enters nested repositories and leaves git's data", async () => {
  const j = await undoSpace({
    ".gitignore": "\uFEFF*.log\r\nbuild/\r\n",
    "sub/.gitignore": "!keep.log",
    "inner/f": "",
  });
  j.gitInit();
  j.sh("git -C inner init -q; mkdir -p .git/info; echo local > .git/info/exclude");
  await j.run("mkdir build; touch a.log A.LOG2 local build/x sub/keep.log sub/b.log inner/c.log; git add .gitignore");
  expect(await filesOf(j.undo)).toEqual(["A.LOG2", "inner/c.log", "sub/keep.log"]);
  const gitData = () => j.sh("find .git -type f -exec cksum {} +");
  const before = gitData();
  await j.undo.undo();
  expect(gitData()).toBe(before);
});

test("a subfolder inherits the repository's rules, unless they ignore it whole", async () => {
  const j = await undoSpace({ ".gitignore": "*.log\nscratch", "sub/f": "", "scratch/f": "" });
  j.gitInit();
  for (const name of ["sub", "scratch"]) {
    const undo = j.open({ cwd: j.path(name), workspace: [j.path(name)] });
    await undo.watch(bareTurn(), async () => j.sh(`touch ${name}/a ${name}/a.log`));
    expect(await filesOf(undo)).toEqual(name === "sub" ? ["a"] : ["a", "a.log"]);
  }
});

test("covers added folders, but neither Handloom's state nor private keys", async () => {
  const j = await undoSpace({ "../home/.ssh/id": "key" });
  const undo = j.open({ workspace: [j.cwd, j.home] });
  await undo.watch(bareTurn(), async () => j.sh("cd; touch note .handloom/x; echo new > .ssh/id"));
  expect(await filesOf(undo)).toEqual([`${j.home}/note`]);
});

test("files that stop being ignored are not deleted, and newly ignored ones are still restored", async () => {
  const j = await undoSpace({ ".gitignore": ".env\ndata/", ".env": "secret", "data/x": "x", "src/a": "a", b: "b" });
  await j.run("printf 'src\\nb\\n' > .gitignore; echo 2 > src/a; rm b");
  expect(await j.undo.undo()).toMatchObject({ restored: [".gitignore", "b", "src/a"], removed: [] });
  expect([j.read(".env"), j.read("data/x"), j.read("src/a")]).toEqual(["secret", "x", "a"]);
});

test("new ignore rules count from the next call", async () => {
  const j = await undoSpace({ "out/a": "a" });
  await j.run("echo out > .gitignore");
  await j.run("touch b; echo 2 > out/a");
  expect(await filesOf(j.undo)).toEqual(["b"]);
});

test("a file moved in from an ignored place is not deleted, though a renamed one is moved back", async () => {
  const j = await undoSpace({ ".gitignore": ".env", ".env": "secret", a: "a" });
  await sleep(60);
  await j.run("mv .env notes; mv a b; echo more >> b");
  expect(await j.undo.undo()).toMatchObject({
    restored: ["a"],
    removed: ["b"],
    notCovered: ["notes (moved here from a place that has no copy)"],
  });
  expect(j.read("notes")).toBe("secret");
});

test("a file that is too large is named once as it changes, and again by undo", async () => {
  const j = await undoSpace({ big: "0123456789", idle: "0123456789", grows: "0" }, { fileBytes: 5 });
  const turn = bareTurn();
  await j.run("echo x >> big; echo 0123456789 | tee grows new", turn);
  await j.run("echo x >> big", turn);
  expect(warningsOf(turn)).toEqual(["Undo does not cover big (larger than 5 bytes)."]);
  const expected = { restored: ["grows"], removed: ["new"], notCovered: ["big (larger than 5 bytes)"] };
  expect(await j.undo.undo()).toMatchObject(expected);
  expect(j.read("big")).toBe("0123456789x\nx\n");
});

test("past the size bound, files are named rather than copied", async () => {
  const j = await undoSpace({ a: "12345", "d/b": "12345" }, { treeBytes: 8 });
  await j.run("rm a d/b");
  const notCovered = ["d/b (the workspace is too large to copy whole)"];
  expect(await j.undo.undo()).toMatchObject({ restored: ["a"], notCovered });
});

test("past the bound on files, the deepest folders are left out and said to be", async () => {
  const j = await undoSpace({ a: "", "d/b": "", "d/e/c": "old" }, { treeEntries: 4 });
  const turn = bareTurn();
  await j.run("rm a d/b", turn);
  const gap = "what is in d/e (too many files, or not readable)";
  expect(warningsOf(turn)).toEqual([`Undo does not cover ${gap}.`]);
  expect(await j.undo.undo()).toMatchObject({ restored: ["a", "d/b"], removed: [], notCovered: [gap] });
});

test("a folder that was left out and then deleted is admitted", async () => {
  const j = await undoSpace({ a: "", "d/b": "", "d/e/c": "old" }, { treeEntries: 4 });
  await j.run("rm -r d");
  expect((await j.undo.undo()).notCovered).toEqual(["what is in d/e (too many files, or not readable)"]);
});

test("a pipe does not hang a checkpoint", async () => {
  const j = await undoSpace();
  j.sh("mkfifo old .gitignore");
  await j.run("mkfifo new");
  expect(await j.undo.undo()).toMatchObject({ removed: ["new"], notCovered: [] });
});
