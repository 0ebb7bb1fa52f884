import { statSync } from "node:fs";
import { expect, test } from "vitest";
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
