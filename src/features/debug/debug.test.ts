import { readdirSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { workspace } from "../../../test/support/toolbox.js";

const ADAPTER = fileURLToPath(new URL("../../../test/support/debug-adapter.mjs", import.meta.url));
const STOPPED = "Session 1 (toy): a.toy is stopped (entry).\n#0 main at a.toy:2";

async function toy(script, { settings = "", config = "", ...options } = {}) {
  const ws = await workspace({
    files: { "a.toy": "\uFEFFone\r\ntwo\r\n", "a.py": "", "a.c": "" },
    config: `[debug]\nenable = true\n${settings}
      [debug.adapters.toy]
      command = "'${process.execPath}' '${ADAPTER}'"
      extensions = [".toy"]
      launch = { script = "${script}", nested = { list = [1, true] } }
      ${config}`,
    ...options,
  });
  const debug = (action, args = {}, more = {}) => ws.call("debug", { action, ...args }, more);
  const text = async (action, args = {}) => (await debug(action, args)).text;
  const command = ws.runtime.commands().find(({ name }) => name === "debug");
  const overview = async () => (await command.run("")).text;
  const leftovers = () => readdirSync(ws.tmp).filter((name) => name.startsWith("dap-"));
  return {
    ...ws,
    debug,
    text,
    overview,
    leftovers,
    start: (args = {}) => text("start", { program: "a.toy", ...args }),
  };
}

test("exists only when the user, or a trusted project, enables it", async () => {
  const files = { ".handloom/config.toml": "[debug]\nenable = true" };
  const sessions = async (options) => (await (await workspace(options)).call("debug", { action: "sessions" })).ok;
  expect([await sessions({}), await sessions({ files }), await sessions({ files, trust: true })]).toEqual([
    false,
    false,
    true,
  ]);
});

test("chooses a configured adapter by extension, and understands other names for things", async () => {
  const ws = await toy("stop");
  expect(await ws.text("launch", { program: "a.toy" })).toBe(`${STOPPED}\n  1| one\n> 2| two`);
  expect(await ws.text("break", { file_path: "a.toy", line: 2 })).toBe("a.toy:2");
});

test.each([{ breaks: ["a.toy:2"] }, { breaks: [{ file: "a.toy", line: 2 }] }, { line: 2 }])(
  "starts with the breakpoint %j",
  async (args) => {
    const ws = await toy("stop");
    await ws.start(args);
    expect(await ws.text("breaks")).toBe("a.toy:2");
  },
);

test("says what became of each breakpoint", async () => {
  const ws = await toy("stop");
  const unplaced = "a.toy:50 (not placed: no code there yet)";
  expect(await ws.start({ breaks: [{ file: "a.toy", lines: [50] }] })).toContain(`\nBreakpoints:\n${unplaced}`);
  expect(await ws.text("break", { file: "a.toy", lines: [1], condition: "x" })).toBe(
    `${unplaced}\na.toy:2 if x (moved from 1)`,
  );
  expect(await ws.text("clear", { file: "a.toy", lines: [2] })).toBe(unplaced);
});

test("does not show source that is closed to reading", async () => {
  const ws = await toy("stop", { deny: ["read_file:*.toy"] });
  expect(await ws.start()).toBe(`${STOPPED}\n(its source is closed to reading)`);
});

test("inspects in read-only mode, but neither controls nor evaluates", async () => {
  const ws = await toy("stop");
  await ws.start();
  ws.runtime.setMode("read-only");
  for (const action of ["stack", "vars", "output", "breaks", "sessions", "wait"]) {
    expect((await ws.debug(action)).ok).toBe(true);
  }
  for (const action of ["eval", "break", "clear", "continue", "next", "step_in", "step_out", "pause", "disconnect"]) {
    expect(await ws.text(action)).toMatch(/^permission denied/);
  }
  expect(await ws.start()).toMatch(/^permission denied/);
});

test("puts the launched command to the shell's rules and hardstops", async () => {
  const ws = await toy("stop", { deny: ["bash_exec:python3 a.py *"] });
  expect(await ws.start({ program: "a.py", args: ["a b"] })).toMatch(
    /^permission denied: a rule denies running `python3 a.py/,
  );
  // The toy adapter runs nothing.
  expect(await ws.start({ adapter: "toy", program: "/bin/rm", args: ["-rf", ws.home] })).toMatch(
    /^permission denied: the command amounts to/,
  );
});

test("a program that only reads does not vouch for a condition", async () => {
  const ws = await toy("stop", { permission: "ask" });
  const breaks = [{ file: "a.toy", lines: [1], condition: "launch()" }];
  expect(await ws.start({ adapter: "toy", program: "/bin/cat" })).toContain("is stopped");
  expect(await ws.start({ adapter: "toy", program: "/bin/cat", breaks })).toMatch(/^permission denied/);
});

test("refuses runInTerminal", async () => {
  const ws = await toy("terminal");
  expect(await ws.start()).toBe("Session 1 (toy): a.toy has ended.\nOutput:\nfalse: Handloom refuses runInTerminal");
});

test("keeps a bounded, clean end of the output", async () => {
  const ws = await toy("flood");
  expect(await ws.start()).toMatch(/exited with code 0.\nOutput:\n\[961 earlier lines\]\nline 962\n/);
  const [dropped, ...lines] = (await ws.text("output")).split("\n");
  expect(dropped).toMatch(/^\[80\d earlier lines\]$/);
  expect([lines.length, lines[0], lines.at(-1)]).toEqual([200, "line 802", `${"x".repeat(500)}… [line clipped]`]);
});

test("a wait ends at its limit or when cancelled, and the session lives on in /debug", async () => {
  const secret = "dummy-0123456789abcdef";
  const ws = await toy("run", { env: { SHOP_TOKEN: secret } });
  const running = "Session 1 (toy): a.toy is running.";
  expect(await ws.start({ args: [secret], timeout_ms: 50, file: "a.toy", lines: [2] })).toContain(running);
  expect(await ws.debug("wait", { timeout_ms: 600_000 }, { signal: AbortSignal.timeout(200) })).toEqual({
    ok: false,
    text: `${running} Use action "wait" or "pause".\nCancelled by the user.`,
  });
  expect(await ws.text("vars")).toBe(`${running} Use action "pause" first.`);
  expect(await ws.overview()).toBe(`${running}\nBreakpoints:\na.toy:2\nOutput:\ntoken [redacted:SHOP_TOKEN]`);
});

test("cancelling a start ends an adapter that never answers", async () => {
  const ws = await toy("stop", { config: '[debug.adapters.debugpy]\ncommand = "sleep 300"' });
  const result = await ws.debug("start", { program: "a.py" }, { signal: AbortSignal.timeout(1500) });
  expect([result, ws.leftovers()]).toEqual([{ ok: false, text: "Cancelled by the user." }, []]);
});

test("caps the live sessions, and a dead one frees its place", async () => {
  const ws = await toy("stop", { settings: "max_sessions = 1" });
  const both = await Promise.all([ws.start(), ws.start()]);
  expect(both).toContain('The limit is 1 live debug session. End one with action "disconnect".');
  expect(await ws.text("next")).toBe("Session 1 (toy): a.toy was lost, since toy ended.\nOutput:\nout of memory");
  expect(await ws.start()).toMatch(/^Session 2 .* is stopped/);
  expect(await ws.text("stack", { session: 7 })).toBe("There is no session 7. There are: 1, 2.");
});

test("reaps an idle session", async () => {
  const ws = await toy("stop", { settings: 'idle_timeout = "200ms"' });
  await ws.start();
  await expect.poll(ws.leftovers).toEqual([]);
  expect(await ws.text("stack")).toBe(
    'Session 1 (toy): a.toy was ended after 200 ms unused. Use action "start" again.',
  );
  expect(await ws.overview()).toBe("There is no live debug session.");
});

test("a missing adapter yields the command that installs it", async () => {
  const ws = await toy("stop", { env: { PATH: "/nowhere" } });
  expect(await ws.start({ program: "a.py" })).toMatch(
    /^debugpy did not start \(.*not found\). To install it: python3 -m pip install debugpy$/,
  );
  expect(await ws.start({ program: "." })).toMatch(/^dlv did not start .* go install /);
  expect(await ws.start({ program: "/bin/true" })).toMatch(/^(\S+ did not start .* conda install .*\n?){2}$/);
  expect(ws.leftovers()).toEqual([]);
});

test.each([
  [{ action: "start" }, "start needs a program to launch, or a pid to attach to."],
  [
    { action: "start", program: "a.c" },
    "a.c is not executable, and no adapter claims it. Build it, or name an adapter.",
  ],
  [{ action: "start", program: "a.toy", adapter: "x" }, expect.stringContaining("There are: toy, gdb, lldb-dap,")],
  [{ action: "start", program: "a.tyo" }, expect.stringContaining("a.tyo does not exist.")],
  [{ action: "next" }, 'There is no debug session. Begin one with action "start".'],
])("explains %j", async (args, text) => {
  expect(await (await toy("stop")).call("debug", args)).toEqual({ ok: false, text });
});

test("an adapter that meets a limit before its first answer is told which", async () => {
  const command = `sh -c 'printf \\"Content-Length: 900000000\\\\r\\\\n\\\\r\\\\n\\"; head -c 129000000 /dev/zero; sleep 20'`;
  const ws = await toy("stop", { settings: `[debug.adapters.big]\ncommand = "${command}"` });
  expect(await ws.start({ adapter: "big" })).toMatch(/^big did not start \(.*128 MB\)/);
});
