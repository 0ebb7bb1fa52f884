import { appendFileSync } from "node:fs";
import { expect, test } from "vitest";
import { bareTurn } from "../../../test/support/call.js";
import { undoSpace } from "../../../test/support/undo.js";

/** A log that has grown between each two of several commands. */
async function withBusyLog() {
  const space = await undoSpace({ "app.log": "x".repeat(2000) }, { largeBytes: 1000 });
  for (let line = 0; line < 6; line++) {
    await space.run("sleep 0.03");
    appendFileSync(space.path("app.log"), `\n${line}`);
  }
  return { ...space, whole: space.read("app.log") };
}

test("a busy file that is removed comes back with its last bytes", async () => {
  const { run, undo, read, whole } = await withBusyLog();
  await run("rm app.log");
  expect([(await undo.undo()).notCovered, read("app.log")]).toEqual([[], whole]);
});

test("so does one that a command names and overwrites", async () => {
  const { sh, undo, read, whole } = await withBusyLog();
  const command = "seq 1000 > app.log";
  await undo.watch(bareTurn(), async () => sh(command), { command });
  expect([(await undo.undo()).notCovered, read("app.log")]).toEqual([[], whole]);
});

test("where the last writes were not copied, undo says so", async () => {
  const { run, undo, read, whole } = await withBusyLog();
  await run("echo new > app.log");
  expect((await undo.undo()).notCovered).toEqual([expect.stringContaining("the last writes to app.log")]);
  expect(whole.startsWith(read("app.log"))).toBe(true);
});
