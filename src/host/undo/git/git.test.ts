import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test, vi } from "vitest";
import { bareTurn } from "../../../../test/support/call.js";
import { GIT_STATE, report, undoSpace } from "../../../../test/support/undo.js";

/** Two commits, a branch, a tag, two stashes, staged work and unstaged work. */
async function project({ init = "", prepare = "true" } = {}) {
  const j = await undoSpace({ a: "1\n", "d/b": "1\n" });
  j.sh(`git config --global user.name Dev; git config --global user.email dev@example.invalid
    git init -q -b main ${init}; git add .; git commit -qm one
    git checkout -qb wip; echo wip > w; git add w; git commit -qm wip; git checkout -q main; git tag -am v1 v1
    echo 2 > a; git commit -qam two; for n in 3 4; do echo $n > a; git stash -q; done
    echo staged > s; git add s; echo unstaged >> s; ${prepare}`);
  const state = () => j.sh(`${GIT_STATE}; git status --porcelain; git diff`);
  return { ...j, state, before: state() };
}

const GC = "git reflog expire --expire-unreachable=now HEAD main; git gc -q --prune=now";

test.each([
  ["a commit", "echo 9 > a; git commit -qam mine", ["branch main", "index"]],
  ["a deleted branch and tag", "git branch -D wip; git tag -d v1", ["branch wip", "tag v1"]],
  ["a dropped stash", "git stash drop", ["stash"]],
  ["an older stash that was dropped", "git stash drop 'stash@{1}'", ["stash"]],
  ["a reset", "git reset --hard HEAD~1", ["branch main", "index"]],
  ["a checkout", "git checkout -q wip; git checkout -qb more/new", ["HEAD", "branch more/new (removed)", "index"]],
  ["a branch that became a folder", "git branch -m wip wip/x", ["branch wip", "branch wip/x (removed)"]],
  ["flags in the index", "touch n; git add -N n; git update-index --skip-worktree a", ["index"]],
  ["a conflict", "git stash -q; echo 5 > a; git commit -qam five; git merge 'stash@{1}' || true", expect.any(Array)],
  ["a gc", `git branch -D wip; git stash clear; git rm -qf s; ${GC}`, ["branch wip", "stash", "index", "objects"]],
  ["the loss of the objects", "rm -rf .git/objects/*", ["objects"]],
  ["the loss of .git", "rm -rf .git", []],
  ["the loss of everything", "rm -rf .git *", []],
  ["another repository in its place", "rm -rf .git; git init -qb x; git add a; git commit -qm x", expect.any(Array)],
])("%s is undone and redone", async (_, command, git) => {
  const j = await project();
  await j.run(command);
  const after = j.sh(`(${GIT_STATE}) 2>&1`);
  const outcome = await j.open().undo();
  expect(outcome).toMatchObject({ git, gitLeftAlone: [], leftAlone: [], notCovered: [] });
  expect(j.state()).toBe(j.before);
  await j.undo.redo();
  if (!command.includes("objects")) expect(j.sh(`(${GIT_STATE}) 2>&1`)).toBe(after);
});

test.each([
  ["packed refs", { prepare: "git gc -q" }],
  ["SHA-256", { init: "--object-format=sha256" }],
  ["an index of version 4", { prepare: "git update-index --index-version 4" }],
  ["a split index", { prepare: "git update-index --split-index" }],
])("a repository with %s comes back", async (_, options) => {
  const j = await project(options);
  await j.run("git branch -D wip; git add -A; git commit -qm mine; git tag new");
  await j.run("rm -rf .git d");
  await j.undo.undo();
  await j.undo.undo();
  expect(j.state()).toBe(j.before);
});

test("what a later gc has pruned or packed comes back, and so does the turn's commit", async () => {
  const j = await project();
  await j.run("git branch -D wip; git rm -qf s; git tag new; echo 9 > a; git commit -qam mine");
  const after = j.state();
  j.sh(GC);
  await j.undo.undo();
  expect(j.state()).toBe(j.before);
  j.sh(GC);
  await j.undo.redo();
  expect(j.state()).toBe(after);
});

