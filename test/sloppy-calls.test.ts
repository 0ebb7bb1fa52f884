// Calls in the shapes of other agents' tools, or with a slip in them: each does what was meant, or says why not.
import { symlinkSync } from "node:fs";
import { expect, test } from "vitest";
import { workspace } from "./support/toolbox.js";

const seen = { f: "One\ntwo\n3\n" };

test.each([
  ["read", { path: "f", start_line: 2, end_line: 2 }, "2| two\n[The file has 3 lines. Go on with offset=3.]"],
  ["view", { path: "f", view_range: [3, -1] }, "3| 3"],
  ["read", { path: "f", offset: "", limit: 0 }, "1| One\n2| two\n3| 3"],
  ["grep", { pattern: "one", "-i": true }, "f:1:One"],
  ["grep", { pattern: "one", caseSensitive: false }, "f:1:One"],
  ["grep", String.raw`{"pattern": "\b\d$"}`, "f:3:3"],
  ["shell", { command: ["bash", "-c", "echo $0", "a b"] }, "a b"],
  ["shell", { command: ["echo a", "echo b"] }, "a\nb"],
])("%s %j", async (name, args, text) => {
  expect((await (await workspace({ seen })).text(name, args)).trim()).toBe(text);
});

test.each([
  ["write", String.raw`{"path": "f", "content": "\d+\.x\\ \"\n"}`, '\\d+\\.x\\ "\n'],
  ["write", { path: "f", content: "4\n", mode: "append" }, `${seen.f}4\n`],
  [
    "edit",
    {
      path: "f",
      edits: [
        { oldText: "One", newText: "1" },
        { old_string: "two", new_string: "2" },
      ],
    },
    "1\n2\n3\n",
  ],
  [
    "edit",
    {
      path: "f",
      edits: [
        { oldText: "One", newText: "1" },
        { oldText: "absent", newText: "" },
      ],
    },
    seen.f,
  ],
])("%s %j", async (name, args, content) => {
  const ws = await workspace({ seen });
  await ws.call(name, args);
  expect(ws.read("f")).toBe(content);
});

test("a folder's name is not written as a file, and a binary file that was refused is not overwritten", async () => {
  const ws = await workspace({ seen: { binary: "\0\0" } });
  expect(await ws.text("write", { path: "d/", content: "" })).toMatch(/names a folder/);
  expect(await ws.text("write", { path: "binary", content: "" })).toMatch(/have not read it/);
});

test("a syntax error goes to the model, and the user is not asked", async () => {
  const questions = [];
  const ws = await workspace({ onAsk: (question) => void questions.push(question) });
  expect(await ws.text("bash", { command: 'touch ran\necho "open' })).toMatch(/not valid bash.*unexpected EOF/s);
  expect([questions, ws.has("ran")]).toEqual([[], false]);
});

test("a command cannot save a mask over its secret, but may look for one", async () => {
  const files = { ".env": "DB_PASSWORD=dummy-9f8e7d6c\n" };
  const ws = await workspace({ files });
  expect(await ws.text("bash", { command: "echo 'DB_PASSWORD=[redacted:DB_PASSWORD]' > .env" })).toMatch(/nothing ran/);
  expect(ws.read(".env")).toBe(files[".env"]);
  expect(await ws.text("bash", { command: "grep -cF '[redacted:DB_PASSWORD]' .env" })).toMatch(/^0/);
});

test("links that lead nowhere are listed like any file", async () => {
  const ws = await workspace({ files: seen });
  symlinkSync("loop", ws.path("loop"));
  symlinkSync("f/x", ws.path("through"));
  expect(await ws.text("ls")).toBe("f\nloop\nthrough");
});

test("an integer too long for a number keeps its digits", async () => {
  const ws = await workspace();
  await ws.call("kv_set", '{"key": "id 12345678901234567890", "value": 12345678901234567890}');
  expect(await ws.text("kv_get", { key: "id 12345678901234567890" })).toContain('"value":"12345678901234567890"');
});
