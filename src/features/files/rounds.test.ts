// What saves a model a round, or bytes.

import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { agent } from "../../../test/support/agent.js";
import { calling } from "../../../test/support/scripted-model.js";
import { workspace } from "../../../test/support/toolbox.js";

const numbered = (count) => Array.from({ length: count }, (_, index) => `this is line ${index + 1}.\n`).join("");

test("a search gives context, names or counts, by any agent's flags", async () => {
  const ws = await workspace({ files: { a: "1\n2\nhit.\n4\n5\n6\nhit.\n", b: "HIT!\r\nnext\r\n" } });
  const search = (more) => ws.text("grep", { pattern: "hit", ...more });
  const around = "a\n2-2\n3:hit.\n4-4\n--\n6-6\n7:hit.";
  for (const flags of [{ context: 1 }, { "-C": "1", "-n": true, output_mode: "content" }])
    expect(await search(flags)).toBe(around);
  expect(await search({ "-A": 1, "-i": true })).toBe("a\n3:hit.\n4-4\n--\n7:hit.\n\nb\n1:HIT!\n2-next");
  expect(await search({ "-B": 1, head_limit: 1 })).toMatch(/^a\n2-2\n3:hit\.\n[\s\S]*\[Cut at 1 matches/);
  expect(await search({ output_mode: "files_with_matches", ignoreCase: true })).toBe("a\nb");
  expect(await search({ output_mode: "count" })).toBe("a:2");
  expect(await search({ pattern: "hit.", literal: true, "-i": true, files_only: true })).toBe("a");
});

test("a file that the path names is searched although it holds a NUL", async () => {
  const ws = await workspace({ files: { log: "a\0b\nneedle\n" } });
  expect(await ws.text("grep", { query: "needle", path: "log" })).toBe("log:2:needle");
});

test("a parameter that a tool does not have is named, and a synonym is not", async () => {
  const ws = await workspace({ files: { a: "x\n" } });
  expect(await ws.text("grep", { pattern: "x", multiline: true, output_mode: "json" })).toMatch(
    /^a:1:x\n\[Not a parameter.*: multiline, output_mode=json\. Call search_local\(/,
  );
  expect(await ws.text("bash_exec", { cmd: "true", timeout: 5 })).toMatch(/timeout\. Call bash_exec\(.*timeout_ms/);
  expect(await ws.text("cat", { path: "a", end_line: 1 })).toBe("1| x");
});

test("links are followed, each file is given once, and what is closed stays closed", async () => {
  const files = { "src/a.md": "needle\n", "../shared/plan.md": "needle\n", "../shared/closed/key.md": "needle\n" };
  const ws = await workspace({ files, deny: ["read_file:../shared/closed"] });
  const links = { docs: "../shared", again: "src", "src/loop": "..", "key.txt": "../shared/closed/key.md" };
  for (const [name, target] of Object.entries(links)) symlinkSync(target, join(ws.cwd, name));
  expect(await ws.text("grep", { query: "needle" })).toBe("docs/plan.md:1:needle\nsrc/a.md:1:needle");
  expect(await ws.text("list_files", { pattern: "**/*.md" })).toBe("docs/plan.md\nsrc/a.md");
  expect(await ws.text("list_files", { pattern: "again/*.md" })).toBe("again/a.md");
});

test("what a search showed can be edited, and nothing else", async () => {
  const ws = await workspace({ files: { a: numbered(50), b: numbered(50), c: numbered(50) } });
  await ws.call("grep", { query: "line 20", context: 1 });
  const edit = (file_path, old_string, new_string = "new") =>
    ws.call("edit_file", { file_path, old_string, new_string });
  expect((await edit("a", "line 20.\nthis is line 21")).ok).toBe(true);
  expect((await ws.call("write_file", { file_path: "a", content: "x" })).text).toContain("not seen");
  expect((await edit("b", "line 21.\nthis is line 22")).ok).toBe(false);
  ws.put({ c: numbered(50).replace("line 20.", "line 20. Theirs.") });
  expect((await edit("c", "line 20.")).ok).toBe(false);
});

test("a refusal shows the lines, and is their read", async () => {
  const ws = await workspace({
    files: { a: numbered(50), short: "old\n", long: numbered(2000), closed: "hidden\n" },
    deny: ["read_file:closed"],
  });
  const edit = { file_path: "a", old_string: "line 20.", new_string: "new" };
  expect((await ws.call("edit_file", edit)).text).toMatch(
    /not read it[\s\S]*\n16\| this is line 16\.[\s\S]*\n24\| this is line 24\.$/,
  );
  expect((await ws.call("edit_file", edit)).ok).toBe(true);
  const twice = async (file_path) => [
    await ws.call("write_file", { file_path, content: "x" }),
    await ws.call("write_file", { file_path, content: "x" }),
  ];
  expect(await twice("short")).toMatchObject([{ ok: false, text: expect.stringMatching(/\n1\| old$/) }, { ok: true }]);
  expect(await twice("long")).toMatchObject([{ ok: false }, { ok: false }]);
  expect(JSON.stringify(await twice("closed"))).not.toContain("hidden");
  expect(ws.read("closed")).toBe("hidden\n");
});

test("several edits in several files are made all or none", async () => {
  const ws = await workspace({ seen: { a: "1 2\n", b: "3\n" } });
  const edits = [
    { oldText: "1", newText: "one" },
    { path: "b", old_string: "3", new_string: "three" },
    { old: "9", new: "two" },
  ];
  expect((await ws.call("edit_file", { path: "a", edits })).text).toMatch(/^No match in a \(edit 3; none was made\)/);
  edits[2].old = "2";
  expect(await ws.text("edit_file", { path: "a", edits })).toBe("Edited a (+1 -1), b (+1 -1).");
  expect([ws.read("a"), ws.read("b")]).toEqual(["one two\n", "three\n"]);
});

test("a patch may quote its paths as git does", async () => {
  const ws = await workspace({ seen: { "é.txt": "a\n", 'q"q': "" } });
  const [a, b] = ["a", "b"].map((side) => `"${side}/\\303\\251.txt"`);
  const patch = `diff --git ${a} ${b}\n--- ${a}\n+++ ${b}\n@@ -1 +1 @@\n-a\n+b\ndiff --git "a/q\\"q" "b/\\350\\252\\236"\nrename from "q\\"q"\nrename to "\\350\\252\\236"\n`;
  expect((await ws.call("edit_file", { patch })).ok).toBe(true);
  expect([ws.read("é.txt"), ws.read("語")]).toEqual(["b\n", ""]);
});

test("the patch form is advertised to the models that know it", async () => {
  for (const [name, knows] of [
    ["gpt-5.2-codex", true],
    ["qwen3", false],
  ]) {
    const { run, model } = await agent([], { model: name });
    await run();
    expect(JSON.stringify(model.requests[0].tools).includes("Begin Patch")).toBe(knows);
  }
});

test("after a format hook the result shows what changed, and the next edit works", async () => {
  const config = '[[hooks]]\non = "after_tool"\ntool = "edit_file"\ncommand = "tr -s x < a > b && mv b a"';
  const ws = await workspace({ seen: { a: "one\n" }, config });
  expect(await ws.text("edit_file", { path: "a", old: "one", new: "xxx" })).toMatch(
    /hook then changed a:\]\n@@.*\n-xxx\n\+x$/,
  );
  expect((await ws.call("edit_file", { path: "a", old: "x", new: "two" })).ok).toBe(true);
});

test("a read gives the file's length, and lines that the model still has are not sent again", async () => {
  const read = (more = {}) => calling("read_file", { path: "a", limit: 100, ...more });
  const change = calling("edit_file", { path: "a", old: "line 5.", new: "five" });
  const { run, model } = await agent(
    [read(), read({ offset: 11, limit: 50 }), read({ offset: 11, limit: 50 }), change, read()],
    { files: { a: numbered(300) } },
  );
  await run();
  const [first, repeated, insisted, , changed] = model.results();
  expect(first).toMatch(/\n\[The file has 300 lines\. Go on with offset=101\.\]$/);
  expect(repeated).toMatch(/^\[Lines 11 to 60 are as in your last read/);
  expect([insisted, changed]).toEqual([
    expect.stringContaining("11| this"),
    expect.stringContaining("5| this is five"),
  ]);
});

test("a tool that a setting would bring is named, and a denial names what would work", async () => {
  const ws = await workspace({ permission: "read-only" });
  expect(await ws.text("tool_search", { query: "set a breakpoint in a debugger" })).toContain("[debug] enable = true");
  expect(await ws.text("tool_search", { query: "sql query" })).toContain("[connections.sql.NAME]");
  expect(await ws.text("bash_exec", { command: "git log" })).toMatch(
    /read-only[\s\S]*use read_file, search_local, list_files, git/,
  );
});
