import { execFileSync } from "node:child_process";
import { linkSync } from "node:fs";
import { fileURLToPath, pathToFileURL } from "node:url";
import { expect, onTestFinished, test, vi } from "vitest";
import { cli, launch } from "../../../../test/support/cli.js";
import { scratch } from "../../../../test/support/scratch.js";
import { workspace } from "../../../../test/support/toolbox.js";

const SERVER = `'${process.execPath}' '${fileURLToPath(new URL("../../../../test/support/language-server.mjs", import.meta.url))}'`;
const config = (command = SERVER) =>
  `[lsp]\nenable = true\nwrite_through = true\n[lsp.commands]\nPython = "${command}"\n`;
const served = (files, options = {}) => workspace({ files, config: config(), ...options });
const isRunning = (word) => execFileSync("ps", ["-Aww", "-o", "command="], { encoding: "utf8" }).includes(word);

test("published diagnostics are for the present text, or else pending", async () => {
  const box = await served({ "a.py": "BAD one\n" });
  expect(await box.text("diagnostics")).toBe("a.py:1: error: BAD one");
  box.sh("echo fine >a.py");
  expect(await box.text("diagnostics")).toBe("No errors or warnings.");
  expect(await box.call("write_file", { file_path: "b.py", content: "BAD MUTE" })).toEqual({
    ok: true,
    text: expect.stringMatching(/\n\[Diagnostics are pending for b\.py\. Ask code_diagnostics again\.\]$/),
  });
});

test("a server hears of files that it has not opened", async () => {
  const box = await served({ "a.py": "", "old.cfg": "", "kept.cfg": "" });
  await box.call("diagnostics");
  box.sh("rm old.cfg; echo 1 >kept.cfg; touch new.cfg");
  await box.call("diagnostics");
  expect(box.read("server.log").trim().split("\n").sort()).toEqual(["1 new.cfg", "2 kept.cfg", "3 old.cfg", "started"]);
});

test("an answer from a server that is still indexing says so", async () => {
  const box = await served({ "a.py": "def total(): pass\n", "b.py": "BUSY\n" });
  expect(await box.text("references", { symbol: "total" })).toBe("a.py:1: def total(): pass");
  await box.call("diagnostics", { path: "b.py" });
  // The wait for the task is over.
  vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + 20_000, shouldAdvanceTime: true });
  onTestFinished(() => void vi.useRealTimers());
  expect(await box.text("references", { symbol: "total" })).toMatch(/pass\n\[A language server was still indexing/);
});

test("a server that crashes is started again, but not for ever", async () => {
  const box = await served({ "a.py": "CRASH" });
  const stopped = "[The python language server has stopped (out of memory). Its files were not checked.]";
  expect(await box.text("diagnostics")).toBe(stopped);
  box.put({ "a.py": "BAD" });
  expect(await box.text("diagnostics")).toBe("a.py:1: error: BAD");
  box.put({ "a.py": "CRASH" });
  for (let attempt = 0; attempt < 5; attempt++) expect(await box.text("diagnostics")).toBe(stopped);
  expect(box.read("server.log")).toBe("started\n".repeat(4));
});

