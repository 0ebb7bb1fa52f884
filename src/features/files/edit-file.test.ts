import { chmodSync, linkSync, lstatSync, readdirSync, statSync, symlinkSync, utimesSync } from "node:fs";
import { createPatch } from "diff";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { workspace } from "../../../test/support/toolbox.js";
import { editsFromPatch } from "../../host/files/patch/apply.js";

const bytes = (text) => Buffer.from(text, "latin1");
const edit = (ws, old_string, new_string, more = {}) =>
  ws.call("edit_file", { file_path: "f", old_string, new_string, ...more });
const patch = (ws, text) => ws.call("edit_file", { file_path: "f", patch: text });

describe("only the bytes asked for change", () => {
  test.each([
    ["mixed endings", "a\r\nb\r\nc\n", "a\nb", "a\nB", "a\r\nB\r\nc\n"],
    ["a new line in a mixed file", "a\nb\r\nc\n", "b", "b\nb2", "a\nb\r\nb2\r\nc\n"],
    ["CRLF", "a\r\nb\r\n", "a", "a\nx", "a\r\nx\r\nb\r\n"],
    ["CRLF quoted as CRLF", "a\r\nb\r\n", "a\r\nb", "x\r\ny", "x\r\ny\r\n"],
    ["CR alone", "a\rb\r", "a\nb", "a\nB", "a\rB\r"],
    ["a UTF-8 mark", "\xEF\xBB\xBFx=1\n", "x=1", "x=2", "\xEF\xBB\xBFx=2\n"],
    ["Windows-1252", "caf\xE9 \x80\nx=1\n", "café €", "thé €", "th\xE9 \x80\nx=1\n"],
    ["GBK", "\xC4\xE3\xBA\xC3\nx=1\n", "x=1", "x=2", "\xC4\xE3\xBA\xC3\nx=2\n"],
    ["UTF-16LE", "\xFF\xFEa\0\r\0\n\0", "a", "é", "\xFF\xFE\xE9\0\r\0\n\0"],
    ["UTF-16BE", "\xFE\xFF\0a\0\n", "a", "b", "\xFE\xFF\0b\0\n"],
    ["Shift JIS", "\x82\xE8\x82\xF1\x82\xB2 x", "x", "y", "\x82\xE8\x82\xF1\x82\xB2 y"],
    ["dollar signs", "A X B", "X", "$$ $& $1 $'", "A $$ $& $1 $' B"],
    ["entities", "<p>X</p>", "X", "a &amp; b", "<p>a &amp; b</p>"],
    ["no final newline", "a\nb", "a", "A", "A\nb"],
  ])("%s", async (_, before, from, to, after) => {
    const ws = await workspace({ seen: { f: bytes(before) } });
    expect((await edit(ws, from, to)).ok).toBe(true);
    expect(ws.read("f", "latin1")).toBe(after);
  });

  test.each([
    ["text that the encoding cannot hold", "caf\xE9 x", "語", /Windows-1252, which cannot hold/],
    ["bytes that would not survive", "\xFF\xFEx\0A", "y", /would damage/],
  ])("%s is refused", async (_, before, to, message) => {
    const ws = await workspace({ seen: { f: bytes(before) } });
    expect((await edit(ws, "x", to)).text).toMatch(message);
    expect(ws.read("f", "latin1")).toBe(before);
  });

  test.each([0o755, 0o600])("mode %o", async (mode) => {
    const ws = await workspace({ seen: { f: "a" } });
    chmodSync(ws.path("f"), mode);
    await edit(ws, "a", "b");
    expect([ws.read("f"), statSync(ws.path("f")).mode & 0o777, readdirSync(ws.cwd)]).toEqual(["b", mode, ["f"]]);
  });

  test("symbolic and hard links", async () => {
    const ws = await workspace({ seen: { real: "a" } });
    symlinkSync("real", ws.path("f"));
    linkSync(ws.path("real"), ws.path("hard"));
    await edit(ws, "a", "b");
    expect([lstatSync(ws.path("f")).isSymbolicLink(), ws.read("real"), ws.read("hard")]).toEqual([true, "b", "b"]);
  });
});

