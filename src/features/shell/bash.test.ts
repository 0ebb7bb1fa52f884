import { chmodSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { bareCall } from "../../../test/support/call.js";
import { confined } from "../../../test/support/network.js";
import { scratch } from "../../../test/support/scratch.js";
import { openShell } from "../../../test/support/shell.js";
import { workspace } from "../../../test/support/toolbox.js";
import { createSecrets } from "../../host/secrets/secrets.js";
import { shell as shellFeature } from "./feature.js";

function toolsOf(parts) {
  const host = { ...parts, secrets: createSecrets(parts.settings) };
  const tools = Object.fromEntries(shellFeature({ host }).tools.map((tool) => [tool.name, tool]));
  async function call(name, args = {}) {
    const output = await tools[name].run((await tools[name].mend?.(args)) ?? args, bareCall());
    const { ok = true, text, logs = [] } = typeof output === "string" ? { text: output } : output;
    return { ok, text: logs.map((log) => (typeof log === "string" ? readFileSync(log) : log)).join("") + text };
  }
  return { tools, call, exec: (command, more) => call("bash_exec", { command, ...more }) };
}

test.each([
  ["echo a", {}, { ok: true, text: "a\n" }],
  ["echo b >&2; echo a; exit 73", {}, { ok: false, text: "a\nb\nexit code 73" }],
  ["echo a; sleep 99", { timeout_ms: 600 }, { ok: false, text: "a\ntimed out after 600 ms, and was stopped" }],
  ["sleep 99 & echo a", {}, { ok: true, text: "a\nWhat it left running is job 1; bash_job_kill stops it." }],
  ["echo &quot;a b&quot; &amp;&amp; echo c", {}, { ok: true, text: "a b\nc\n" }],
  ["echo '&lt;p&gt;'", {}, { ok: true, text: "&lt;p&gt;\n" }],
])("%s", async (command, more, result) => {
  const { exec } = toolsOf(await openShell(scratch()));
  expect(await exec(command, more)).toEqual(result);
});

test("a job is advertised, listed, waited for and killed", async () => {
  const { tools, call, exec } = toolsOf(await openShell(scratch()));
  expect(tools.bash_job_wait.advertised()).toBe(false);
  expect((await exec("sleep 99", { background: true })).text).toBe('{"status":"backgrounded","job_id":1}');
  expect(tools.bash_job_wait.advertised()).toBe(true);
  await exec("echo out; exit 4", { background: true });
  expect(await call("bash_job_wait", { job_id: 2 })).toEqual({
    ok: false,
    text: expect.stringMatching(/^out\njob 2: failed \(exit code 4\), [\d.]+ m?s: echo out; exit 4$/),
  });
  expect((await call("bash_job_list")).text).toMatch(/^job 1: running, .*: sleep 99\njob 2: failed/);
  expect((await call("bash_job_kill", { job_id: 1 })).text).toBe("Stopped job 1.");
  expect((await call("bash_job_kill", { job_id: 1 })).text).toMatch(/^It had already ended. job 1: failed \(killed\)/);
});

test("the alias jobs lists as a read, and kills as exec", async () => {
  const ws = await workspace();
  await ws.call("bash_exec", { command: "sleep 99", background: true });
  ws.runtime.setMode("read-only");
  expect((await ws.call("jobs", {})).text).toMatch(/^job 1: running/);
  expect((await ws.call("jobs", { action: "kill", id: 1 })).text).toMatch(/^permission denied/);
  ws.runtime.setMode("workspace-write");
  expect((await ws.call("Jobs", '{"action": "Kill", "id": "1"}')).text).toBe("Stopped job 1.");
});

test("a blocked write says how to ask, and asking leaves the sandbox", async (context) => {
  const { bash, has, questions } = await confined(context, { answers: ["once"] });
  expect(await bash("touch ~/f")).toContain("unconfined: true");
  await bash("touch ~/f", { unconfined: true });
  expect([questions.length, has("../home/f")]).toEqual([1, true]);
});

test("a command that no sandbox can hold runs outside it", async (context) => {
  const files = { "../bin/apt-get": "#!/bin/sh\ntouch ~/installed\n" };
  const { bash, has, path } = await confined(context, { files, answers: ["once"] });
  chmodSync(path("../bin/apt-get"), 0o755);
  await bash("../bin/apt-get install thing");
  expect(has("../home/installed")).toBe(true);
});

test("ALLOW_BASH=false leaves only the tools that run no command of the model's", async () => {
  const { runtime } = await workspace({ env: { KDEPS_ALLOW_BASH: "false" } });
  const names = runtime.registry.list().map(({ name }) => name);
  expect(names.filter((name) => /^(bash|git)/.test(name))).toEqual(["bashp", "git"]);
});

test("bashp tells what a command would do, and runs nothing", async () => {
  const box = scratch();
  const { text } = await toolsOf(await openShell(box)).call("bashp", { command: "pwd &amp;&amp; touch f" });
  expect(JSON.parse(text)).toMatchObject({
    understood: true,
    read_only: false,
    parts: [
      { command: "pwd", read_only: true },
      { command: "touch f", read_only: false },
    ],
  });
  expect(box.has("f")).toBe(false);
});
