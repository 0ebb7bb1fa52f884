import { closeSync, openSync, statSync, writeSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { cli } from "../../../test/support/cli.js";
import { workspace } from "../../../test/support/toolbox.js";

test("makes parent folders, and a shebang earns the run bit", async () => {
  const ws = await workspace();
  expect(await ws.text("write_file", { file_path: "bin/go", content: "#!/bin/sh\n" })).toBe(
    "Wrote 10 bytes to bin/go.",
  );
  await ws.call("write_file", { file_path: "lib.rs", content: "#![no_std]\n" });
  expect(["bin/go", "lib.rs"].map((name) => statSync(ws.path(name)).mode & 0o100)).toEqual([0o100, 0]);
});

test.each(["y\n", "\uFEFFy\n"])("overwriting with %j keeps one mark and the endings", async (content) => {
  const ws = await workspace({ seen: { f: "\uFEFFx\r\n" } });
  await ws.call("write_file", { file_path: "f", content });
  expect(ws.read("f")).toBe("\uFEFFy\r\n");
});

test("an unread file can be touched or added to, which does not count as reading it", async () => {
  const ws = await workspace({ files: { f: "keep\n" } });
  await ws.call("touch", { path: "f" });
  await ws.call("touch", { path: "new" });
  await ws.call("write_file", { file_path: "f", content: "more\n", append: true });
  expect((await ws.call("write_file", { file_path: "f", content: "" })).ok).toBe(false);
  expect([ws.read("f"), ws.read("new")]).toEqual(["keep\nmore\n", ""]);
});

test("content sent as an object is saved as JSON", async () => {
  const ws = await workspace();
  await ws.call("write_file", { file_path: "a.json", content: { a: 1 } });
  expect(ws.read("a.json")).toBe('{\n  "a": 1\n}');
});

test("a mask is never saved over its secret, and a targeted edit still works", async () => {
  const ws = await workspace({
    seen: { conf: "key=dummy-9f8e7d6c5b4a\nport=1\n" },
    env: { SHOP_KEY: "dummy-9f8e7d6c5b4a" },
  });
  const refused = await ws.text("write_file", { file_path: "conf", content: "key=[redacted:SHOP_KEY]\nport=2\n" });
  const { details } = await ws.callFully("edit_file", {
    file_path: "conf",
    old_string: "port=1",
    new_string: "port=3",
  });
  expect(refused).toMatch(/^\[redacted:SHOP_KEY\] stands for a secret/);
  expect(ws.read("conf")).toBe("key=dummy-9f8e7d6c5b4a\nport=3\n");
  expect(details.diffs[0].diff).toContain("key=[redacted:SHOP_KEY]");
});

test("a folder, or a file in the place of one, is explained", async () => {
  const ws = await workspace({ files: { "d/f": "" } });
  expect(await ws.text("write_file", { file_path: "d", content: "" })).toMatch(/^d is a folder/);
  expect(await ws.text("write_file", { file_path: "d/f/g", content: "" })).toMatch(/is a file, not a folder/);
});

test("an append goes into the same file, so a program that has it open loses nothing", async () => {
  const ws = await workspace({ files: { log: "one\n" } });
  const held = openSync(ws.path("log"), "a");
  await ws.call("write_file", { file_path: "log", content: "two\n", append: true });
  writeSync(held, "three\n");
  closeSync(held);
  expect(ws.read("log")).toBe("one\ntwo\nthree\n");
});

const linesOf = (count, line = (n) => `entry ${n}`) =>
  Array.from({ length: count }, (_, index) => `${line(index + 1)}\n`).join("");

describe("lines that were never shown", () => {
  const rewrite = (ws, content) => ws.text("write_file", { file_path: "f", content });

  test("cannot be dropped until they have been read", async () => {
    const ws = await workspace({ files: { f: linesOf(300) } });
    await ws.call("read_file", { file_path: "f", limit: 100 });
    expect(await rewrite(ws, linesOf(100))).toBe(
      "Nothing was written to f: that would drop 200 lines that you have not seen whole. Change a part with " +
        "edit_file, or first read on with offset=101. To discard the file, remove it first.",
    );
    expect(ws.read("f")).toBe(linesOf(300));
    await ws.call("read_file", { file_path: "f", offset: 101 });
    expect(await rewrite(ws, "short\n")).toMatch(/^Wrote/);
  });

  test("stay unseen after an edit moves them, and count even if they all look alike", async () => {
    const ws = await workspace({ files: { f: `top\n${linesOf(50, () => "same")}` } });
    await ws.call("read_file", { file_path: "f", limit: 11 });
    await ws.call("edit_file", { file_path: "f", old_string: "top", new_string: "a\nb\nc" });
    expect(
      await rewrite(
        ws,
        linesOf(10, () => "same"),
      ),
    ).toMatch(/drop 30 lines.*offset=14/);
    expect(
      await rewrite(
        ws,
        linesOf(50, () => "same"),
      ),
    ).toMatch(/^Wrote/);
  });

  test("include one that was clipped", async () => {
    const ws = await workspace({ seen: { f: `first\n${"long ".repeat(600)}\n` } });
    expect(await rewrite(ws, "first\n")).toMatch(/drop 1 line .*offset=2 and limit=1/);
    await ws.call("read_file", { file_path: "f", offset: 2, limit: 1 });
    expect(await rewrite(ws, "first\n")).toMatch(/^Wrote/);
  });

  test("are known to the next process, though the read did not wait for the store", async () => {
    const ws = await workspace({ files: { f: linesOf(9) } });
    await cli(ws, ["call", "read_file", '{"file_path": "f", "limit": 4}']);
    expect(await rewrite(ws, "")).toMatch(/drop 5 lines/);
  });
});

describe("what stands for text", () => {
  const code = `${linesOf(9, (n) => `const f${n} = ${n};`)}${"word ".repeat(500)}\n`;

  test.each([
    ["line numbers", linesOf(9, (n) => `${n}| const f${n} = ${n};`), "numbers that read_file adds"],
    ["a clipped line", `${"word ".repeat(400)}… [line clipped]\n`, "where read_file cut it"],
    ["a page's end", "const f1 = 0;\n[More follows. Go on with offset=2.]", "where read_file cut it"],
    ["a comment", "const f1 = 0;\n// ... rest of the code unchanged ...\n", "in place of 10 lines"],
    ["a comment with dots only", "const f1 = 0;\n  # ... existing code ...\n", "placeholder"],
    ["a comment in words only", "const f1 = 0;\n<!-- The other sections remain the same -->\n", "placeholder"],
  ])("is not saved: %s", async (_, content, why) => {
    const ws = await workspace({ seen: { f: code } });
    expect(await ws.text("write_file", { file_path: "f", content })).toContain(why);
    expect(await ws.text("edit_file", { file_path: "f", old_string: code, new_string: content })).toContain(why);
    expect(ws.read("f")).toBe(code);
  });

  test.each([
    ["such a comment, if nothing goes", "a\nb\nc\n", "a\nb\nc\n// ... the rest is unchanged\n"],
    ["a spread", "a\nb\nc\n", "const all = [\n  ...rest,\n  ...existing\n];\n"],
    ["numbers that were there", "1| a\n2| b\n", "1| a\n2| c\n3| d\n"],
  ])("is saved: %s", async (_, old, content) => {
    const ws = await workspace({ seen: { f: old } });
    await ws.call("write_file", { file_path: "f", content });
    expect(ws.read("f")).toBe(content);
  });
});
