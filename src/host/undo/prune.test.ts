import { randomBytes } from "node:crypto";
import { statSync } from "node:fs";
import { expect, onTestFinished, test, vi } from "vitest";
import { bareTurn } from "../../../test/support/call.js";
import { undoSpace } from "../../../test/support/undo.js";
import { DAY } from "../../core/index.js";

function skipDays(days) {
  onTestFinished(() => vi.useRealTimers());
  vi.setSystemTime(Date.now() + days * DAY);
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

test("objects that git has dropped are kept for as long as a turn may need them", async () => {
  const j = await undoSpace({ a: "a" });
  j.gitInit();
  j.sh("git add a; git commit -qm one; git checkout -qb wip; git commit -qm two --allow-empty; git checkout -q main");
  const commit = j.sh("git rev-parse wip").trim();
  const isKept = () => j.sh(`find ~/.handloom/undo/git -name ${commit.slice(2)}`) !== "";
  const kept = [];
  await j.write("b", "old");
  for (const [days, command] of [
    [20, "git branch -D wip; git reflog expire --expire=now --all; git gc -q --prune=now"],
    [20, "echo 1 > b"],
    [20, "echo 2 > b"],
  ]) {
    skipDays(days);
    await j.run(command);
    kept.push(isKept());
  }
  expect(kept).toEqual([true, true, false]);
  await j.run("rm -rf .git a");
  await j.undo.undo();
  expect(j.sh("git status --porcelain a; git log --format=%s")).toBe("one\n");
});
