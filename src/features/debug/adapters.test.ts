import { execFileSync, spawn } from "node:child_process";
import { readFileSync, realpathSync } from "node:fs";
import { delimiter, dirname } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { launch } from "../../../test/support/cli.js";
import { missing, needProgram } from "../../../test/support/programs.js";
import { needSandbox, scratch } from "../../../test/support/scratch.js";
import { workspace } from "../../../test/support/toolbox.js";

// Each has the same function on line 6, prints its total and argument, and spins if it has two arguments.
const files = {
  "a.c": `#include <stdio.h>
#include <unistd.h>

int twice(int n) {
  int big[100] = {[99] = 7};
  return n * 2;
}
int main(int argc, char **argv) {
  int total = 0;
  for (int i = 0; i < 5; i++) total += twice(i);
  printf("total %d %s\\n", total, argv[1]);
  while (argc > 2) usleep(1000);
  return 3;
}`,
  "a.py": `import os, sys, time


def twice(n):
    big = [0] * 99 + [7]
    return n * 2
total = sum([twice(i) for i in range(5)])
print("total", total, sys.argv[1], flush=True)
while len(sys.argv) > 2:
    time.sleep(0.01)
os._exit(3)`,
  "go/go.mod": "module a\ngo 1.21",
  "go/a.go": `package main
import "os"
func twice(n int) int {
  big := make([]int, 100)
  big[99] = 7
  return n * 2
}
func main() {
  total := 0
  for i := 0; i < 5; i++ { total += twice(i) }
  println("total", total, os.Args[1])
  for len(os.Args) > 2 { total++ }
  os.Exit(3)
}`,
};

const config = "[debug]\nenable = true\n[sandbox]\nmode = 'require'\nnetwork = false";

function environmentFor(context, adapter) {
  const path = realpathSync(needProgram(context, adapter));
  if (adapter === "gdb" && Number(/ (\d+)\.\d/.exec(execFileSync(path, ["--version"], { encoding: "utf8" }))[1]) < 14) {
    missing(context, "gdb 14 or later");
  }
  // The Python that has debugpy lies beside it.
  const PATH = adapter === "debugpy" ? dirname(path) + delimiter + process.env.PATH : process.env.PATH;
  // Go interrupts a busy loop by a signal, and a pause could land in its handler.
  return { PATH, GOPROXY: "off", GOTOOLCHAIN: "local", GODEBUG: "asyncpreemptoff=1" };
}

async function project(context, adapter, options = {}) {
  const env = environmentFor(context, adapter);
  const [compiler, ...args] = adapter === "dlv" ? ["go", "telemetry off"] : ["cc", "-g -o a a.c"];
  needProgram(context, compiler);
  const ws = await workspace({ files, config, env, before: ({ sh }) => sh(`${compiler} ${args}`), ...options });
  return { ...ws, debug: (action, more = {}) => ws.text("debug", { action, ...more }) };
}

