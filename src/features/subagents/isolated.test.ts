import { statSync } from "node:fs";
import { expect, test } from "vitest";
import { cli } from "../../../test/support/cli.js";
import { missing } from "../../../test/support/programs.js";
import { calling } from "../../../test/support/scripted-model.js";
import { team } from "../../../test/support/team.js";

const LINES = "1\n2\n3\n4\n5\n6\n7\n8\n9\n";
const bash = (command) => calling("bash_exec", { command });
const MERGE = { action: "merge", id: 1 };

/** A repository with one commit, and a script for the agent that `work` isolates. */
async function repository(script, { files = { a: LINES }, setUp = "true", ...options } = {}) {
  const before = (space) => space.gitInit() + space.sh(`git add . && git commit -qm first && ${setUp}`);
  const t = await team({ Work: script }, { files, before, ...options });
  const worktrees = () => t.sh("git worktree list").trim().split("\n").length - 1;
  return { ...t, worktrees, work: () => t.text("delegate", { task: "Work", isolate: true }) };
}

test("starts from the present files, and leaves the checkout, its index and its hooks alone", async () => {
  const hook = "printf '#!/bin/sh\\ntouch \"$TMPDIR/ran\"' > .git/hooks/post-checkout";
  const t = await repository([bash("cat a new; git status --short; echo b > b")], {
    setUp: `echo edited > a && echo untracked > new && ${hook} && chmod +x .git/hooks/post-checkout`,
  });
  const state = () => t.sh("git status --short; git for-each-ref");
  const before = state();
  expect(await t.work()).toMatch(/^Task 1 \(general\): done.*\ndone\nIts changes to b are in .*"merge", "id": 1}\.$/);
  expect(t.resultsOf("Work")).toEqual([expect.stringMatching(/^edited\nuntracked\s*\[Changed: b \(added\)\]$/)]);
  expect([state(), t.has(`${t.tmp}/ran`)]).toEqual([before, false]);
});

test("merges edits, commits, deletions, bytes and modes beside later changes, and undo takes that back", async () => {
  const script = "sed -i.bak s/1/one/ a; rm gone a.bak; git commit -qam x; printf '\\0\\377' > 'é b'; chmod +x run";
  const t = await repository([bash(script)], { files: { a: LINES.replaceAll("\n", "\r\n"), gone: "g", run: "r" } });
  await t.work();
  t.put({ a: t.read("a").replace("9", "nine") });

  expect(await t.call("tasks", MERGE)).toMatchObject({
    ok: true,
    text: expect.stringMatching(/^Merged task 1: a .*\)\.$/),
  });
  expect(t.read("a")).toBe("one\r\n2\r\n3\r\n4\r\n5\r\n6\r\n7\r\n8\r\nnine\r\n");
  const state = () => [t.has("gone"), t.has("é b") && t.read("é b", "hex"), statSync(t.path("run")).mode & 0o100];
  expect([...state(), t.worktrees()]).toEqual([false, "00ff", 0o100, 0]);
  expect(await t.text("tasks", MERGE)).toBe("Task 1 is merged already.");

  await t.call("snapshots", { action: "undo" });
  expect([t.read("a").slice(0, 1), ...state()]).toEqual(["1", true, false, 0]);
});

test.each(["--skip-worktree", "--assume-unchanged"])("a merge keeps edits to a file marked %s", async (mark) => {
  const t = await repository([bash("sed -i.bak s/1/one/ a; rm a.bak")], { setUp: `git update-index ${mark} a` });
  t.put({ a: LINES.replace("5", "five") });
  await t.work();
  t.put({ a: t.read("a").replace("9", "nine") });
  const marks = t.sh("git ls-files -v");
  await t.call("tasks", MERGE);
  expect([t.read("a"), t.sh("git ls-files -v")]).toEqual(["one\n2\n3\n4\nfive\n6\n7\n8\nnine\n", marks]);
});

test("a merge keeps the line endings of a file that git normalises", async () => {
  const setUp = "git config core.autocrlf input";
  const t = await repository([bash("sed -i.bak s/1/one/ a; rm a.bak")], { setUp });
  const crlf = LINES.replaceAll("\n", "\r\n");
  t.put({ a: crlf });
  await t.work();
  await t.call("tasks", MERGE);
  expect(t.read("a")).toBe(crlf.replace("1", "one"));
});

