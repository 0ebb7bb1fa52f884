import { spawnSync } from "node:child_process";
import { describe, expect, test } from "vitest";
import manifest from "../package.json" with { type: "json" };
import { cli, launch } from "./support/cli.js";
import { scratch } from "./support/scratch.js";
import { calling, scriptedModel } from "./support/scripted-model.js";
import { serve } from "./support/server.js";

const eventsIn = (stdout) =>
  stdout
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));

describe("-p", () => {
  test("prints the answer alone, and piped text joins the prompt", async () => {
    const model = await scriptedModel([{ text: "Looking.", calls: [["list_files", {}]] }, "forty-two"]);
    const result = await cli(scratch(), ["-p", "Sum:", ...model.flags], { input: "\uFEFF40 + 2\n" });
    expect([result, model.requests[0].messages.at(-1).content]).toEqual([
      { code: 0, stdout: "forty-two\n", stderr: "" },
      "Sum:\n\n40 + 2",
    ]);
  });

  test("does not hang on a pipe that stays silent", async () => {
    const model = await scriptedModel();
    expect(await launch(scratch(), ["-p", "Go.", ...model.flags], { stdin: "pipe" }).done).toMatchObject({
      code: 0,
      stdout: "done\n",
    });
  });

  test("exits with 1 when the rounds run out", async () => {
    const model = await scriptedModel([calling("list_files")]);
    const result = await cli(scratch(), ["-p", "Go.", "--max-rounds", "1", ...model.flags]);
    expect(result).toEqual({ code: 1, stdout: "", stderr: expect.stringContaining("ran out of rounds after ") });
  });

  test.each(["SIGKILL", "SIGINT"])(
    "after %s in a call, the session resumes with every call answered",
    async (signal) => {
      const space = scratch({ a: "alpha" });
      const calls = [
        ["read_file", { file_path: "a" }],
        ["bash_exec", { command: "touch begun; sleep 60" }],
        ["list_files", {}],
      ];
      const model = await scriptedModel([{ calls }]);
      const { child, done } = launch(space, ["-p", "Go.", "--output", "jsonl", ...model.flags]);
      await expect.poll(() => space.has("begun")).toBe(true);
      child.kill(signal);
      const { session } = eventsIn((await done).stdout)[0];
      expect((await cli(space, ["-p", "Again.", "--resume", session.slice(0, 6), ...model.flags])).code).toBe(0);
      expect(model.results()).toEqual([
        "1| alpha",
        expect.stringMatching(/Interrupted|Cancelled/),
        expect.stringMatching(/Interrupted|Skipped/),
      ]);
    },
  );
});

test("calls share a ledger, and undo takes each back in turn", async () => {
  const space = scratch({ f: "one" });
  const call = (name, args) => cli(space, ["call", name, JSON.stringify(args)]);
  const edit = { path: "f", old: "one", new: "two" };
  expect((await call("edit", edit)).code).toBe(1);
  expect(await call("cat", { path: "f" })).toEqual({ code: 0, stdout: "1| one\n", stderr: "" });
  await call("edit", edit);
  await call("bash", { command: "rm f" });
  const states = [];
  for (let n = 0; n < 3; n++) states.push([(await cli(space, ["undo"])).code, space.read("f")]);
  expect(states).toEqual([
    [0, "two"],
    [0, "one"],
    [1, "one"],
  ]);
});

test("trust shows the settings, with nothing hidden, and makes them count", async () => {
  const space = scratch({
    ".handloom/config.toml": '# \u202Eevil\n[[rules]]\ntool = "write_file"\nverdict = "allow"\n',
  });
  const write = () => cli(space, ["call", "write_file", '{"file_path":"f","content":"x"}', "--permission", "ask"]);
  expect(await write()).toMatchObject({ code: 1, stderr: expect.stringContaining("handloom trust") });
  expect((await cli(space, ["trust"])).stdout).toContain("# \\u{202e}evil\n[[rules]]");
  expect(await write()).toMatchObject({ code: 0, stderr: "" });
});

test("tools lists schemas, and a preset registers only lean tools", async () => {
  const list = async (...flags) => JSON.parse((await cli(scratch(), ["tools", "--json", ...flags])).stdout);
  expect((await list()).find(({ name }) => name === "bash_exec")).toEqual({
    name: "bash_exec",
    description: expect.any(String),
    clearance: "exec",
    parameters: expect.any(Object),
  });
  expect((await list("--preset", "audit")).map(({ name }) => name).sort()).toEqual([
    "calculator",
    ...["definition", "diagnostics", "hover", "references", "search", "symbols"].map((name) => `code_${name}`),
    "edit_file",
    "embedding_search",
    "embedding_vectorize",
    "list_files",
    "load_document",
    "read_file",
    "search_local",
    "transcribe_audio",
    "write_file",
  ]);
});

test("doctor says what is missing and how to get it", async () => {
  const OLLAMA_HOST = await serve((_, response) => response.end('{"models":[]}'));
  const { code, stdout } = await cli(scratch(), ["doctor"], { env: { PATH: "", OLLAMA_HOST } });
  expect(stdout).toMatch(/^ok +store .*^ok +models .*^fail +bash +not found\. Install/ms);
  expect(stdout).toMatch(/^note +tesseract not found\. For OCR: \w.* install .*^note +browser +off\./ms);
  expect(code).toBe(1);
});

