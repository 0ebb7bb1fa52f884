import { chmodSync } from "node:fs";
import { expect, test } from "vitest";
import { bareCall, bareTurn } from "../../../test/support/call.js";
import { scratch } from "../../../test/support/scratch.js";
import { openShell } from "../../../test/support/shell.js";
import { trailerFor } from "./trailer.js";

const signed = (model) => `Co-Authored-By: handloom (ollama/${model}) <noreply@handloom.invalid>`;

test.each([
  ["", "deepseek", "deepseek-reasoner", "handloom (deepseek/deepseek-reasoner) <noreply@handloom.invalid>"],
  ["", "ollama", "llama3.2", "handloom (ollama/llama3.2) <noreply@handloom.invalid>"],
  ["", "llamafile", "hfuser/gemma", "handloom (hfuser/gemma llamafile) <noreply@handloom.invalid>"],
  ["", "gguf", "hfuser/gemma", "handloom (hfuser/gemma gguf) <noreply@handloom.invalid>"],
  ["", "gguf", "/home/me/a.gguf", "handloom (a.gguf gguf) <noreply@handloom.invalid>"],
  ["", undefined, undefined, "handloom <noreply@handloom.invalid>"],
  ['name = "Sales Bot"\nemail = "bot@example.com"', "ollama", "a", "Sales Bot <bot@example.com>"],
  ['name = "Two\\nLines"', "ollama", "a", "Two Lines <noreply@handloom.invalid>"],
])("identity %j with %s/%s", async (identity, backend, name, author) => {
  const box = scratch();
  box.configure(`[identity]\n${identity}\n`);
  expect(trailerFor(await box.settings(), backend && { backend, name })).toBe(`Co-Authored-By: ${author}`);
});

async function repository(files = {}, toml = "") {
  const box = scratch({ f: "", ...files });
  box.configure(toml);
  box.gitInit();
  for (const name of Object.keys(files)) chmodSync(box.path(name), 0o755);
  box.sh("git add . && git commit -qnm base");
  const { run } = await openShell(box);
  return {
    box,
    as: (name, command) => run(command, {}, bareCall({ turn: bareTurn({ model: { backend: "ollama", name } }) })),
    message: () => box.sh("git log -1 --format=%B").trim(),
  };
}

test.each([
  ["git commit -a -m 'fix: one' -m body", "fix: one\n\nbody"],
  ["printf 'piped\\n\\n---\\nrest' | git commit -aF -", "piped\n\n---\nrest"],
  ["git commit -am '#12 by number'", "#12 by number"],
  ["git commit -am one && git commit --amend --no-edit && git commit --amend", "one"],
  ["cd / && git -C $OLDPWD -c user.name=A commit --no-verify -am moved", "moved"],
  ['node -e \'child_process.execFileSync("git", ["commit", "-am", "script"])\'', "script"],
  ["git config alias.ci 'commit -a' && git ci -m alias", "alias"],
  ["git checkout -b side && git commit -am s && git checkout main && git merge --no-ff side", "Merge branch 'side'"],
])("%s", async (command, text) => {
  const { as, message } = await repository();
  expect(await as("a", `echo x > f; ${command}`)).toMatchObject({ code: 0 });
  expect(message()).toBe(`${text}\n\n${signed("a")}`);
});

test("an amend names the new model instead, and keeps other co-authors", async () => {
  const { as, message } = await repository();
  await as("a", "git commit --allow-empty -m one -m 'Co-Authored-By: Dev <dev@example.invalid>'");
  await as("b", "git commit --allow-empty --amend --no-edit");
  expect(message()).toBe(`one\n\nCo-Authored-By: Dev <dev@example.invalid>\n${signed("b")}`);
});

test("an empty message is still refused, and a replayed commit is not claimed", async () => {
  const { box, as, message } = await repository();
  expect((await as("a", "git commit --allow-empty")).code).toBe(1);
  expect((await as("a", "git commit --allow-empty -m ''")).code).toBe(1);
  box.sh("git checkout -qb side && echo x > f && git commit -qam theirs && git checkout -q main");
  await as("a", "git cherry-pick side");
  expect(message()).toBe("theirs");
});

test.each([".git/hooks", "my hooks"])("the project's hooks in %s still run, and see their own path", async (folder) => {
  const { box, as, message } = await repository({
    [`${folder}/pre-commit`]: "#!/bin/sh\ngit rev-parse --git-path hooks > seen; git config a.b >> seen; [ ! -e veto ]",
    [`${folder}/commit-msg`]: '#!/bin/sh\necho "Checked: yes" >> "$1"',
  });
  if (folder !== ".git/hooks") box.sh(`git config core.hooksPath '${folder}'`);
  await as("a", "git -c a.b=kept commit --allow-empty -m one");
  expect([message(), box.read("seen")]).toEqual([`one\n\n${signed("a")}\nChecked: yes`, `${folder}\nkept\n`]);
  expect((await as("a", "git rev-parse --git-path hooks")).stdout).toBe(`${folder}\n`);
  expect((await as("a", "touch veto; git commit --allow-empty -m two")).code).toBe(1);
});

test("trailer = false adds nothing", async () => {
  const { as, message } = await repository({}, "[git]\ntrailer = false\n");
  await as("a", "git commit --allow-empty -m one");
  expect(message()).toBe("one");
});
