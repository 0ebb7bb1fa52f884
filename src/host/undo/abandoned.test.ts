import { spawnSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { bareTurn } from "../../../test/support/call.js";
import { undoSpace } from "../../../test/support/undo.js";
import { openArchive } from "./archive.js";

const { pid: deadPid } = spawnSync("true");
const draftOf = (pid, ending = "tmp") => `.handloom-${pid}-0123456789ab.${ending}`;

/** A file tool that means to write `planned`, gets as far as `command`, and whose process is then gone. */
async function abandon(j, planned, command) {
  const plan = new Map(Object.entries(planned).map(([name, text]) => [j.path(name), text && Buffer.from(text)]));
  await new Promise((reached) => {
    void j.open().track(bareTurn(), [...plan.keys()], () => new Promise(() => reached(j.sh(command))), plan);
  });
  const db = await openArchive(j.settings.home);
  db.run("UPDATE calls SET pid = ?", deadPid);
  db.close();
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
  j.sh(`touch ${draftOf(deadPid)} ${kept.join(" ")}`);
  await j.undo.undo();
  expect(readdirSync(j.cwd).sort()).toEqual([...kept, "a"].sort());
});
