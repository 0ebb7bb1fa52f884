import { randomBytes } from "node:crypto";
import fs from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test, vi } from "vitest";
import { bareTurn } from "../../../test/support/call.js";
import { needProgram } from "../../../test/support/programs.js";
import { report, undoSpace } from "../../../test/support/undo.js";

vi.mock("node:fs", async (original) => {
  const real = await original();
  return { ...real, lstatSync: vi.fn(real.lstatSync), watch: vi.fn(real.watch), statfsSync: vi.fn(real.statfsSync) };
});
const { lstatSync, watch, statfsSync } = await import("node:fs");

const tree = Object.fromEntries(Array.from({ length: 200 }, (_, index) => [`${index % 20}/${index}`, "0"]));

test.runIf(process.platform === "linux")("a checkpoint looks only at what changed", async () => {
  const j = await undoSpace(tree);
  await j.run("true");
  lstatSync.mockClear();
  await j.run("printf 1 > 3/3");
  const looked = lstatSync.mock.calls.map(([path]) => path).filter((path) => /\/work\/\d+\/\d+$/.test(path));
  expect(new Set(looked)).toEqual(new Set([j.path("3/3")]));
});

test.for([
  ["too few watches", () => watch.mockImplementation(() => JSON.parse("no space"))],
  ["a network disk", () => statfsSync.mockImplementation((path) => ({ ...fs.statfsSync(path), type: 0x6969 }))],
])("with %s every folder is listed", async ([, hinder]) => {
  onTestFinished(() => void [watch.mockReset(), statfsSync.mockReset()]);
  hinder();
  const j = await undoSpace(tree);
  const changed = [];
  for (const command of ["printf 1 > 3/3", "mv 4 moved; rm moved/*4", "touch moved/new"])
    await j.undo.watch(bareTurn(), async () => j.sh(command), { onChanged: (files) => changed.push(files.length) });
  expect(changed).toEqual([1, 10, 1]);
});

test("a change whose event was lost in a flood is found", async () => {
  const j = await undoSpace({ "quiet/a": "0", "loud/a": "", "loud/b": "" });
  const queue = Number(fs.existsSync("/proc") && fs.readFileSync("/proc/sys/fs/inotify/max_queued_events"));
  let changed = [];
  async function flood() {
    for (let index = 0; index < Math.min(queue, 1e6) + 100; index++)
      fs.utimesSync(j.path(`loud/${"ab"[index % 2]}`), 1, 1);
    j.put({ "quiet/a": "1" });
  }
  await j.undo.watch(bareTurn(), flood, { onChanged: (files) => (changed = files) });
  expect(changed).toEqual(["quiet/a"]);
});

test("a folder that was replaced, or moved and written to, is followed", async () => {
  const j = await undoSpace({ "d/e/a": "0" });
  for (const command of ["rm -r d; mkdir -p d/e", "printf 1 > d/e/b", "mv d f", "printf 2 > f/e/b"])
    await j.run(command);
  const files = (await j.undo.list()).map((turn) => turn.files.join(" "));
  expect(files).toEqual(["f/e/b", "d d/e d/e/b f f/e f/e/b", "d/e/b", "d/e/a"]);
});

test("a write through a hard link counts for every name", async () => {
  const j = await undoSpace({ "d/a": "0", "e/other": "" });
  j.sh("ln d/a e/b");
  let changed = [];
  await j.undo.watch(bareTurn(), async () => j.sh("printf 1 > e/b"), { onChanged: (files) => (changed = files) });
  expect(changed).toEqual(["d/a", "e/b"]);
  await j.undo.undo();
  expect(j.sh("cat d/a e/b; stat -c %h d/a")).toBe("002\n");
});

test("a write through a memory map is filed under its own turn, though another has begun", async (context) => {
  const python = needProgram(context, "python3");
  const j = await undoSpace({ "d/a": "old" });
  await sleep(50);
  await j.run(`${python} -c "import mmap; f = open('d/a', 'r+b'); mmap.mmap(f.fileno(), 0)[:] = b'new'"`);
  await sleep(50);
  await j.run("touch later");
  await j.undo.close();
  expect(await j.open().undo()).toMatchObject(report({ removed: ["later"] }));
  await j.open().undo();
  expect(j.read("d/a")).toBe("old");
});

test("a large log that never rests is not copied each round, and yet comes back whole", async () => {
  const j = await undoSpace({ "app.log": randomBytes(2e6) });
  const log = () => fs.appendFileSync(j.path("app.log"), randomBytes(20_000));
  const stored = async () => (await j.sql("SELECT count(*) AS copies FROM contents WHERE is_list"))[0].copies;
  const turn = bareTurn();
  for (let round = 0; round < 20; round++) {
    await sleep(5);
    log();
    await j.undo.watch(turn, async () => log());
  }
  expect(await stored()).toBeLessThan(8);
  log();
  const last = j.read("app.log", "hex");
  await j.run("rm app.log");
  expect(await j.undo.undo()).toMatchObject(report({ restored: ["app.log"] }));
  expect(j.read("app.log", "hex") === last).toBe(true);
});
