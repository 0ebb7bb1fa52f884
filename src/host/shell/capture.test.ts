import { expect, test } from "vitest";
import { bareCall } from "../../../test/support/call.js";
import { scratch } from "../../../test/support/scratch.js";
import { heartbeat, isBeating, openSandbox, openShell } from "../../../test/support/shell.js";

const sh = (script) => ["sh", "-c", script];

test("passes input and variables, and gives raw output", async () => {
  const { shell } = await openShell(scratch());
  const argv = sh(String.raw`cat; printf '\033[1m\r%s' "$A" > /dev/stderr; exit 3`);
  expect(await shell.capture({ argv, stdin: "é\n", env: { A: "$(a)" } }, bareCall())).toEqual({
    code: 3,
    stdout: "é\n",
    stderr: "\x1b[1m\r$(a)",
    timedOut: false,
    truncated: false,
  });
});

test("keeps the start of long output, and does not mind unread input", async () => {
  const { shell } = await openShell(scratch());
  const request = { argv: ["seq", "100000"], maxBytes: 4, stdin: "x".repeat(1e6) };
  expect(await shell.capture(request, bareCall())).toMatchObject({ code: 0, stdout: "1\n2\n", truncated: true });
});

test("times out with the output so far", async () => {
  const { shell } = await openShell(scratch());
  const result = await shell.capture({ argv: sh("echo begun; sleep 99"), timeoutMs: 700 }, bareCall());
  expect(result).toMatchObject({ code: 143, stdout: "begun\n", timedOut: true });
});

test("names a program that is missing", async () => {
  const { shell } = await openShell(scratch());
  await expect(shell.capture({ argv: ["no-such-program"] }, bareCall())).rejects.toThrow(
    "no-such-program is not installed",
  );
  const { code, stderr } = await shell.capture({ argv: ["/no/such-program"] }, bareCall());
  expect([code === 0, stderr]).toEqual([false, expect.stringContaining("such-program")]);
});

test("is confined unless told otherwise", async (context) => {
  const box = scratch();
  const { shell } = await openSandbox(context, box);
  await shell.capture({ argv: sh("touch ~/a") }, bareCall());
  await shell.capture({ argv: sh("touch ~/b"), grant: { isUnconfined: true } }, bareCall());
  expect([box.has("../home/a"), box.has("../home/b")]).toEqual([false, true]);
});

test("what it leaves behind is no job, and ends on closing", async () => {
  const box = scratch({ beat: "" });
  const { shell } = await openShell(box);
  await shell.capture({ argv: sh(`${heartbeat("beat")} &`) }, bareCall());
  expect([await isBeating(box, "beat"), shell.jobs.any()]).toEqual([true, false]);
  await shell.close();
  expect(await isBeating(box, "beat")).toBe(false);
});

test("a program whose whole output is needed is stopped once that cannot be kept", async () => {
  const { shell } = await openShell(scratch());
  const request = { argv: ["yes"], maxBytes: 4, endsWhenFull: true };
  expect(await shell.capture(request, { signal: AbortSignal.any([]) })).toMatchObject({
    stdout: "y\ny\n",
    truncated: true,
  });
});
