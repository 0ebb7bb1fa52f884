import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { bareTurn } from "../../../test/support/call.js";
import { deadPid, report, undoSpace } from "../../../test/support/undo.js";

const draftOf = (pid, ending = "tmp") => `.handloom-${pid}-0123456789ab.${ending}`;

/** A file tool that means to write `planned`, gets as far as `command`, and whose process is then gone. */
async function abandon(j, planned, command) {
  const plan = new Map(Object.entries(planned).map(([name, text]) => [j.path(name), text && Buffer.from(text)]));
  await j.killDuring(
    (undo, write) => undo.track(bareTurn(), [...plan.keys()], write, { plan }),
    () => j.sh(command),
  );
}

test("half a patch is taken back whole, also after later turns", async () => {
  const j = await undoSpace({ a: "0", gone: "0", late: "0" });
  const planned = { a: "1", gone: undefined, "new/file": "1", late: "1" };
  await abandon(j, planned, `printf 1 > a; rm gone; mkdir new; touch new/${draftOf(deadPid)}`);
  await j.write("a", "2");
  await j.undo.undo();
  expect(await j.undo.undo()).toMatchObject({ restored: ["a", "gone"], removed: ["new"], notCovered: [] });
  expect(j.sh("ls -A; cat *")).toBe("a\ngone\nlate\n000");
});

test("what the user wrote after the kill stays, and the gap is admitted", async () => {
  const j = await undoSpace({ a: "0", b: "0" });
  await abandon(j, { a: "1", b: "1" }, "printf 1 | tee a b");
  j.put({ b: "mine" });
  expect(await j.undo.undo()).toMatchObject({ restored: ["a"], notCovered: [expect.stringContaining("stopped")] });
  expect(j.sh("cat a b")).toBe("0mine");
});

test("undo sweeps the draft of a killed undo, and neither a live process's nor a safe copy", async () => {
  const j = await undoSpace({ a: "0" });
  await j.write("a", "1");
  const kept = [draftOf(process.pid), draftOf(deadPid, "copy")];
  await j.sql("UPDATE turns SET state = 'halfway'");
  j.sh(`touch ${draftOf(deadPid)} ${kept.join(" ")}`);
  await j.undo.undo();
  expect(readdirSync(j.cwd).sort()).toEqual([...kept, "a"].sort());
});

const killCommand = (j, command) =>
  j.killDuring(
    (undo, run) => undo.watch(bareTurn({ title: "killed" }), run),
    () => j.sh(command),
  );

test("a killed command is filed under its own turn by whichever process looks next", async () => {
  const j = await undoSpace({ a: "0", "d/b": "0" });
  await j.run("true");
  await killCommand(j, "rm -r a d; touch new");
  await j.write("later", "1");
  expect(await j.undo.undo()).toMatchObject(report({ removed: ["later"] }));
  expect(await j.undo.undo()).toMatchObject(report({ title: "killed", restored: ["a", "d", "d/b"], removed: ["new"] }));
});

test("what the user saved long after the kill is not taken for the command's", async () => {
  const j = await undoSpace({ gone: "0", mine: "0" });
  await killCommand(j, "rm gone");
  await j.sql("UPDATE calls SET seen = seen - 60000");
  j.put({ mine: "1", new: "1" });
  expect(await j.undo.undo()).toMatchObject(report({ restored: ["gone"], leftAlone: ["mine", "new"] }));
});

test("a file tool that cannot say what it will write is taken back after a kill too", async () => {
  const j = await undoSpace({ "d/a": "0", "d/b": "0" });
  const paths = ["d", "d/a", "d/b"].map(j.path);
  await j.killDuring(
    (undo, write) => undo.track(bareTurn(), paths, write),
    () => j.sh("rm d/a; echo 1 > d/b"),
  );
  expect(await j.undo.undo()).toMatchObject(report({ restored: ["d/a", "d/b"] }));
});

test("two processes in one workspace record each change once", async () => {
  const j = await undoSpace({ a: "0", b: "0" });
  const other = j.open();
  await j.undo.watch(bareTurn({ id: "slow" }), async () => {
    j.put({ a: "1" });
    await other.track(bareTurn({ id: "tool" }), [j.path("b")], async () => j.put({ b: "1" }));
    await other.watch(bareTurn({ id: "quick" }), async () => j.put({ c: "1" }));
    j.put({ a: "2" });
  });
  const turns = (await other.list()).map(({ turn, files }) => [turn, ...files]);
  expect(turns).toEqual([
    ["slow", "a"],
    ["quick", "c"],
    ["tool", "b"],
  ]);
  await other.undo();
  expect(j.read("a")).toBe("0");
});
