import { statSync } from "node:fs";
import { expect, test } from "vitest";
import { respond, workflowSpace } from "../../../../test/support/workflows.js";

const FILES = { "a.txt": "one\r\ntwo\r\n", "d/b.bin": Buffer.from([0, 255]), "d/e/secret.txt": "Two words" };
const doing = (file, options) => workflowSpace({ f: { file } }, { files: FILES, ...options });
const PATCH = "@@ -1,2 +1,2 @@\n one\n-two\n+2\n";

test.each([
  [
    { operation: "read", path: "a.txt" },
    { content: "one\r\ntwo\r\n", lines: ["one", "two", ""], size: 10 },
  ],
  [{ operation: "read", path: "d/b.bin", encoding: "base64" }, { content: "AP8=" }],
  [
    { operation: "exists", path: "d" },
    { success: true, exists: true, isDir: true },
  ],
  [
    { operation: "exists", path: "x" },
    { success: false, exists: false },
  ],
  [{ operation: "list", path: "d" }, { count: 2 }],
  [{ operation: "list", path: "d", pattern: "*.txt", recursive: true }, { entries: [{ path: "d/e/secret.txt" }] }],
  [
    { operation: "delete", path: "x" },
    { deleted: false, reason: "not_found" },
  ],
])("%j", async (file, facts) => {
  expect(await (await doing(file)).output()).toMatchObject(facts);
});

const CHANGES = [
  [{ operation: "write", path: "n/n", content: "{{ 1 + 1 }}", appendNewline: true }, "cat n/n", "2\n"],
  [{ operation: "write", path: "a.txt", content: "x", backup: true }, "cat a.txt*", "xone\r\ntwo\r\n"],
  [{ operation: "append", path: "a.txt", content: "3" }, "cat a.txt", "one\r\ntwo\r\n3"],
  [{ operation: "patch", path: "a.txt", patch: PATCH }, "cat a.txt", "one\r\n2\r\n"],
  [{ operation: "copy", source: "d", path: "c" }, "diff -r c d && echo same", "same\n"],
  [{ operation: "move", source: "d", path: "m/d" }, "ls . m/d/e", ".:\na.txt\nm\nw\n\nm/d/e:\nsecret.txt\n"],
  [{ operation: "delete", path: "d" }, "ls", "a.txt\nw\n"],
];

test.each(CHANGES)("%j changes files, undoably, and not in a dry run", async (file, command, shown) => {
  const state = (space) => space.sh("find . -type f -not -path './w/*' | sort | xargs cksum");
  const dry = await doing({ ...file, dryRun: true });
  const before = state(dry);
  expect(await dry.output()).toMatchObject({ success: true, dryRun: true });
  expect(state(dry)).toBe(before);

  const space = await doing(file);
  await space.output();
  expect(space.sh(command)).toBe(shown);
  await space.call("snapshots", { action: "undo" });
  expect(state(space)).toBe(before);
});

test.each(["write", "mkdir"])("%s sets a mode", async (operation) => {
  const space = await doing({ operation, path: "n", mode: "0700" });
  await space.output();
  expect(statSync(space.path("n")).mode & 0o777).toBe(0o700);
});

test("deleting a link leaves its target", async () => {
  const space = await doing({ operation: "delete", path: "link" }, { before: (box) => box.sh("ln -s d link") });
  await space.output();
  expect([space.has("link"), space.has("d/b.bin")]).toEqual([false, true]);
});

test.each([
  [{ operation: "read", path: "d/e/secret.txt" }, /^permission denied: a rule denies reading/],
  [{ operation: "copy", source: "d", path: "c" }, /^permission denied: a rule denies reading/],
  [{ operation: "delete", path: "d" }, /^permission denied: a rule denies writing/],
  [{ operation: "write", path: "../out" }, /^permission denied: .*outside the workspace/],
  [{ operation: "move", source: "a.txt", path: "../out" }, /^permission denied: .*outside the workspace/],
  [{ operation: "mkdir", path: ".git/hooks" }, /^permission denied: .*protected/],
  [{ operation: "delete", path: "{{ q }}" }, /The path is empty/],
  [{ operation: "write", path: "a.txt", contents: "x" }, /write has no content/],
  [{ operation: "delete", path: "./" }, /holds the workspace/],
  [{ operation: "patch", path: "a.txt", patch: PATCH.replace("one", "1") }, /does not fit/],
])("%j is refused", async (file, message) => {
  const space = await doing(file, { deny: ["read_file:secret.txt", "write_file:secret.txt"] });
  expect(await space.text("w")).toMatch(message);
  expect([space.read("a.txt"), space.has("d/b.bin"), space.has("../out")]).toEqual([FILES["a.txt"], true, false]);
});

test("searchLocal and file() pass over what is closed to reading", async () => {
  const resources = {
    found: { searchLocal: { path: ".", query: "{{ q }}", glob: "*.txt", limit: "{{ 2 + 3 }}" } },
    out: respond(["get('found').results", "file('**/*.txt', 'count')"], ["found"]),
  };
  const space = await workflowSpace(resources, { files: FILES, deny: ["read_file:secret.txt"] });
  const hit = { path: "a.txt", name: "a.txt", size: 10, isDir: false, snippet: "two" };
  expect(await space.output({ q: "TWO" })).toEqual([[hit], 1]);
  expect(await space.output({ q: "t.o" })).toEqual([[], 1]);

  const reading = await workflowSpace({ out: respond("{{ file(get('q')) }}") }, { files: { "../home/.ssh/id": "k" } });
  expect(await reading.text("w", { q: "~/.ssh/id" })).toBe("permission denied: ~/.ssh/id is closed to reading.");
});

test.each([
  { operation: "copy", source: "a.txt", path: "link" },
  { operation: "copy", source: "a.txt", path: "pipe" },
  { operation: "write", path: "link", content: "x", mode: "0644" },
])("%j leaves a pipe as it is", async (file) => {
  const space = await doing(file, { before: (box) => box.sh("mkfifo -m 666 pipe; ln -s pipe link") });
  expect(await space.text("w")).toContain("not a regular file");
  expect(statSync(space.path("pipe")).mode).toBe(0o10666);
});
