import { expect, test } from "vitest";
import { agent } from "../../../test/support/agent.js";
import { calling } from "../../../test/support/scripted-model.js";
import { workspace } from "../../../test/support/toolbox.js";

const script = (code) => calling("run_tools", { code });

test("inner calls are gated, shown and undone with the turn, and only the result reaches the model", async () => {
  const code = `const read = await Promise.all(["a", "closed"].map((file_path) => tools.cat({ file_path })));
    await tools.write_file({ file_path: "b", content: read[0].text.toUpperCase().slice(3) });
    await tools.bash_exec({ command: "touch c" });
    return read.map(({ ok }) => ok);`;
  const ws = await agent([script(code)], { files: { a: "alpha\n", closed: "gamma\n" }, deny: ["read_file:closed"] });
  const { events, end } = await ws.run();
  expect(ws.model.results()).toEqual([
    expect.stringMatching(/^\[true,false\]\n\[1 of 4 calls failed\. cat: permission denied/),
  ]);
  expect(JSON.stringify(ws.model.requests)).not.toMatch(/alpha|gamma/);
  expect(events.filter(({ type }) => type === "tool_start").map(({ name }) => name)).toEqual([
    "run_tools",
    "read_file",
    "read_file",
    "write_file",
    "bash_exec",
  ]);
  expect([ws.read("b"), end.denied, end.changed]).toEqual(["ALPHA", 1, ["b", "c"]]);
  const { lines } = await ws.runtime.host.store.transcripts.read(end.session, 100);
  expect(lines.find(({ trace }) => trace?.calls).trace).toMatchObject({
    diffs: [{ path: "b" }],
    changed: { first: ["c"] },
    calls: { length: 4 },
  });
  await ws.call("snapshots", { action: "undo" });
  expect(await ws.text("list_files")).toBe("a\nclosed");
});

test("an inner call can ask, and the wait is not the script's time", async () => {
  const onAsk = () => new Promise((resolve) => setTimeout(resolve, 2500, "once"));
  const ws = await workspace({ permission: "ask", onAsk, config: '[script]\ntimeout = "200ms"' });
  await ws.call("run_tools", { code: "return 1" });
  expect(await ws.text("run_tools", { code: 'return (await tools.write_file({ path: "a", content: "x" })).ok' })).toBe(
    "true",
  );
});

test("reads run together, and a call that nobody awaits is still made", async () => {
  let [running, most] = [0, 0];
  async function run() {
    most = Math.max(most, ++running);
    await new Promise((resolve) => setTimeout(resolve, 50));
    return { text: "", details: { value: running-- } };
  }
  const tools = [{ name: "probe", description: "Probes.", parameters: { type: "object" }, clearance: "read", run }];
  const ws = await workspace({ tools });
  await ws.call("run_tools", {
    code: 'await Promise.all([1, 2, 3].map(() => tools.probe())); tools.touch({ path: "late" }); return 1',
  });
  expect([most, ws.read("late")]).toEqual([3, ""]);
});

test("what a script has read is not seen, so it cannot be dropped by a whole write", async () => {
  const replies = [
    script('await tools.read_file({ path: "a" })'),
    calling("write_file", { path: "a", content: "new\n" }),
  ];
  const { run, model, read } = await agent(replies, { files: { a: "one\ntwo\n" } });
  await run();
  expect([model.results()[1], read("a")]).toEqual([
    expect.stringContaining("2 lines that you have not seen"),
    "one\ntwo\n",
  ]);
});

test("time, calls and depth are bounded, and a failure says what had run", async () => {
  const ws = await workspace({ config: '[script]\ntimeout = "150ms"\nmax_calls = 3' });
  const run = (code) => ws.call("run_tools", { code });
  expect(await run("for (;;) await tools.list_files()")).toEqual({
    ok: false,
    text: expect.stringMatching(/may make 3 calls[\s\S]*had made 3 calls/),
  });
  expect(await run("await tools.list_files(); for (;;) {}")).toEqual({
    ok: false,
    text: expect.stringMatching(/^Timed out/),
  });
  expect((await run("return (await tools.run_tools({ code: 'return 1' })).text")).text).toMatch(/cannot start another/);
  expect((await run("return typeof input + typeof fetch")).text).toBe("undefinedundefined");
});

test("a cancelled script makes no more calls", async () => {
  const code = 'await tools.bash_exec({ command: "echo up; sleep 30" }); await tools.touch({ path: "late" })';
  const ws = await agent([script(code)]);
  await ws.run("Go.", { onEvent: ({ type }) => type === "tool_progress" && ws.session.interrupt() });
  expect(ws.model.results()[0]).toContain("Cancelled");
  expect(await ws.text("list_files")).toBe("The folder is empty.");
});

test("a subagent's script has only that agent's tools", async () => {
  const files = { ".claude/agents/team/looker.md": "---\ntools: run_tools, read_file\n---\nLook." };
  const replies = [
    calling("delegate", { agent: "looker", task: "Go." }),
    script('return (await tools.touch({ path: "a" })).text'),
  ];
  const { run, model } = await agent(replies, { files });
  await run();
  expect(model.requests[2].messages.at(-1).content).toMatch(/^permission denied: this agent may not use write_file/);
});

test("a script that runs out of time is told the whole limit", async () => {
  const { text } = await workspace({ config: 'script.timeout = "50ms"' });
  const code = "await tools.list_files(); for (;;);";
  expect(await text("run_tools", { code })).toMatch(
    /^Timed out after 500 ms\. Do less work, or raise \[script\] timeout/,
  );
});