test("--debug logs requests and verdicts", async () => {
  const space = scratch();
  await cli(space, ["-p", "Go.", "--debug", ...(await scriptedModel([calling("list_files")])).flags]);
  expect(eventsIn(space.read("../home/.handloom/debug.log")).map(({ what }) => what)).toEqual([
    "request",
    "reply",
    "verdict",
    "request",
    "reply",
  ]);
});

test("--version and --help", async () => {
  expect(await cli(scratch(), ["--version"])).toEqual({ code: 0, stdout: `${manifest.version}\n`, stderr: "" });
  expect(await cli(scratch(), ["--help"])).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("--permission <mode>"),
  });
});

test.each([
  [["fix the bug"], /does not exist\. To send it as a prompt, use: handloom -p "fix the bug"/],
  [["--modle", "x"], /unknown option '--modle'.*--model/s],
  [["-p", " "], /The prompt is empty/],
  [["-p", "x", "--backend", "nope"], /There is no backend "nope"/],
  [["-p", "x", "--continue"], /no session to continue/],
  [["-p", "x", "--resume", "zz"], /There is no session zz/],
  [["tools", "--permission", "raed-only"], /must be one of read-only/],
  [["--cwd", "absent", "tools"], /absent is not a folder/],
  [["trust"], /nothing to trust/],
])("%j exits with 2 and no stack trace", async (args, message) => {
  const { code, stdout, stderr } = await cli(scratch(), args);
  expect([code, stdout, stderr, /^\s+at /m.test(stderr)]).toEqual([2, "", expect.stringMatching(message), false]);
});

test.for([
  [
    "a neighbour",
    { "dispatch/a.ts": 'import "../agent/b.js";\nimport "../core/c.js";' },
    "dispatch may not import agent/b.js",
  ],
  ["a row above", { "core/c.ts": 'await import("../host/d.js");' }, "core may not import host/d.js"],
  ["another feature's inside", { "features/a/x.ts": 'import { y } from "../b/y.js";' }, "use b through its index.ts"],
  [
    "features in a circle",
    { "features/a/x.ts": 'import "../b/index.js";', "features/b/x.ts": 'import "../a/index.js";' },
    "in a circle: a, b, a",
  ],
  [
    "a process outside host",
    { "features/a/x.ts": 'import { spawn } from "node:child_process";' },
    "only host/ may use node:child_process",
  ],
  ["a file outside host", { "features/a/x.ts": 'import { readFileSync } from "node:fs";' }, "through host/files"],
  ["a request outside host", { "features/a/x.ts": "await fetch(url);" }, "through host/net"],
  [
    "two types of one name",
    { "core/a.ts": "export type Job = 1;", "core/b.ts": "export type Job = 2;" },
    "Job already names a type",
  ],
])("the layout check refuses %s", ([, files, fault]) => {
  const { cwd } = scratch(files);
  const { status, stdout } = spawnSync(process.execPath, ["scripts/check-layers.mjs", cwd], { encoding: "utf8" });
  expect([status, stdout.trim().split("\n")]).toEqual([1, [expect.stringContaining(fault)]]);
});

describe("a rule that the user meant holds, or they are told", () => {
  const touch = ["call", "bash", '{"command":"touch ran"}'];

  test.each([
    [
      ["--deny", "write_file"],
      ["--deny", "bash_exec"],
    ],
    [
      ["--deny", "bash_exec"],
      ["--deny", "write_file"],
    ],
    [
      ["--permission", "danger-full-access"],
      ["--permission", "read-only"],
    ],
    [[], ["--deny", "Bash(touch *)"]],
    [[], ["--deny", "write_file,bash_exec"]],
    [[], ["--deny", "bash_exec: touch *"]],
    [[], ["--deny", "bash:"]],
  ])("%j before the command and %j after it", async (before, after) => {
    const space = scratch();
    const { stdout, stderr } = await cli(space, [...before, ...touch, ...after]);
    expect([stdout + stderr, space.has("ran")]).toEqual([expect.stringMatching(/denied|--deny: .*pattern/), false]);
  });

  test("a misspelt tool warns", async () => {
    expect((await cli(scratch(), [...touch, "--deny", "bash_exe"])).stderr).toMatch(
      /no effect. Did you mean bash_exec/,
    );
  });

  test("a misspelt key does not widen an allow rule", async () => {
    const space = scratch();
    space.configure('[[rules]]\ntool = "bash_exec"\ncommand = "npm test"\nverdict = "allow"');
    const { stderr } = await cli(space, [...touch, "--permission", "ask"]);
    expect([stderr, space.has("ran")]).toEqual([expect.stringContaining("allow rule is ignored"), false]);
  });
});

test("a job on a terminal outlives the process that started it", async () => {
  const space = scratch();
  const call = async (name, args) => (await cli(space, ["call", name, JSON.stringify(args)])).stdout;
  expect(await call("bash_exec", { command: 'read -p "Name? " name; echo "Hi, $name"', tty: true })).toContain("Name?");
  expect(await call("bash_job_send", { job_id: 1, text: "you\n" })).toMatch(/^Name\? you\nHi, you\njob 1: done/);
});
