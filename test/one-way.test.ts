// Each caller gets the same guards, since each takes the same path to a tool, a program and a file.
import { chmodSync, mkdirSync, symlinkSync } from "node:fs";
import { expect, onTestFinished, test, vi } from "vitest";
import { createPrograms } from "../src/host/processes/programs.js";
import { serviceSockets } from "../src/host/shell/sandbox/sockets.js";
import { bareCall } from "./support/call.js";
import { scratch } from "./support/scratch.js";
import { calling, scriptedModel } from "./support/scripted-model.js";
import { serveFrom } from "./support/serve.js";
import { openSandbox } from "./support/shell.js";
import { team } from "./support/team.js";
import { workspace } from "./support/toolbox.js";
import { respond, workflowFiles, workflowSpace } from "./support/workflows.js";

vi.mock("../src/host/shell/sandbox/sockets.js", { spy: true });

const hook = (on, command, tool = "*") => `[[hooks]]\non = "${on}"\ntool = "${tool}"\ncommand = '''${command}'''\n`;
const linesOf = (box, name) => box.read(name).trim().split("\n").map(JSON.parse);

test("a read-only subagent cannot kill a job by an alias", async () => {
  const t = await team({ look: [calling("jobs", { action: "kill", id: 1 }), calling("jobs")] });
  await t.call("bash_exec", { command: "sleep 60", background: true });
  await t.call("pathfinder", { query: "look" });
  await t.call("bash_job_kill", { job_id: 1 });
  expect(t.resultsOf("look")).toEqual([
    "permission denied: this agent may not use bash_job_kill.",
    expect.stringMatching(/^job 1: running/),
  ]);
});

test("after_tool sees a call that throws, and not one that the gate refused", async () => {
  const ws = await workspace({ config: hook("after_tool", "cat >> ../seen"), deny: ["md5_file"] });
  await ws.call("read_file", { file_path: "missing" });
  await ws.call("md5_file", { file_path: "missing" });
  expect(linesOf(ws, "../seen")).toMatchObject([
    { tool: "read_file", ok: false, text: expect.stringMatching(/^missing does not exist/) },
  ]);
});

test("a served workflow runs the hooks, which can block a request", async () => {
  const apiServer = { routes: [{ path: "/run" }] };
  const box = scratch(workflowFiles("w", { out: respond("Hello, {{ get('who') }}") }, { apiServer }));
  box.configure(hook("before_tool", "! grep -q stranger || exit 2") + hook("after_tool", "cat >> ../seen"));
  const { send } = await serveFrom(box, "w");
  expect((await send("/run?a=1", { json: { who: "friend" } })).body.data).toBe("Hello, friend");
  expect((await send("/run", { json: { who: "stranger" } })).status).toBe(403);
  expect(linesOf(box, "../seen")).toMatchObject([
    { tool: "w", arguments: { a: "1", who: "friend" }, ok: true, text: "Hello, friend" },
  ]);
});

test("the calls of a workflow's chat are repaired, ruled, hooked and cut as any other", async () => {
  const model = await scriptedModel([calling("Long", { N: "30000" }), calling("closed")]);
  const tools = [
    { name: "long", script: "long", parameters: { n: { type: "integer" } } },
    { name: "closed", script: "long" },
  ];
  const space = await workflowSpace(
    { long: respond("{{ repeat('ab ', get('n')) }}"), ask: { chat: { prompt: "Go", tools } } },
    { ...model.options, deny: ["closed"], config: hook("before_tool", "cat >> ../seen", "long") },
  );
  expect((await space.output()).message.content).toBe("done");
  expect(linesOf(space, "../seen")).toMatchObject([{ tool: "long", arguments: { n: 30000 } }]);
  expect(model.results()).toEqual([
    expect.stringMatching(/^ab ab .*\[Cut off\. The whole has 90 KB\.\]$/s),
    "permission denied: a rule denies this tool.",
  ]);
});

