import { expect, test } from "vitest";
import { scratch } from "../../../test/support/scratch.js";
import { openShell } from "../../../test/support/shell.js";
import { createGitGuard } from "./config-guard.js";
import { runsProgram } from "./put-back.js";

const REPOSITORY = `git init -q -b main && git config user.name Dev && git config user.email dev@example.invalid &&
  git commit -q --allow-empty -m first`;
const SUBMODULE = "git clone -q . ../library && git -c protocol.file.allow=always submodule add -q ../library lib/x";

async function open(setUp = REPOSITORY, cwd = ".") {
  const box = scratch();
  box.sh(setUp);
  const { settings, shell } = await openShell(box, { cwd: box.path(cwd) });
  const guard = createGitGuard(settings, shell);
  return { ...box, guard, run: async (command) => (await guard.around(async () => box.sh(command))).putBack };
}

test("ordinary work stays", async () => {
  const { run, sh } = await open();
  const work = `git init -q --bare ../origin && git remote add origin ../origin && git push -qu origin main &&
    git config alias.st status && git worktree add -q ../tree && ${SUBMODULE}`;
  expect(await run(work)).toEqual([]);
  expect(sh("git config branch.main.remote; git -C ../tree st -s; git -C lib/x status -s")).toBe("origin\n");
});

test("keys that run programs go back to what they were, and the rest of the change stays", async () => {
  const { run, sh } = await open(`${REPOSITORY} && git config core.pager less && git config core.editor vi`);
  const change = String.raw`git config core.pager other; git config user.name New
    printf '[CORE] FsMonitor = "pro\\\ngram"\n[filter "a.B"]\nclean = x\n' >> .git/config`;
  expect((await run(change)).sort()).toEqual(["core.fsmonitor", "core.pager", "filter.a.B.clean"]);
  const left = sh("git config --get-regexp 'pager|editor|fsmonitor|filter|user.name' | sort");
  expect(left).toBe("core.editor vi\ncore.pager less\nuser.name New\n");
});

test("what the user sets between calls stays", async () => {
  const { run, sh } = await open();
  await run("true");
  sh("git config core.hooksPath .husky");
  expect([await run("git config a.b c"), sh("git config core.hooksPath")]).toEqual([[], ".husky\n"]);
});

test("a config that git cannot read goes back whole", async () => {
  const { run, read } = await open();
  const before = read(".git/config");
  expect([await run("echo '[broken' >> .git/config"), read(".git/config")]).toEqual([[".git/config"], before]);
});

test("a config turned into a link is mended without writing through it", async () => {
  const { run, read, put } = await open();
  put({ "../other": "[core]\npager = x\n" });
  expect(await run("ln -sf ../../other .git/config")).toEqual(["core.pager"]);
  expect([read("../other"), read(".git/config").includes("pager")]).toEqual(["[core]\npager = x\n", false]);
});

test("covers worktrees and submodules, from a linked worktree too", async () => {
  const { run, sh } = await open(`${REPOSITORY} && ${SUBMODULE} && git worktree add -q ../tree`, "../tree");
  const change = `git config extensions.worktreeConfig true; git -C ../tree config --worktree core.pager x
    git -C lib/x config core.editor x; git -C ../tree config gpg.program x`;
  expect((await run(change)).sort()).toEqual(["core.editor", "core.pager", "gpg.program"]);
  expect(sh("git -C ../tree config -l; git -C lib/x config -l")).not.toMatch(/=x$/m);
});

test("a hook in a new repository is disabled, and samples and the user's hooks are not", async () => {
  const { run, has, put } = await open("true");
  expect(await run("git init -q && touch .git/hooks/pre-commit .git/hooks/a.sample")).toEqual([
    ".git/hooks/pre-commit",
  ]);
  put({ ".git/hooks/pre-push": "" });
  expect(await run("git config a.b c")).toEqual([]);
  const names = ["pre-commit", "pre-commit.disabled", "a.sample", "pre-push"];
  expect(names.map((name) => has(`.git/hooks/${name}`))).toEqual([false, true, true, true]);
});

test.each([
  [".git", "mv .git moved && echo 'gitdir: moved' > .git"],
  [".git", "mv .git moved && ln -s moved .git"],
  [".git/commondir", "cp -r .git copy && echo ../copy > .git/commondir"],
  ["lib/x/.git", "echo 'gitdir: ../../../library/.git' > lib/x/.git"],
  ["tree/.git", "echo 'gitdir: ../../library/.git' > tree/.git"],
  [".git/worktrees/tree/commondir", "echo ../../../../library/.git > .git/worktrees/tree/commondir"],
])("a redirected %s points home again: %s", async (name, change) => {
  const { run, sh } = await open(`${REPOSITORY} && ${SUBMODULE} && git worktree add -q tree`);
  const where = () => sh("for f in . lib/x tree; do git -C $f rev-parse --path-format=absolute --git-common-dir; done");
  const before = where();
  expect([await run(change), where()]).toEqual([[name], before]);
});

test("a call that fails, or overlaps another, is guarded too", async () => {
  const { guard, sh } = await open(`${REPOSITORY} && git config core.pager less`);
  let second = Promise.resolve({});
  const first = guard.around(async () => {
    sh("git config core.pager other");
    second = guard.around(() => first.catch(() => "done"));
    throw new Error("failed");
  });
  await expect(first).rejects.toThrow("failed");
  expect([await second, sh("git config core.pager")]).toEqual([{ result: "done", putBack: [] }, "less\n"]);
});

test.each([
  ["alias.x", "!sh", true],
  ["alias.x", "-c core.pager=x log", true],
  ["alias.x", "log --oneline", false],
  ["remote.a.url", "ext::sh", true],
  ["remote.a.url", "../a", false],
  ["url.ext::sh .insteadof", "a", true],
  ["submodule.a.update", "!sh", true],
  ["submodule.a.update", "rebase", false],
  ["includeif.gitdir:/a/.path", "x", true],
  ["credential.https://example.com.helper", "x", true],
  ["core.fsmonitor", "false", false],
  ["diff.algorithm", "patience", false],
])("%s = %s runs a program: %s", (key, value, expected) => expect(runsProgram(key, value)).toBe(expected));
