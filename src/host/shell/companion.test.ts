import { text } from "node:stream/consumers";
import { expect, test } from "vitest";
import { scratch } from "../../../test/support/scratch.js";
import { openShell } from "../../../test/support/shell.js";

test.each([
  ["cat; echo note >&2", "given", /^note\n$/],
  ["no-such-program", "", /^[^.].*not found/],
  ["if", "", /^[^.].*syntax error/i],
])("the check that `%s` has started leaves no trace in its streams", async (command, stdout, stderr) => {
  const box = scratch();
  const { child } = await (await openShell(box)).shell.startCompanion(command, { cwd: box.cwd });
  child.stdin.on("error", () => {}).end("given");
  expect(await Promise.all([text(child.stdout), text(child.stderr)])).toEqual([stdout, expect.stringMatching(stderr)]);
});
