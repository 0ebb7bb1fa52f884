import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { cli, launch } from "../../../test/support/cli.js";
import { scratch } from "../../../test/support/scratch.js";
import { workspace } from "../../../test/support/toolbox.js";

async function scripts(settings = "") {
  const space = await workspace({ config: `[script]\n${settings}` });
  return { ...space, run: (code, input?, more?) => space.call("run_javascript", { code, input }, more) };
}

/** The JavaScript workers that a process has started. */
function workersOf(parent) {
  const lines = execFileSync("ps", ["-A", "-o", "pid=,ppid=,stat=,args="], { encoding: "utf8" }).split("\n");
  const workers = lines.filter((line) => line.includes("javascript.worker")).map((line) => line.trim().split(/\s+/));
  return workers.map(([pid, ppid, state]) => ({ pid, ppid, state })).filter(({ ppid }) => !parent || +ppid === parent);
}

test("gives strings as they are, and other results as JSON", async () => {
  const { run } = await scripts();
  const results = {
    "return input.text": 'a "b"\n語\u{1F600}',
    "return { sum: input.numbers.reduce((a, b) => a + b) } // done": '{"sum":3}',
    "return [2n ** 64n, new Set([1]), new Map([['a', 1]])]": '["18446744073709551616",[1],{"a":1}]',
    "return 'a\\0b'": "a\0b",
    "return [0 / 0, 1 / 0, /a/g, new RangeError('far')]": '["NaN","Infinity","/a/g","RangeError: far"]',
    "console.table([1])": "[1]",
    "return 0 / 0": "NaN",
    "return await Promise.resolve(7)": "7",
    "const input = 5; console.log('n', [input]); return false": "n [5]\nfalse",
    "return null": "(no output)",
    "const late = Promise.reject(1); await 0; return late.catch(() => 'caught')": "caught",
    "1 + 1": "The code returned nothing. End it with a return statement.",
  };
  for (const [code, text] of Object.entries(results)) {
    expect(await run(code, { text: 'a "b"\n語\u{1F600}', numbers: [1, 2] })).toEqual({ ok: true, text });
  }
});

test("says what went wrong, and where", async () => {
  const { run } = await scripts();
  const faults = {
    "\nreturn missing": "ReferenceError on line 2: missing is not defined",
    "(async () => { missing })(); return 1":
      "A promise that nothing awaits failed. ReferenceError on line 1: missing is not defined",
    "return (": expect.stringMatching(/^SyntaxError on line \d/),
    "throw 'no'": 'The script threw "no"',
    "throw 0": "The script threw 0",
    "const f = () => f() + 1; f()": "RangeError on line 1: Maximum call stack size exceeded",
    "await new Promise(() => {})": "The script awaits a promise that never settles. Return a value.",
  };
  for (const [code, text] of Object.entries(faults)) expect(await run(code)).toEqual({ ok: false, text });
});

test("has nothing of the host, nor of an earlier call", async () => {
  const { run } = await scripts();
  await run("globalThis.kept = Array.prototype.kept = 1");
  const probe = `return [typeof require, typeof fetch, typeof std, typeof kept, typeof [].kept,
    console.log.constructor("return typeof process")(), await import("node:fs").then(() => "fs", () => "undefined")]`;
  expect(JSON.parse((await run(probe)).text)).toEqual(Array(7).fill("undefined"));
});

test.each(["for (;;) {}", "for (;;) await 0", "/(a+)+$/.test('a'.repeat(99) + 'b')"])(
  "stops %s on time",
  async (code) => {
    const { run } = await scripts('timeout = "500ms"');
    expect(await run(code)).toEqual({
      ok: false,
      text: "Timed out after 500 ms. Do less work, or raise [script] timeout.",
    });
    expect(await run("return 1")).toEqual({ ok: true, text: "1" });
  },
);

test("holds a script to its memory, also in small pieces", async () => {
  const hoard = "const kept = []; for (let i = 0; i < 4e4; i++) kept.push('x'.repeat(1000) + i); return kept.length";
  const [small, large] = [
    await scripts("max_memory_mb = 24\ntimeout = 0"),
    await scripts("max_memory_mb = 128\ntimeout = 0"),
  ];
  for (const code of [hoard, "let a = null; for (;;) a = { a }", "return new ArrayBuffer(3e7)"]) {
    expect(await small.run(code)).toEqual({
      ok: false,
      text: "The script ran out of memory (24 MB, max_memory_mb). Keep less data at once.",
    });
  }
  expect(await large.run(hoard)).toEqual({ ok: true, text: "40000" });
});

test("limits the input in bytes, and says when it cuts the output", async () => {
  const { run } = await scripts("max_input_bytes = 10\nmax_output_chars = 5");
  expect(await run("return input", "éééé")).toEqual({ ok: true, text: "éééé" });
  expect((await run("return input", "ééééé")).text).toBe(
    "The input is over 10 bytes (max_input_bytes). Send less of it.",
  );
  expect((await run("return 'abcd\\u{1F600}z'")).text).toBe(
    "abcd\n[Cut at 5 of 7 characters (max_output_chars). Return less.]",
  );
});

test("runs no more at once than max_concurrent, and a cancelled script makes room", async () => {
  const { run, runtime } = await scripts("max_concurrent = 1\ntimeout = 0");
  const stop = new AbortController();
  const endless = run("for (;;) {}", null, { signal: stop.signal });
  await expect.poll(() => workersOf(process.pid).length).toBe(1);
  const next = run("return Date.now()");
  await new Promise((resolve) => setTimeout(resolve, 500));
  const stoppedAt = Date.now();
  stop.abort();
  expect(await endless).toEqual({ ok: false, text: "Cancelled by the user." });
  expect(Number((await next).text)).toBeGreaterThanOrEqual(stoppedAt);
  await runtime.close();
  await expect.poll(() => workersOf(process.pid)).toEqual([]);
});

test("is absent when switched off, and while the mode is read-only", async () => {
  const { runtime } = await scripts();
  expect(runtime.dispatcher.has("run_javascript")).toBe(true);
  runtime.setMode("read-only");
  expect(runtime.dispatcher.has("run_javascript")).toBe(false);
  expect((await scripts("enabled = false")).runtime.dispatcher.has("run_javascript")).toBe(false);
});

test("works from the built command", async () => {
  const ended = await cli(scratch(), ["call", "run_javascript", '{"code": "return input * 2", "input": 21}']);
  expect(ended).toEqual({ code: 0, stdout: "42\n", stderr: "" });
});

test("does not outlive a command that is killed", async () => {
  const space = scratch();
  space.configure("[script]\ntimeout = 0");
  const { child } = launch(space, ["call", "run_javascript", '{"code": "for (;;) {}"}']);
  await expect.poll(() => workersOf(child.pid).length).toBe(1);
  const [{ pid }] = workersOf(child.pid);
  await new Promise((resolve) => setTimeout(resolve, 1000));
  child.kill("SIGKILL");
  await expect
    .poll(() => workersOf().some((worker) => worker.pid === pid && !worker.state.startsWith("Z")))
    .toBe(false);
});