test.each([
  ["no-such-server", /no-such-server.*not found/],
  ["printf 'hello\\\\r\\\\n\\\\r\\\\n'; sleep 60", /not the protocol/],
])("with the command %s, the text answers and the cause is named", async (command, cause) => {
  const box = await served({ "a.py": "def total(): pass" }, { config: config(command) });
  const text = await box.text("definition", { symbol: "total" });
  expect(text).toMatch(/^a\.py:1: def total.*\n\[The python language server has stopped .* syntactic search/);
  expect(text).toMatch(cause);
});

test("without a sandbox, a server is not taken from a folder that the model can write", async () => {
  const box = await workspace({
    files: { "a.zig": "", "bin/zls": "#!/bin/sh\ntouch ran\n" },
    config: '[lsp]\nenable = true\n[sandbox]\nmode = "off"',
    before({ env, path, sh }) {
      sh("chmod +x bin/zls");
      env.PATH = `${path("bin")}:/usr/bin:/bin`;
    },
  });
  expect(await box.text("diagnostics")).toMatch(/^\[No language server/);
  expect(box.has("ran")).toBe(false);
});

test("a session starts the servers unasked", async () => {
  const box = await served({});
  await box.runtime.start();
  await expect.poll(() => box.has("server.log")).toBe(true);
});

test("the command starts a server only for a call that needs it, and only from trusted settings", async () => {
  const space = scratch({ "a.py": "BAD", ".handloom/config.toml": config(`${SERVER} $PWD/marker`) });
  await cli(space, ["tools", "--trust"]);
  await cli(space, ["call", "--trust", "write_file", '{"file_path": "b.py", "content": "x"}']);
  await cli(space, ["call", "diagnostics"]);
  expect(space.has("server.log")).toBe(false);
  expect(await cli(space, ["call", "--trust", "diagnostics"])).toEqual({
    code: 0,
    stdout: "a.py:1: error: BAD\n",
    stderr: "",
  });
  expect(isRunning(space.path("marker"))).toBe(false);
});

test.each(["workspace-write", "danger-full-access"])("no server outlives a kill -9 in %s", async (mode) => {
  const space = scratch({ "a.py": "MUTE" });
  space.configure(config(`${SERVER} $PWD/marker`));
  const { child } = launch(space, ["call", "--permission", mode, "diagnostics"]);
  await expect.poll(() => space.has("server.log")).toBe(true);
  expect(isRunning(space.path("marker"))).toBe(true);
  child.kill("SIGKILL");
  await expect.poll(() => isRunning(space.path("marker"))).toBe(false);
});

const at = (from, to = from) => ({ start: { line: 0, character: from }, end: { line: 0, character: to } });
const insert = (newText) => ({ range: at(0), newText });

async function proposing(make, options = {}) {
  const box = await served({ "a.py": "one\n", "b.py": "two\n", ".git/hooks/pre-push": "" }, options);
  box.put({ "proposal.json": JSON.stringify(make((name) => pathToFileURL(box.path(name)).href)) });
  return { ...box, run: () => box.call("lsp_actions", { file: "a.py", line: 1, pick: "tidy" }) };
}

test("the edits that a command asks for are written together, and undone together", async () => {
  const box = await proposing((uri) => [
    { changes: { [uri("a.py")]: [insert("1"), insert("2"), { range: at(2, 99), newText: "" }] } },
    {
      documentChanges: [
        { kind: "rename", oldUri: uri("a.py"), newUri: uri("c.py") },
        { textDocument: { uri: uri("c.py") }, edits: [insert("0")] },
        { kind: "delete", uri: uri("b.py") },
        { kind: "create", uri: uri("d.py") },
        { textDocument: { uri: uri("d.py") }, edits: [insert("new\r\n")] },
      ],
    },
  ]);
  expect(await box.run()).toMatchObject({ ok: true });
  expect(box.sh("grep '' *.py")).toBe("c.py:012on\nd.py:new\n");
  await box.call("snapshots", { action: "undo" });
  expect(box.sh("grep '' *.py")).toBe("a.py:one\nb.py:two\n");
});

test.each([
  ["outside the workspace", { "../home/x.py": [insert("x")] }],
  ["is protected", { ".git/hooks/pre-push": [insert("x")] }],
  ["closed to reading", { "closed.py": [insert("x")] }],
  ["does not exist", { "gone.py": [insert("x")] }],
  ["over 64 edits in b.py", { "b.py": Array(65).fill(insert("x")) }],
  ["over 50 files", Object.fromEntries(Array.from({ length: 50 }, (_, n) => [`${n}.py`, []]))],
  ["of new text", { "b.py": [insert("x".repeat(256 * 1024))] }],
  ["edits that overlap", { "b.py": [at(0, 2), at(1, 3)].map((range) => ({ range, newText: "" })) }],
])("nothing is written of a change with a part that fails: %s", async (reason, bad) => {
  const changes = Object.entries({ "a.py": [insert("x")], ...bad });
  const make = (uri) => changes.map(([name, edits]) => ({ changes: { [uri(name)]: edits } }));
  const box = await proposing(make, { deny: ["read_file:closed.py"] });
  expect(await box.run()).toEqual({ ok: false, text: expect.stringContaining(reason) });
  expect(box.sh("grep '' *.py")).toBe("a.py:one\nb.py:two\n");
});

test("an edit that no call asked for is refused", async () => {
  const box = await proposing((uri) => [{ changes: { [uri("a.py")]: [insert("x")] } }]);
  await box.call("outline", { path: "a.py" });
  expect([box.read("server.log"), box.read("a.py")]).toEqual(['started\n{"applied":false}\n', "one\n"]);
});

test("diagnostics say when the workspace has more files than are watched", async () => {
  const box = await served({ "a.py": "fine\n" });
  // Links are much quicker to make than files.
  for (let at = 0; at < 50_000; at++) linkSync(box.path("a.py"), box.path(`${at}.txt`));
  expect(await box.text("diagnostics", { path: "a.py" })).toMatch(/^No errors.*Only 50000 files are watched/s);
});