test.for([
  { adapter: "gdb", program: "a", file: "a.c" },
  { adapter: "lldb-dap", program: "a", file: "a.c", named: true },
  { adapter: "debugpy", program: "a.py", file: "a.py" },
  { adapter: "dlv", program: "go", file: "go/a.go" },
])("$adapter debugs in a sandbox with no network", { timeout: 180_000 }, async (row, context) => {
  const { adapter, program, file, named } = row;
  const { debug } = await project(context, adapter);
  const start = (more) => debug("start", { program, ...(named && { adapter }), ...more });

  const stop = await start({ args: ["a b'$X;"], breaks: [{ file, lines: [6], condition: "n == 3" }] });
  expect(stop).toContain(`Session 1 (${adapter}): ${program} is stopped (breakpoint).`);
  expect(stop).toMatch(/twice at \S+:6\n[^>]*> 6\| +return n \* 2.*\n {2}n = 3\b/s);
  const ref = /big = .*\[ref (\d+)\]/.exec(stop)[1];
  expect(await debug("vars", { ref })).toMatch(/\n {2}6\d more: vars with ref \d+ and offset 40$/);
  expect(await debug("vars", { ref, offset: 99 })).toMatch(/^ {2}\[?99\]? = 7/);
  expect(await debug("eval", { expr: "n + 1" })).toBe("4");
  expect(await debug("eval", { expr: "nope" })).toMatch(/ says: .*nope/);
  expect(await debug("stack")).toMatch(/^#0 \S*twice at \S+:6\n#1 /);
  expect(await debug("threads")).toMatch(/^> \d+ /m);
  expect(await debug("step_out")).toMatch(/is stopped \(step\).\n#0 \S*(main|<module>|<listcomp>) at/);
  expect(await debug("clear")).toBe("There are no breakpoints.");
  expect(await debug("continue")).toMatch(/exited with code 3.\nOutput:\n(.*\n)*total 20 a b'\$X;/);

  expect(await start({ args: ["a", "b"] })).toMatch(/is stopped .*\n#0 \S*(main|<module>) at /);
  expect(await debug("next")).toContain("is stopped (step)");
  expect(await debug("continue", { timeout_ms: 300 })).toContain("is running");
  expect(await debug("pause")).toMatch(/is stopped .*\n {2}total = \d+/s);
  expect(await debug("disconnect")).toBe(`Session 2 (${adapter}): ${program} was ended.`);
});

test("a program cannot write outside the sandbox, and its exception is a stop", async (context) => {
  needSandbox(context);
  const ws = await project(context, "debugpy");
  ws.put({ "out.py": `open("${ws.home}/out", "w")` });
  const stop = await ws.debug("start", { program: "out.py", stop_on_entry: false });
  expect(stop).toMatch(/is stopped \(exception: OSError: .*Read-only file system/);
  expect(ws.has(`${ws.home}/out`)).toBe(false);
});

test("reports a Go program that does not build", async (context) => {
  const ws = await project(context, "dlv");
  ws.put({ "bad.go": 'package main\nimport "nowhere"' });
  expect(await ws.debug("start", { program: "bad.go" })).toMatch(/^dlv says: .*bad\.go:2/s);
});

test("attaching and evaluating there both ask, and the process runs on afterwards", async (context) => {
  const answers = ["no", "once", "no", "once"];
  const questions = [];
  async function onAsk({ question }) {
    questions.push(question);
    return answers.shift();
  }
  const ws = await project(context, "gdb", { onAsk });
  const child = spawn(ws.path("a"), ["a", "b"], { stdio: "ignore" });
  onTestFinished(() => void child.kill("SIGKILL"));
  const { pid } = child;

  expect(await ws.debug("start", { pid })).toBe("permission denied: the user said no.");
  expect(await ws.debug("start", { pid })).toMatch(/is stopped .*main at a\.c:12.*total = 20/s);
  expect(await ws.debug("eval", { expr: "total" })).toBe("permission denied: the user said no.");
  expect(await ws.debug("eval", { expr: "total" })).toBe("20");
  expect(questions[0]).toContain(`outside the sandbox (attaching to process ${pid}, a)`);
  expect(await ws.debug("disconnect")).toBe(`Session 1 (gdb): process ${pid} was left running.`);
  expect(readFileSync(`/proc/${pid}/status`, "utf8")).toMatch(/State:\t[SR].*TracerPid:\t0/s);
});

test("the built command leaves nothing behind after kill -9", async (context) => {
  const stubborn = `import fcntl, signal, time
signal.signal(signal.SIGTERM, signal.SIG_IGN)
lock = open("lock", "w")
fcntl.flock(lock, fcntl.LOCK_EX)
open("started", "w")
time.sleep(300)`;
  const space = scratch({ "a.py": stubborn }, environmentFor(context, "debugpy"));
  space.configure(config);
  const args = { action: "start", program: "a.py", stop_on_entry: false };
  const { child } = launch(space, ["call", "debug", JSON.stringify(args)]);
  const lock = () => space.sh("flock -n lock echo free || echo held").trim();
  await expect.poll(() => space.has("started")).toBe(true);
  expect(lock()).toBe("held");
  child.kill("SIGKILL");
  await expect.poll(lock).toBe("free");
});
