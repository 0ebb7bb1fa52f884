import { execSync } from "node:child_process";
import { expect, onTestFinished, test, vi } from "vitest";
import { agent } from "../../../test/support/agent.js";
import { missing } from "../../../test/support/programs.js";
import { calling } from "../../../test/support/scripted-model.js";
import { workspace } from "../../../test/support/toolbox.js";
import { openRuntime } from "../../runtime/runtime.js";

function killingJobs(ws) {
  const { jobs } = ws.runtime.host.shell;
  onTestFinished(async () => {
    for (const { id } of await jobs.list()) await jobs.kill(id);
  });
  return ws;
}

const bash = (command, more = {}) => calling("bash_exec", { command, ...more });

test("stdin is given as it is, and the gate judges it", async () => {
  const ws = await workspace({ deny: ["bash_exec:rm"], files: { a: "" } });
  expect(await ws.text("bash_exec", { command: "cat # all of it", stdin: "it's $HOME\\n\n語" })).toBe(
    "it's $HOME\\n\n語",
  );
  expect((await ws.call("bash_exec", { command: "bash", stdin: "rm a" })).text).toMatch(/^permission denied/);
});

test("git add -p fails with nobody to answer, and works on a terminal", async () => {
  const ws = killingJobs(await workspace({ files: { a: "one\n" } }));
  const git = (command) => execSync(command, { cwd: ws.cwd, env: ws.env, encoding: "utf8" });
  git("git init -q && git add a && echo two >> a");
  expect(await ws.call("bash_exec", { command: "git add -p" })).toEqual({
    ok: false,
    text: expect.stringContaining("tty: true"),
  });
  const started = JSON.parse(await ws.text("bash_exec", { command: "git add -p", tty: true }));
  expect(started).toEqual({
    status: "backgrounded",
    job_id: 1,
    output: expect.stringMatching(/\n\+two\n.*Stage this hunk \[y,n.*\?$/),
  });
  expect(await ws.text("bash_job_send", { job_id: 1, text: "y\n" })).toMatch(/^.*\? y\njob 1: done/);
  expect(git("git diff")).toBe("");
});

test("a REPL gives only what is new, takes Ctrl+C, and can be reached from another process", async () => {
  const ws = killingJobs(await workspace());
  await ws.call("bash_exec", { command: "PS1='> ' exec bash --norc", tty: true });
  const send = async (text) => (await ws.text("bash_job_send", { job_id: 1, text })).replace(/\njob 1.*/, "");
  expect(await send("x=$((6 * 7)); printf 'no\\r\\033[31m%s\\033[0m\\n' $x\n")).toMatch(/^> x=.*\n42\n>$/);
  expect(await send("read -p 'Name? '\n")).toBe("> read -p 'Name? '\nName?");
  expect(await send("\u0003")).toBe("Name? ^C\n>");
  const other = await openRuntime({ cwd: ws.cwd, env: ws.env });
  onTestFinished(other.close);
  expect(await other.call("bash_job_send", { job_id: 1, text: "exit $x\n" })).toMatchObject({
    ok: false,
    text: expect.stringContaining("exit code 42"),
  });
  expect((await ws.call("bash_job_send", { job_id: 1, text: "x" })).text).toContain("nothing was typed");
});

test("a terminal's command that ends gives its screen, with a wrapped secret masked", async () => {
  const ws = await workspace({ env: { MY_TOKEN: "s3cr3t-value-0123456789" } });
  const command = "test -t 1 && stty size; printf '%110s%s\\n' '' $MY_TOKEN; read line; echo got $line; exit 3";
  const { ok, text } = await ws.call("bash_exec", { command, tty: true, stdin: "it\n" });
  expect([ok, text]).toEqual([
    false,
    expect.stringMatching(/40 120\n +\[redacted:MY_TOKEN\]\n(it\n)?got it\nexit code 3$/),
  ]);
});

test("typing to a job that was let out of the sandbox asks again", async (context) => {
  const asked = [];
  const ws = killingJobs(await workspace({ onAsk: ({ question }) => asked.push(question) === 1 }));
  if ((await ws.runtime.host.shell.sandbox()).kind === "none") missing(context, "a working sandbox");
  await ws.call("bash_exec", { command: "cat", tty: true, background: true, unconfined: true });
  expect((await ws.call("bash_job_send", { job_id: 1, text: "x\n" })).text).toMatch(/^permission denied/);
  expect(asked[1]).toContain("job 1 runs outside");
});

test("a job gives its output so far, then only what is new, and its end is told once", async () => {
  const step = (name) => `until test -e ${name}; do sleep 0.02; done`;
  const replies = [
    bash(`echo first; ${step("a")}; echo second; touch printed; ${step("b")}; echo third >&2; exit 3`),
    {
      calls: [
        ["bash_exec", { command: `touch a; ${step("printed")}; sleep 0.2`, timeout_ms: 20_000 }],
        ["bash_job_wait", { job_id: 1, timeout_ms: 1 }],
      ],
    },
    calling("bash_job_wait", { job_id: 1, timeout_ms: 1, all: true }),
    bash("touch b; sleep 2", { timeout_ms: 20_000 }),
    bash("true", { timeout_ms: 20_000 }),
  ];
  const ws = killingJobs(await agent(replies, { config: "[tools.bash]\nbackground_after_ms = 1000" }));
  const { events } = await ws.run();
  const [started, , news, all, waited] = ws.model.results();
  expect(started).toMatch(/^{"status":"backgrounded","job_id":1,"output":"first"}/);
  expect([news, all]).toEqual([
    expect.stringMatching(/^second\njob 1: running/),
    expect.stringMatching(/^first\nsecond\n/),
  ]);
  expect(waited).toBe("[Changed: b (added)]");
  const told = ws.model.requests.at(-1).messages.filter(({ content }) => content?.startsWith("A job has ended"));
  expect(told.map(({ content }) => content)).toEqual([expect.stringMatching(/exit code 3[\s\S]*\nsecond\nthird$/)]);
  expect(events.filter(({ text }) => /^Job 1: failed \(exit code 3\)[\s\S]*third/.test(text))).toHaveLength(1);
});

test("the end of a job that the model then waits for is not told again", async () => {
  const late = async () => {
    ws.put({ go: "" });
    await vi.waitUntil(() => looks.mock.settledResults.some(({ type }) => type === "fulfilled"), { timeout: 20_000 });
    return calling("bash_job_wait", { job_id: 1 });
  };
  const start = bash("until test -e go; do sleep 0.02; done; echo built", { background: true });
  const ws = killingJobs(await agent([start, late]));
  const looks = vi.spyOn(ws.runtime.host.shell.jobs, "logs");
  const { events } = await ws.run();
  expect(ws.model.results()[1]).toMatch(/^built\njob 1: done/);
  expect([...events, ...ws.runtime.takeWarnings()].filter(({ type }) => type === "notice")).toEqual([]);
});

test("the word of a job's end does not repeat output that has all been shown", async () => {
  const start = bash("echo built; until test -e go; do sleep 0.02; done", { background: true });
  const wait = calling("bash_job_wait", { job_id: 1, timeout_ms: 500, all: true });
  const ws = killingJobs(await agent([start, wait]));
  await ws.run();
  expect(ws.model.results()[1]).toMatch(/^built\n/);
  const heard = new Promise((resolve) => ws.runtime.onNotice(resolve));
  ws.put({ go: "" });
  expect(await heard).toMatchObject({ text: expect.stringMatching(/^Job 1: done.*$/) });
  await ws.run();
  expect(JSON.stringify(ws.model.requests.at(-1))).toMatch(/A job has ended\.\\njob 1: done[^\\]*"/);
});

test("the user hears of a job's end between turns", async () => {
  const ws = killingJobs(
    await agent([bash("until test -e go; do sleep 0.02; done; echo built", { background: true })]),
  );
  await ws.run();
  const heard = new Promise((resolve) => ws.runtime.onNotice(resolve));
  ws.put({ go: "" });
  expect(await heard).toMatchObject({ level: "info", text: expect.stringMatching(/^Job 1: done.*\nbuilt$/) });
});

test.each([
  ["go", "    rev_test.go:9: got 2\\n--- FAIL: TestReverse", /got 2\n\d+\| --- FAIL: TestReverse/],
  ["coloured", "\\033[31mFAILED\\033[0m tests/test_a.py::test_b", /\| FAILED tests\/test_a/],
  ["compiler", "a.c:3:1: error: expected a name", /\| a\.c:3:1: error: expected/],
])("a long %s log keeps the failure in its middle", async (_, failure, shown) => {
  const ws = await workspace();
  const passes = 'seq -f "--- PASS: TestError%g (0.00s)" 20000';
  const { text } = await ws.call("bash_exec", { command: `${passes}; printf -- '${failure}\\n'; ${passes}; exit 1` });
  expect(text).toMatch(shown);
  expect(text.length).toBeLessThan(16_000);
});

test("errors that a test logs do not crowd out its failure", async () => {
  const ws = await workspace();
  const noise = 'seq -f "ERROR: retry %g" 20000';
  expect(await ws.text("bash_exec", { command: `${noise}; echo not ok 7; ${noise}` })).toMatch(/20001\| not ok 7/);
});

test("what Node prints about the sandbox's proxy is left out", async () => {
  const noise = "(node:2) [UNDICI-EHPA] Warning: experimental\n(Use `node --trace-warnings ...` to show where)\n";
  expect(await (await workspace()).text("bash_exec", { command: "cat >&2", stdin: `${noise}real\n` })).toBe("real\n");
});
