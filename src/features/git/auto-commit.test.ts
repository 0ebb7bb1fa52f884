import { expect, test } from "vitest";
import { bareTurn } from "../../../test/support/call.js";
import { workspace } from "../../../test/support/toolbox.js";
import { undoSpace } from "../../../test/support/undo.js";
import { createPaths } from "../../host/files/paths.js";
import { createShell } from "../../host/shell/shell.js";
import { git as gitFeature } from "./feature.js";

const TRAILER = "Co-Authored-By: handloom (openai/scripted) <noreply@handloom.invalid>";

async function project(files = { a: "a\n", b: "b\n", c: "c\n", ".gitignore": "*.log\n" }) {
  const space = await undoSpace(files);
  space.gitInit();
  if (Object.keys(files).length > 0) space.sh("git add -A && git commit -qm first");
  async function commit(overrides = {}) {
    const settings = { ...space.settings, git: { auto_commit: true, trailer: true }, ...overrides };
    const shell = createShell({
      settings,
      paths: createPaths(settings),
      mode: () => "danger-full-access",
      withheld: [],
    });
    const undo = async () => ({ changes: () => space.undo.changes(), watch: (_turn, run) => run() });
    const turn = bareTurn({ title: "Fix it\n\nand be quick", model: { backend: "openai", name: "scripted" } });
    await gitFeature({ host: { settings, shell, undo } }).afterTurn(turn, { stop_reason: "done" });
    await shell.close();
    return turn.events[0]?.text.replace(/ as \w+\./, " as HASH.");
  }
  const committed = () => space.sh("git show --name-status --no-renames --format=");
  return { ...space, commit, committed, status: () => space.sh("git status --porcelain") };
}

test("commits the agent's changes, and leaves the user's staged, unstaged and ignored files", async () => {
  const p = await project({ a: "a\n", b: "b\n", c: "c\n", gone: "x\n", ".gitignore": "*.log\n" });
  p.sh("echo staged > b; git add b; echo unstaged > c; echo mine > new-mine");
  const turn = bareTurn();
  await p.run("echo new > a; rm gone; mkdir d; echo x > 'd/e f'; echo x > 'new*'", turn);
  await p.write("x.log", "ignored", turn);
  await p.write("../outside", "x", turn);
  expect(await p.commit()).toBe("Committed 4 files as HASH.");
  expect(p.committed()).toBe("M\ta\nA\td/e f\nD\tgone\nA\tnew*\n");
  expect(p.sh("git log -1 --format=%B").trim()).toBe(`Fix it\n\n${TRAILER}`);
  expect(p.status()).toBe("M  b\n M c\n?? new-mine\n");
});

test.each([
  ["an unstaged edit", "echo mine >> b"],
  ["a staged edit", "echo mine >> b; git add b"],
  ["an edit that is only in the index", "echo mine >> b; git add b; echo b > b"],
  ["a deletion", "rm b"],
  ["a new mode", "chmod +x b"],
  ["an untracked file", "git rm -q --cached b; git commit -qm drop"],
  ["a staged removal", "git rm -q --cached b"],
])("names a file that had %s of the user's", async (_, mine) => {
  const p = await project();
  p.sh(mine);
  const staged = p.sh("git ls-files -s b");
  await p.run("echo agent >> a; echo agent >> b");
  expect(await p.commit()).toBe("Committed 1 file as HASH. Not committed, to keep your changes out: b.");
  expect([p.committed(), p.sh("git ls-files -s b")]).toEqual(["M\ta\n", staged]);
});

test("leaves files that the user changed during or after the turn", async () => {
  const p = await project();
  const turn = bareTurn();
  await p.run("echo agent >> a; echo agent >> b", turn);
  p.sh("echo mine >> a");
  await p.run("echo agent >> a", turn);
  p.sh("echo mine >> b");
  expect(await p.commit()).toBe("Not committed, to keep your changes out: a, b.");
});

test("a refusing hook stops the commit and leaves the index as it was", async () => {
  const p = await project();
  p.sh("printf '#!/bin/sh\\necho lint failed >&2; exit 1' > .git/hooks/pre-commit; chmod +x .git/hooks/pre-commit");
  await p.run("echo agent >> a; echo x > new");
  expect(await p.commit()).toBe("Nothing was committed: git commit failed: lint failed");
  expect(p.status()).toBe(" M a\n?? new\n");
});

test("converted line endings are not taken for the user's changes", async () => {
  const p = await project({ ".gitattributes": "* text eol=crlf\n", a: "a\r\n" });
  await p.write("a", "b\r\n");
  expect(await p.commit()).toBe("Committed 1 file as HASH.");
});

test("takes what the agent staged, from a subfolder, and makes a first commit", async () => {
  const p = await project({});
  await p.run("mkdir sub; echo x > sub/x; echo y > y; git add y");
  expect(await p.commit({ cwd: p.path("sub") })).toBe("Committed 2 files as HASH.");
  await p.run("git mv y z");
  expect(await p.commit()).toBe("Committed 2 files as HASH.");
  expect([p.committed(), p.status()]).toEqual(["D\ty\nA\tz\n", ""]);
});

test("says nothing when it is off, or when the agent has committed already", async () => {
  const p = await project();
  await p.run("echo agent >> a");
  expect(await p.commit({ git: { auto_commit: false } })).toBeUndefined();
  await p.run("echo agent >> a; git commit -qam own");
  expect(await p.commit()).toBeUndefined();
  expect(p.sh("git log --format=%s")).toBe("own\nfirst\n");
});

test("undo takes back the turn with its commit", async () => {
  const ws = await workspace({ files: { a: "a\n" }, config: "[git]\nauto_commit = true" });
  ws.gitInit();
  ws.sh("git add a; git commit -qm first");
  await ws.call("bash_exec", { command: "echo agent > a" });
  expect(ws.sh("git rev-list --count HEAD")).toBe("2\n");
  await ws.call("undo");
  expect(ws.sh("git log --format=%s; git status --porcelain; cat a")).toBe("first\na\n");
});

test("says why not during a merge, or with no repository", async () => {
  const p = await project();
  await p.run("echo agent >> a");
  p.sh("git rev-parse HEAD > .git/MERGE_HEAD");
  expect(await p.commit()).toBe("Nothing was committed: a merge, rebase or the like is in progress.");
  p.sh("rm -rf .git");
  expect(await p.commit()).toBe("Nothing was committed: this folder is not in a git repository.");
});