describe("the ledger", () => {
  test("refuses an unread file and a changed one, but not a touched one", async () => {
    const ws = await workspace({ files: { f: "one" } });
    expect((await edit(ws, "one", "two")).text).toMatch(/^f exists and you have not read it, so nothing.*\n1\| one$/);
    await ws.call("read_file", { file_path: "f" });
    ws.put({ f: "one!" });
    expect((await edit(ws, "one", "two")).text).toMatch(/^f has changed since you read it, so nothing.*\n1\| one!$/);
    ws.put({ f: "one!" });
    utimesSync(ws.path("f"), 1, 1);
    expect(await edit(ws, "one", "two")).toEqual({ ok: true, text: "Edited f (+1 -1)." });
  });

  test("lets two edits at once both land", async () => {
    const ws = await workspace({ seen: { f: "a\nb\n" } });
    await Promise.all([edit(ws, "a", "A"), edit(ws, "b", "B")]);
    expect(ws.read("f")).toBe("A\nB\n");
  });
});

describe("a miss teaches", () => {
  test.each([
    [
      "    go()",
      "No match in f. Only the whitespace differs. The nearest lines, with → for a tab and · for a trailing space:\n2| →go()",
    ],
    [
      "return totl",
      "No match in f. The nearest lines, with → for a tab and · for a trailing space:\n3| →return total·",
    ],
    ["2| \tgo()", 'No match in f. Leave out the line numbers ("12| "): they are not in the file.'],
    ["zzzzzzzz", "No match in f. The file has no similar text. Read the file again and copy the text exactly."],
    ["\t", "Several matches in f, first at lines 2 and 3. Include nearby lines, or set replace_all."],
  ])("%j", async (from, text) => {
    const before = "f {\n\tgo()\n\treturn total \n}\n";
    const ws = await workspace({ seen: { f: before } });
    expect(await edit(ws, from, "x")).toEqual({ ok: false, text });
    expect(ws.read("f")).toBe(before);
  });
});

test("replace_all is literal too, and the diff goes to the screen only", async () => {
  const ws = await workspace({ seen: { f: "x\n1\n2\n3\n4\n5\nx\n" } });
  const { text, details } = await ws.callFully("edit", { path: "f", old: "x", new: "$&", replace_all: "yes" });
  const diff = "@@ -1,3 +1,3 @@\n-x\n+$&\n 1\n 2\n@@ -5,3 +5,3 @@\n 4\n 5\n-x\n+$&";
  expect([text, details]).toEqual(["Edited f (+2 -2).", { diffs: [{ path: "f", diff, added: 2, removed: 2 }] }]);
});