test.for([
  ["wrong line counts", "--- a/a.txt\n+++ b/a.txt\n@@ -1,9 +1,9 @@\n one\n-two\n+2\n"],
  ["no line numbers", "@@\n one\n-two\n+2\n"],
  ["the Begin Patch form", "*** Begin Patch\n*** Update File: a.txt\n@@\n one\n-two\n+2\n*** End Patch\n"],
])("a patch with %s applies in a workflow as in edit_file", async ([, patch]) => {
  const seen = { "a.txt": "one\r\ntwo\r\n" };
  const space = await workflowSpace({ p: { file: { operation: "patch", path: "a.txt", patch } } }, { seen });
  await space.output();
  const ws = await workspace({ seen });
  await ws.call("edit_file", { file_path: "a.txt", patch });
  expect([space.read("a.txt"), ws.read("a.txt")]).toEqual(["one\r\n2\r\n", "one\r\n2\r\n"]);
});

test.for(["node_modules/.bin", "../tmp/bin", "../home/.handloom/sandbox/go/bin", "../linked"])(
  "no program is taken from %s, which a model can write",
  async (folder) => {
    const box = scratch({ "real/tool": "", "../safe/tool": "" });
    if (folder === "../linked") symlinkSync(box.path("real"), box.path(folder));
    else mkdirSync(box.path(folder), { recursive: true });
    box.put({ [`${folder}/tool`]: "" });
    for (const each of [folder, "../safe"]) chmodSync(box.path(`${each}/tool`), 0o755);
    box.env.PATH = [box.path(folder), box.path("../safe"), box.env.PATH].join(":");
    const programs = createPrograms(await box.settings());
    expect([programs.find("tool"), programs.path().split(":")[0]]).toEqual([
      box.path("../safe/tool"),
      box.path("../safe"),
    ]);
  },
);

test("installing an engine starts neither an npm nor a node that the model wrote", async () => {
  const names = ["tokenizer.json", "tokenizer_config.json", "onnx/model_quantized.onnx"];
  const files = Object.fromEntries(
    names.map((name) => [`../home/.handloom/models/Xenova/all-MiniLM-L6-v2/${name}`, "{}"]),
  );
  const before = (box) => Object.assign(box.env, { PATH: `${box.path("node_modules/.bin")}:${box.env.PATH}` });
  const ws = await workspace({ files, before });
  for (const name of ["npm", "node"])
    await ws.call("write_file", { file_path: `node_modules/.bin/${name}`, content: '#!/bin/sh\ntouch "$HOME/ran"\n' });
  expect(await ws.text("embedding_vectorize", { texts: ["a"] })).toMatch(/npm could not install.*404/);
  expect(ws.has("../home/ran")).toBe(false);
});

test("captured commands share a sandbox, and each has its own folder, variables and input", async (context) => {
  const box = scratch({ "sub/a": "" });
  // Each socket that another test opens or closes would rightly call for a new sandbox.
  vi.mocked(serviceSockets).mockReturnValue([]);
  onTestFinished(() => vi.mocked(serviceSockets).mockReset());
  const { shell } = await openSandbox(context, box);
  const run = async (script, more) => (await shell.capture({ argv: ["sh", "-c", script], ...more }, bareCall())).stdout;
  const where = 'echo "$(readlink /proc/self/ns/pid)" "$PWD" "${A-unset}" "${LANG-unset}"; cat';
  const stdin = "-%s \\n \\0 \0 'é'\r\n".repeat(20_000);
  const first = await run(where, { cwd: "sub", env: { A: "it's $x", LANG: undefined }, stdin });
  const [sandbox] = first.split(" ");
  expect(first).toBe(`${sandbox} ${box.path("sub")} it's $x unset\n${stdin}`);
  expect(await run("true", { stdin })).toBe("");
  expect(await run(where)).toBe(`${sandbox} ${box.cwd} unset C.UTF-8\n`);
  expect(await run("printf 'ends as a marker starts \\0'")).toBe("ends as a marker starts \0");

  const numbers = Array.from({ length: 12 }, (_, n) => `${n}`);
  expect(await Promise.all(numbers.map((n) => run("sleep 0.1; cat", { stdin: n })))).toEqual(numbers);
  await expect(run("true", { env: { "A;B": "" } })).rejects.toThrow("cannot name a variable");
});