test("git's upkeep of its own files is no change", async () => {
  const j = await project();
  await j.run("sleep 0.02; touch a; git status; git pack-refs --all");
  expect(await j.undo.list()).toEqual([]);
});

test("what the user has staged since stays staged", async () => {
  const j = await project();
  await j.run("echo 9 | tee a d/b; git add a d/b");
  j.sh("echo mine | tee m d/b; git add m d/b");
  expect(await j.undo.undo()).toMatchObject({ gitLeftAlone: ["index (in part, where it was changed since)"] });
  expect(j.sh("git status --porcelain")).toBe("M  d/b\nA  m\nAM s\n");
});

test("a branch that has moved since is left and named, with its index", async () => {
  const j = await project();
  const old = j.sh("git rev-parse --short=12 HEAD").trim();
  await j.run("echo 9 > a; git commit -qam mine; git tag new");
  j.sh("git commit -q --allow-empty -m yours");
  expect(await j.undo.undo()).toMatchObject(
    report({ restored: ["a"], git: ["tag new (removed)"], gitLeftAlone: [`branch main (moved since; it was ${old})`] }),
  );
  expect(j.sh("git log -1 --format=%s; git status --porcelain")).toBe("yours\n M a\n");
});

const REMOTE = "git init -q --bare ../remote; git remote add origin ../remote; git push -q origin main";

