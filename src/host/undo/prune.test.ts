import { randomBytes } from "node:crypto";
import { statSync } from "node:fs";
import { expect, onTestFinished, test, vi } from "vitest";
import { bareTurn } from "../../../test/support/call.js";
import { undoSpace } from "../../../test/support/undo.js";
import { DAY_MS } from "./archive.js";

function skipDays(days) {
  onTestFinished(() => vi.useRealTimers());
  vi.setSystemTime(Date.now() + days * DAY_MS);
}

test("old turns go, and newer ones can still be undone", async () => {
  const j = await undoSpace({ a: "0" });
  await j.write("a", "1", bareTurn({ id: "old" }));
  skipDays(20);
  await j.write("a", "2", bareTurn({ id: "new" }));
  skipDays(20);
  await j.undo.prune();
  expect((await j.undo.list()).map(({ turn }) => turn)).toEqual(["new"]);
  await j.undo.undo();
  expect(j.read("a")).toBe("1");
});

test("the oldest turns go when the archive is too large, and its file stays small", async () => {
  const j = await undoSpace({}, { archiveBytes: 1e6 });
  const versions = Array.from({ length: 30 }, () => randomBytes(50_000).toString("hex"));
  for (const version of versions) await j.write("a", version);
  expect((await j.undo.list()).length).toBeLessThan(10);
  await j.undo.undo();
  expect(j.read("a")).toBe(versions.at(-2));
  await j.undo.close();
  expect(statSync(`${j.settings.home}/undo/archive.db`).size).toBeLessThan(1.5e6);
});

test("another process's pruning costs neither an idle undo nor a running call its copies", async () => {
  const j = await undoSpace({ a: "a", b: "b" }, { archiveBytes: 0 });
  const turn = bareTurn();
  skipDays(1);
  await j.run("true", turn);
  await j.open().prune();
  await j.undo.watch(turn, async () => {
    j.sh("rm a");
    await j.open().prune();
    j.sh("rm b");
  });
  await j.undo.undo();
  expect([j.read("a"), j.read("b")]).toEqual(["a", "b"]);
});
