import { expect, test } from "vitest";
import { respond, workflowSpace } from "../../../test/support/workflows.js";

/** Runs the operations one after the other, in a repository with one commit, and gives their outputs. */
async function running(operations, setUp = "true") {
  const ids = operations.map((_, index) => `r${index}`);
  const steps = operations.map((git, index) => [ids[index], { git, requires: ids.slice(0, index) }]);
  const out = respond(
    ids.map((id) => `{{ ${id} }}`),
    ids,
  );
  return workflowSpace(
    { ...Object.fromEntries(steps), out },
    {
      files: { a: "1\n-- x\n", ".gitignore": "w\n" },
      before(box) {
        box.gitInit();
        box.sh(`git add . && git commit -qm first && ${setUp}`);
      },
    },
  );
}

test("reads the status and the difference", async () => {
  const space = await running([{ operation: "status" }, { operation: "diff" }], "echo 2 > a; touch 'é b' c; git add c");
  expect(await space.output()).toEqual([
    { success: true, branch: "main", staged: ["c"], unstaged: ["a"], untracked: ["é b"], conflicts: [] },
    { success: true, diff: expect.stringContaining("+2\n"), additions: 1, deletions: 2 },
  ]);
});

test("commits on a new branch and pushes it", async () => {
  const space = await running(
    [
      { operation: "checkout", args: ["-b"], branch: "topic" },
      { operation: "add", paths: ["a"] },
      { operation: "commit", message: "never", dryRun: true },
      { operation: "commit", message: "{{ q }}" },
      { operation: "log" },
      { operation: "push", branch: "topic" },
      { operation: "branch" },
      { operation: "remote" },
    ],
    "echo 2 > a; git init -q --bare $TMPDIR/r; git remote add origin $TMPDIR/r",
  );
  const q = "--amend $(touch hacked)";
  expect(await space.output({ q })).toMatchObject([
    { switched: true },
    { staged: true },
    { dryRun: true, committed: false },
    { committed: true },
    { commits: [{ author: "Dev", message: q }, { message: "first" }] },
    { pushed: true },
    { current: "topic", branches: [{ name: "main" }, { name: "topic" }, { name: "origin/topic", remote: true }] },
    { remotes: [{ name: "origin", type: "fetch" }, { type: "push" }] },
  ]);
});

test.each([
  [{ operation: "show", args: ["{{ q }}"] }, "--output=hacked"],
  [{ operation: "push", branch: "{{ q }}" }, ":main"],
  [{ operation: "pull", remote: "{{ q }}" }, "--upload-pack=touch hacked"],
])("a value gives no orders in %j", async (git, q) => {
  expect(await (await running([git])).text("w", { q })).toMatch(/would not read it as a name/);
});

test("makes, clones, pulls and shows a repository", async () => {
  const space = await running(
    [
      { operation: "init", workingDir: "fresh" },
      { operation: "clone", workingDir: "w", url: "../origin" },
      { operation: "commit", workingDir: "origin", message: "second" },
      { operation: "pull", workingDir: "w/origin", branch: "main" },
      { operation: "show", workingDir: "w/origin", format: "%s" },
    ],
    "mkdir fresh; git clone -q . origin; cd origin; git config user.name Dev; git config user.email dev@example.com; echo new > b; git add b",
  );
  expect(await space.output()).toMatchObject([
    { initialized: true },
    { cloned: true },
    { committed: true },
    { pulled: true },
    { output: expect.stringMatching(/^second\n.*\+new\n$/s) },
  ]);
  expect(space.read("fresh/.git/HEAD")).toMatch(/^ref: /);
});