test.each([
  ["by the turn", "git push -q origin main", "true"],
  ["under another name", "git push -q origin HEAD:other", "true"],
  ["by the user, later", "true", "git push -q origin main"],
  ["before a further commit", "git push -q origin main; git commit -q --allow-empty -m more", "true"],
])("a commit that was pushed %s is left and named", async (_, inTurn, later) => {
  const j = await project({ prepare: REMOTE });
  await j.run(`echo 9 > a; git commit -qam mine; ${inTurn}`);
  j.sh(later);
  const refs = j.sh("git for-each-ref");
  expect((await j.undo.undo()).gitLeftAlone).toEqual([expect.stringMatching(/^branch main \(pushed; it was/)]);
  expect(j.sh("git for-each-ref")).toBe(refs);
});

test("a pull is taken back, and what it fetched stays", async () => {
  const theirs =
    "git clone -qb main ../remote ../theirs; (cd ../theirs; touch t; git add t; git commit -qm t; git push -q)";
  const j = await project({ prepare: `${REMOTE}; ${theirs}` });
  await j.run("git pull -q --ff-only origin main");
  expect(await j.undo.undo()).toMatchObject(report({ removed: ["t"], git: ["branch main", "index"] }));
  expect(j.sh("git log -1 --format=%s main; git log -1 --format=%s origin/main")).toBe("two\nt\n");
});

test("a repository that the turn made goes, unless it has been used since", async () => {
  const j = await project();
  await j.run("git clone -q . one; git clone -q . two");
  j.sh("git -C two branch mine");
  expect((await j.undo.undo()).gitLeftAlone).toEqual(["the new repository (used since) in two/.git"]);
  expect([j.has("one"), j.sh("git -C two log -1 --format=%s mine")]).toEqual([false, "two\n"]);
  await j.undo.redo();
  expect(j.sh("git -C one status --porcelain; git -C one fsck --no-dangling; git -C one log -1 --format=%s")).toBe(
    "two\n",
  );
});

test("from a subfolder or a linked tree, git's state is covered and other trees' work is not taken", async () => {
  const j = await project({ prepare: "git worktree add -q ../linked wip" });
  const commitIn = (folder) => `(cd ${folder}; echo $RANDOM > b; git add b; git commit -qm more)`;
  const count = () => j.sh("git rev-list --count main; git rev-list --count wip").trim().split("\n").map(Number);
  const counts = [];
  for (const folder of ["d", "../linked"].map(j.path)) {
    const undo = j.open({ cwd: folder, workspace: [folder] });
    await undo.watch(bareTurn(), async () => j.sh(`${commitIn("d")}; ${commitIn("../linked")}`));
    expect((await undo.undo()).gitLeftAlone).toEqual([]);
    counts.push(count());
  }
  expect(counts).toEqual([
    [2, 3],
    [3, 3],
  ]);
});

test("a clean file is not copied, and keeps its mode", async () => {
  const j = await project({ prepare: "chmod 600 d/b; git rm -q --cached d/b; sleep 0.02; git add d/b" });
  await j.run("true");
  expect(await j.sql("SELECT hash FROM contents WHERE hash = ?", j.sh("git hash-object d/b").trim())).toEqual([]);
  await j.run("rm -r d");
  j.sh("mv .git ../elsewhere");
  await j.undo.undo();
  expect(j.sh("cat d/b; stat -c %a d/b")).toBe("1\n600\n");
});

test.each([
  ["mixed line endings", "echo '* text=auto' > .gitattributes", "true"],
  ["a setting of line endings", "git config --global core.autocrlf input", "true"],
  ["a filter", "echo 'c filter=up' > d/.gitattributes; git config filter.up.clean 'tr a-z A-Z'", "true"],
  ["a setting that has gone", "git config core.autocrlf input", "git config --unset core.autocrlf"],
])("a file that git has converted comes back as it was: %s", async (name, convert, then) => {
  const j = await project({ prepare: convert });
  const text = name.includes("gone") ? "one\r\ntwo\r\n" : "one\r\ntwo\n";
  j.put({ "d/c": text });
  await sleep(20);
  j.sh(`git add -A; git commit -qm c; ${then}`);
  await j.run("rm d/c");
  await j.undo.undo();
  expect(j.read("d/c")).toBe(text);
});

test("a lock that a killed git left goes, and one that was only passing does not come back", async () => {
  const j = await project({ prepare: "touch .git/HEAD.lock" });
  await j.run("rm .git/HEAD.lock; touch n .git/index.lock");
  await j.undo.undo();
  expect(j.sh("find .git -name '*.lock'")).toBe("");
});

test.runIf(process.getuid() === 0)("objects that root wrote into come back, also in the next process", async () => {
  const j = await project();
  for (const command of ["find . -type f -exec truncate -s 0 {} +", "find . -type f -exec shred -xn 1 {} +"]) {
    const undo = j.open();
    await undo.watch(bareTurn(), async () => j.sh(command));
    await undo.undo();
    await undo.close();
    expect(j.state()).toBe(j.before);
  }
});

test("objects are linked for other users, and copied once they can be written", async () => {
  onTestFinished(vi.spyOn(process, "getuid").mockReturnValue(1000).mockRestore);
  const j = await project();
  const linked = () => j.sh("find .git/objects -type f -links +1");
  await j.run("true");
  expect(linked()).not.toBe("");
  await j.run("chmod -R u+w .");
  expect(linked()).toBe("");
  await j.run("find . -type f -exec truncate -s 0 {} +");
  await j.undo.undo();
  expect(j.state()).toBe(j.before);
});

test.each([
  ["line endings in the packed refs", "sed -i 's/$/\\r/' .git/packed-refs"],
  ["a stray line there", "echo stray >> .git/packed-refs"],
  ["an empty file over a packed ref", ": > .git/refs/heads/wip"],
  ["a remote's ref", "echo stray > .git/refs/remotes/origin/main"],
  ["the commit graph", "chmod u+w .git/objects/info/commit-graph; echo stray > .git/objects/info/commit-graph"],
])("damage to git's own files is taken back: %s", async (_, command) => {
  const j = await project({ prepare: "git gc -q; git update-ref refs/remotes/origin/main HEAD" });
  await j.run(command);
  expect(await j.undo.undo()).toMatchObject({ gitLeftAlone: [] });
  expect(j.state()).toBe(j.before);
});
