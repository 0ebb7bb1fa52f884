import { expect, test } from "vitest";
import { agent } from "../../../test/support/agent.js";
import { cli } from "../../../test/support/cli.js";
import { needSandbox, scratch } from "../../../test/support/scratch.js";
import { calling, scriptedModel } from "../../../test/support/scripted-model.js";
import { workspace } from "../../../test/support/toolbox.js";
import { openSession } from "../../runtime/session.js";

const propose = calling("propose_plan", { plan: "1. Write b" });
const write = calling("write_file", { file_path: "b", content: "x" });

test("any command runs, and neither the files nor git change, also in a sandbox that was kept", async (context) => {
  needSandbox(context);
  const ws = await workspace({ files: { a: "alpha\n", "node_modules/vitest/x": "" } });
  const run = (command) => ws.call("bash_exec", { command });
  await run("git init -q && git add a");
  ws.runtime.setMode("plan");
  expect(await run(`node -p 'fs.readFileSync("a", "utf8").toUpperCase()'`)).toEqual({
    ok: true,
    text: expect.stringContaining("ALPHA"),
  });
  expect(await run("touch $(mktemp) node_modules/.vite-temp/config.mjs")).toMatchObject({ ok: true });
  for (const command of ["echo x > b", "rm a", "git rm --cached a"])
    expect(await run(command)).toEqual({ ok: false, text: expect.stringContaining("The mode is plan") });
  expect(ws.sh("git ls-files; ls . node_modules/.vite-temp")).toBe(
    "a\n.:\na\nnode_modules\n\nnode_modules/.vite-temp:\n",
  );
  ws.runtime.setMode("workspace-write");
  expect(await run("touch b")).toMatchObject({ ok: true });
});

test.each([
  ["a write", "write_file", { file_path: "b", content: "x" }],
  ["a saved fact", "memory_save", { key: "a", value: "b" }],
  ["leaving the sandbox", "bash_exec", { command: "ls", unconfined: true }],
])("%s is denied, whatever the rules allow and the user says", async (_name, tool, args) => {
  const ws = await workspace({ permission: "plan", allow: ["*"], onAsk: () => true });
  expect(await ws.text(tool, args)).toMatch(/^permission denied: the mode is plan/);
});

test("with no sandbox, only a command that is known to read runs", async () => {
  const ws = await workspace({ permission: "plan", files: { a: "alpha" }, config: '[sandbox]\nmode = "off"' });
  expect(await ws.text("bash_exec", { command: "cat a" })).toMatch(/^alpha/);
  expect(await ws.text("bash_exec", { command: "touch b" })).toMatch(/^permission denied.*no sandbox/);
});

test("an approval goes on in the mode of the settings, with the plan as the user edited it", async () => {
  const ws = await agent([propose, write, "Done."], { permission: "plan", config: '[agent]\npermission = "ask"' });
  const questions = [];
  await ws.run("Go.", { ask: (question) => (questions.push(question) === 1 ? "approve\n1. Write b well" : true) });
  expect(questions).toMatchObject([{ plan: "1. Write b" }, { permission: { tool: "write_file" } }]);
  expect(ws.model.results()[0]).toMatch(/edited and approved.*now ask.*\n1. Write b well$/);
  expect(ws.read("b")).toBe("x");
});

test.each([
  ["refuse", /refused.*Ask what should change/],
  ["yes, but use c", /refused.*They said: yes, but use c/],
  [undefined, /Nobody is there/],
])("after the answer %j nothing can be written", async (answer, result) => {
  const ws = await agent([propose, write, "Done."], { permission: "plan" });
  await ws.run("Go.", { ask: () => answer });
  expect(ws.model.results()).toEqual([expect.stringMatching(result), expect.stringMatching(/^permission denied/)]);
});

test("an untrusted project cannot choose plan mode over ask", async () => {
  const files = { ".handloom/config.toml": '[agent]\npermission = "plan"' };
  expect((await workspace({ files, config: '[agent]\npermission = "ask"' })).runtime.mode).toBe("ask");
  expect((await workspace({ files })).runtime.mode).toBe("plan");
});

test("a session that was left in plan mode is resumed in it, until a mode is asked for", async () => {
  const [box, model] = [
    scratch(),
    await scriptedModel(["A plan.", write, "No.", write, "No.", "Well.", write, "Done."]),
  ];
  const run = (...flags) => cli(box, ["-p", "Go.", ...model.flags, ...flags]);
  await run("--permission", "plan");
  expect((await run("--continue")).stderr).toContain("left in plan mode");
  expect((await run("--continue", "--fork")).stderr).toContain("the mode is plan");
  await run("--continue", "--permission", "workspace-write");
  expect(box.has("b")).toBe(false);
  expect([(await run("--continue")).stderr, box.has("b")]).toEqual(["", true]);
});

test.each([
  ["turned on after the last turn", "workspace-write", (ws) => ws.session.setMode("plan"), "plan"],
  ["turned off after the last turn", "plan", (ws) => ws.session.setMode("ask"), "workspace-write"],
  ["ended by an approval", "plan", (ws) => ws.run("Go.", { ask: () => "approve" }), "workspace-write"],
])("a resume knows that plan mode was %s", async (_name, permission, change, mode) => {
  const ws = await agent(["Hello.", propose, "Done."], { permission });
  await ws.run();
  await change(ws);
  ws.runtime.setMode("workspace-write");
  await openSession(ws.runtime, { continue: true });
  expect(ws.runtime.mode).toBe(mode);
});