describe("patches", () => {
  test.each([
    ["wrong counts", "x\nx\ny\n", "--- a/f\n+++ b/f\n@@ -2,9 +2,9 @@\n x\n-y\n+Y\n", "x\nx\nY\n"],
    ["no final newline", "a\nb", "@@\n-a\n+A", "A\nb"],
    ["a final blank line", "a\nb\n\n", "@@\n-a\n+A", "A\nb\n\n"],
    ["a line number that picks one of two", "x\ny\nx\n", "@@ -3 +3 @@\n-x\n+X", "x\ny\nX\n"],
    [
      "an anchor that picks one of two",
      "def a():\n  x\ndef b():\n  x\n",
      "@@ def b():\n-  x\n+  X",
      "def a():\n  x\ndef b():\n  X\n",
    ],
    ["a fence and a bare empty line", "a\n\nb\n", "```diff\n a\n\n-b\n+B\n```", "a\n\nB\n"],
    ["CRLF on both sides", "a\r\nb\r\n", "@@\r\n a\r\n-b\r\n+B\r\n", "a\r\nB\r\n"],
    ["lines that look like headers", "-- a\nz\n", "@@\n--- a\n+++ b\n z", "++ b\nz\n"],
  ])("%s", async (_, before, text, after) => {
    const ws = await workspace({ seen: { f: before } });
    await patch(ws, text);
    expect(ws.read("f")).toBe(after);
  });

  test("an ambiguous hunk is refused", async () => {
    const ws = await workspace({ seen: { f: "x\nx\n" } });
    expect((await patch(ws, "@@\n-x\n+y")).text).toBe("Hunk 1 for f fits in 2 places. Give it more lines of context.");
  });

  const many = (last) =>
    `*** Begin Patch\n*** Add File: d/new\n+hi\n*** Delete File: gone\n*** Update File: old\n*** Move to: moved\n@@\n-${last}\n+B\n*** End Patch`;

  test("apply_patch adds, deletes and moves in one call", async () => {
    const ws = await workspace({ seen: { gone: "x\n", old: "a\nb\n" } });
    expect((await ws.call("apply_patch", { input: many("b") })).ok).toBe(true);
    expect([ws.read("d/new"), ws.read("moved"), readdirSync(ws.cwd).sort()]).toEqual([
      "hi\n",
      "a\nB\n",
      ["d", "moved"],
    ]);
  });

  test("one hunk that does not fit changes no file", async () => {
    const ws = await workspace({ seen: { gone: "x\n", old: "a\nb\n" } });
    expect((await ws.call("apply_patch", { input: many("nope") })).text).toMatch(/^Hunk 1 for old does not fit/);
    expect(readdirSync(ws.cwd).sort()).toEqual(["gone", "old"]);
  });

  test("every path of a patch is gated", async () => {
    const ws = await workspace();
    const { text } = await ws.call("apply_patch", { input: "*** Add File: in\n+x\n*** Add File: ../home/out\n+x" });
    expect([text, readdirSync(ws.cwd)]).toEqual([expect.stringMatching(/^permission denied/), []]);
  });

  test("any generated diff gives its target", () => {
    const file = fc
      .array(fc.constantFrom("a", "b", "c", "", " x", "-- y", "@@"), { maxLength: 14 })
      .map((lines) => lines.join("\n"));
    fc.assert(
      fc.property(file, file, (before, after) => {
        fc.pre(before !== after);
        expect(editsFromPatch(createPatch("f", before, after, "", "", { context: 2 }), "f")[0].change(before)).toBe(
          after,
        );
      }),
      { numRuns: 2000 },
    );
  });
});

describe("a patch does all that it says, or nothing", () => {
  const seen = { f: "one\n", old: "gone\n" };
  const update = "diff --git a/f b/f\nindex 1..2 100644\n--- a/f\n+++ b/f\n@@ -1 +1 @@\n-one\n+two\n";

  test.each([
    ["deletes another file than file_path", "*** Begin Patch\n*** Delete File: old\n*** End Patch", /names old/],
    ["adds another file than file_path", "*** Begin Patch\n*** Add File: sub/f\n+x\n*** End Patch", /names sub\/f/],
    ["adds after a line that is not there", "@@ def nope():\n+x", /not there/],
    ["changes a binary file", `${update}diff --git a/old b/old\nBinary files a/old and b/old differ`, /cannot apply/],
    ["changes a mode", `${update}diff --git a/old b/old\nold mode 100644\nnew mode 100755`, /cannot apply/],
  ])("one that %s is refused", async (_, text, message) => {
    const ws = await workspace({ seen });
    expect(await patch(ws, text)).toEqual({ ok: false, text: expect.stringMatching(message) });
    expect([ws.read("f"), ws.read("old")]).toEqual([seen.f, seen.old]);
  });

  test("git's own diff, with renames and empty files, gives the tree that git had", async () => {
    const long = "a\nb\nc\nd\ne\nf\ng\n";
    const ws = await workspace({ seen: { ...seen, long, empty: "" } });
    ws.gitInit();
    ws.sh("git add . && git commit -qm first && mv old 'new name' && mv long longer && echo h >> longer");
    ws.sh("echo two > f && git add -A && git commit -qm second");
    ws.sh("git rm -q empty && git commit -qm third && touch __init__.py && git add . && git commit -qm fourth");
    const diffs = [3, 2, 1].map((back) => ws.sh(`git diff -M HEAD~${back} HEAD~${back - 1}`));
    const wanted = ws.sh("git rev-parse HEAD^{tree}");
    ws.sh("git reset -q --hard HEAD~3");
    for (const diff of diffs) expect(await ws.call("edit_file", { patch: diff })).toMatchObject({ ok: true });
    expect(ws.sh("git add -A && git write-tree")).toBe(wanted);
  });
});