test.each([
  ["the same line", "echo its > a", "echo mine > a", "conflict with later changes to a"],
  ["the same new file", "echo its > n", "echo mine > n", "conflict with later changes to n"],
  ["a deleted file", "echo its >> a", "rm a", "conflict"],
  ["an ignored file", "echo its > n", "echo mine > n; echo n > .gitignore", "conflict"],
  ["a link", "ln -s a n", "true", "n is a link"],
])("%s stops the merge, changes nothing and keeps the work", async (_, its, mine, why) => {
  const t = await repository([bash(`echo fine > other; ${its}`)]);
  await t.work();
  t.sh(mine);
  const state = () => t.sh("git status --short; cat a n 2>&1 || true");
  const before = state();
  expect(await t.call("tasks", MERGE)).toEqual({ ok: false, text: expect.stringContaining(why) });
  expect([state(), t.worktrees()]).toEqual([before, 1]);
});

test("a later process finds unmerged work, however many tasks and prunings came since", async () => {
  const t = await repository([calling("write_file", { file_path: "b", content: "kept" })]);
  await t.work();
  for (let count = 0; count < 22; count++) await t.call("pathfinder", { query: "Look" });
  await t.call("bash_exec", { command: "git worktree prune; git gc -q --prune=now" });
  await t.runtime.close();

  const { stdout } = await cli(t, ["call", "tasks"]);
  expect(stdout).toMatch(/^Task 1 \(general\): done, 22 tokens, not merged\. Work\nTask 3 /);
  expect((await cli(t, ["call", "tasks", JSON.stringify(MERGE)])).code).toBe(0);
  expect(t.read("b")).toBe("kept");
});

test("a worktree goes when nothing changed, and stays when it holds ignored files", async () => {
  const t = await repository(["Nothing to do.", bash("echo b > b; echo n > notes.log")], {
    files: { ".gitignore": "*.log" },
  });
  await t.work();
  expect(t.worktrees()).toBe(0);
  await t.work();
  expect(await t.text("tasks", { action: "merge", id: 2 })).toContain("are never merged, and remain in");
  expect([t.has("b"), t.worktrees()]).toEqual([true, 1]);
});

test("the parent's rules, secrets and present mode bind in the worktree, on both copies of a file", async () => {
  const read = (file_path) => () => calling("read_file", { file_path: file_path() });
  const tighten = () => {
    t.runtime.setMode("read-only");
    return calling("write_file", { file_path: "b", content: "" });
  };
  const t = await repository(
    [
      ...["near/key", "far/key"].flatMap((name) => [read(() => name), read(() => t.path(name))]),
      read(() => t.path(".env")),
      () => calling("write_file", { file_path: t.path("b"), content: "" }),
      tighten,
    ],
    {
      files: { "near/key": "k", "far/key": "k", ".gitignore": ".env", ".env": "DB_PASSWORD=correct-horse-9\n" },
      deny: ["read_file:near/*", "read_file:~/../work/far"],
    },
  );
  await t.work();
  expect(t.resultsOf("Work")).toEqual([
    ...Array(4).fill(expect.stringContaining("a rule denies")),
    expect.stringContaining("[redacted:DB_PASSWORD]"),
    expect.stringContaining("outside the workspace"),
    expect.stringContaining("read-only"),
  ]);
});

test("its commands write in the worktree, and not in the parent's checkout", async (context) => {
  const t = await repository([() => bash(`echo in > b; echo out > ${t.path("b")}`)]);
  if ((await t.runtime.host.shell.sandbox()).kind === "none") missing(context, "a working sandbox");
  expect([await t.work(), t.has("b")]).toEqual([expect.stringContaining("Its changes to b"), false]);
});

test("works from a subfolder of a repository that has no commit yet", async () => {
  const script = [calling("read_file", { file_path: "../top" }), bash("git status --short && echo b > b")];
  const before = (space) => space.sh("cd .. && git init -q && echo above > top && printf 'home\\ntmp' > .gitignore");
  const t = await team({ Work: script }, { before });
  await t.call("delegate", { task: "Work", isolate: true });
  await t.call("tasks", MERGE);
  expect([t.resultsOf("Work")[0], t.read("b")]).toEqual([expect.stringContaining("above"), "b\n"]);
});

test("a worktree stays when it holds files in a submodule's folder, which git does not see", async () => {
  const setUp = "git update-index --add --cacheinfo 160000,$(git rev-parse HEAD),lib && mkdir lib";
  const t = await repository([bash("echo work > lib/new")], { setUp });
  expect([await t.work(), t.worktrees()]).toEqual([expect.stringContaining("remain in"), 1]);
});

test("outside a repository nothing runs", async () => {
  const t = await team({});
  expect(await t.text("delegate", { task: "Work", isolate: true })).toContain("needs a git repository");
  expect(t.model.requests).toEqual([]);
});
