import { readdirSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { describe, expect, test } from "vitest";
import { bareCall } from "../../../test/support/call.js";
import { needProgram } from "../../../test/support/programs.js";
import { scratch } from "../../../test/support/scratch.js";
import { heartbeat, isBeating, openShell } from "../../../test/support/shell.js";
import { dropLog } from "./excerpts.js";

const shown = (call) => call.updates.map(({ text }) => text).join("");

describe.each(["workspace-write", "danger-full-access"])("in %s", (name) => {
  const mode = () => name;

  test("gives both streams and the exit code", async () => {
    const { run } = await openShell(scratch(), { mode });
    const command = "echo a; echo b > /dev/stdout; echo c >&2; echo d > /dev/stderr; exit 73";
    expect(await run(command)).toEqual({ status: "exited", code: 73, stdout: "a\nb\n", stderr: "c\nd\n" });
  });

  test("waits for no input, terminal, pager or editor", async () => {
    const box = scratch({}, { PAGER: "sleep 99", EDITOR: "sleep 99" });
    const { run } = await openShell(box, { mode });
    const { stdout } = await run("cat; read x; echo paged | $PAGER; $EDITOR f; (: < /dev/tty) || echo no terminal");
    expect(stdout).toBe("paged\nno terminal\n");
  });

  test("survives a command that signals its own group", async () => {
    const { run } = await openShell(scratch(), { mode });
    expect(await run("echo up; kill 0")).toEqual({ status: "exited", code: 143, stdout: "up\n", stderr: "" });
  });

  test("cancelling ends the whole tree and keeps the last words", async (context) => {
    needProgram(context, "setsid");
    const box = scratch();
    const { run, shell } = await openShell(box, { mode });
    const cancel = new AbortController();
    const children = `${heartbeat("a")} & setsid ${heartbeat("b")} & env -i setsid ${heartbeat("c")} &`;
    const result = run(`trap 'echo bye' TERM; echo begun; ${children} wait`, {}, bareCall({ signal: cancel.signal }));
    await expect.poll(() => ["a", "b", "c"].every(box.has)).toBe(true);
    cancel.abort();
    expect(await result).toMatchObject({ status: "cancelled", stdout: "begun\nbye\n" });
    expect(await Promise.all(["a", "b", "c"].map((file) => isBeating(box, file)))).toEqual([false, false, false]);
    expect(await shell.jobs.list()).toEqual([]);
  });

  test("a timeout keeps the output so far", async () => {
    const { run } = await openShell(scratch(), { mode });
    expect(await run("echo begun; sleep 99", { timeoutMs: 700 })).toMatchObject({
      status: "timed out",
      stdout: "begun\n",
    });
  });

  test.for(["sleep 99 &", "setsid sleep 99 >/dev/null 2>&1 &", "env -i sleep 99 &"])(
    "%s leaves a job",
    async (child, context) => {
      needProgram(context, "setsid");
      const { run, shell } = await openShell(scratch(), { mode });
      expect(await run(`${child} echo up`)).toMatchObject({ status: "exited", code: 0, stdout: "up\n", jobId: 1 });
      expect(await shell.jobs.countRunning()).toBe(1);
      await shell.jobs.kill(1);
      expect(await shell.jobs.list()).toMatchObject([{ id: 1, state: "failed", stopped: "killed" }]);
    },
  );
});

test("logs are private, and are all that a command leaves", async () => {
  const { shell } = await openShell(scratch());
  (await shell.run({ command: "true" }, bareCall())).logs.forEach(dropLog);
  const { logs } = await shell.run({ command: "seq 100000" }, bareCall());
  expect(logs.map((log) => statSync(log).mode & 0o777)).toEqual([0o600, 0o600]);
  await shell.close();
  expect(readdirSync(dirname(logs[0]))).toHaveLength(2);
});

test("live output is contiguous, across a split character too", async () => {
  const { run } = await openShell(scratch());
  const call = bareCall();
  await run(String.raw`printf 'one \303'; sleep 0.3; printf '\251 two'`, {}, call);
  expect(shown(call)).toBe("one é two");
});

test("live output skips whole lines of a flood, and the log has them all", async () => {
  const { run } = await openShell(scratch());
  const call = bareCall();
  const { stdout } = await run("seq -f '<%07g>' 900000", {}, call);
  expect(stdout).toHaveLength(9_000_000);
  expect(shown(call).length).toBeLessThan(stdout.length / 2);
  expect(shown(call).replace(/<\d{7}>\n/g, "")).toBe("");
});

test("runs in the folder given, and names one that is missing", async () => {
  const box = scratch({ "a b/f": "" });
  const { run } = await openShell(box);
  expect((await run("pwd", { cwd: "a b" })).stdout).toBe(`${box.path("a b")}\n`);
  await expect(run("pwd", { cwd: "nowhere" })).rejects.toThrow("nowhere is not a folder");
});

test("refuses a command too long for the system", async () => {
  const { run } = await openShell(scratch());
  await expect(run(`echo ${"x".repeat(3_000_000)}`)).rejects.toThrow("The command is too long");
});

test("closing ends what runs in the foreground, and spares jobs", async () => {
  const box = scratch();
  const { run, shell } = await openShell(box);
  await run("sleep 99", { background: true });
  const result = run("touch begun; sleep 99");
  await expect.poll(() => box.has("begun")).toBe(true);
  await shell.close();
  expect((await result).code).toBe(143);
  expect(await shell.jobs.countRunning()).toBe(1);
});
