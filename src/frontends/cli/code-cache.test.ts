import { execFile } from "node:child_process";
import { cpSync, readdirSync, rmSync, statSync, symlinkSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { BIN, cli } from "../../../test/support/cli.js";
import { scratch } from "../../../test/support/scratch.js";
import { calling, scriptedModel } from "../../../test/support/scripted-model.js";

const CALL = ["call", "bash_exec", '{"command":"echo hi"}'];
const ANSWER = { code: 0, stdout: "hi\n", stderr: "" };

function cachedFiles(box) {
  const folder = join(box.home, ".handloom/cache/code");
  const names = readdirSync(folder, { recursive: true }).filter((name) => name.endsWith(".cjs"));
  return names.map((name) => join(folder, name));
}

test.for([0, 1100])("after a run that worked for %i ms, the next takes all of its code from the cache", async (ms) => {
  const box = scratch({
    "work.cjs": `setTimeout(() => { for (const end = Date.now() + ${ms}; Date.now() < end; ); })`,
  });
  const inodes = () => cachedFiles(box).map((path) => [statSync(path).ino, statSync(path).mtimeMs]);
  const slowCall = CALL.with(2, `{"command":"sleep ${ms / 1000}"}`);
  await cli(box, slowCall, { env: { NODE_OPTIONS: "--require ./work.cjs" } });
  const first = inodes();
  expect(first.length).toBeGreaterThan(10);
  expect([await cli(box, CALL), inodes()]).toEqual([ANSWER, first]);
});

test("a damaged cache is replaced, and another build's is removed", async () => {
  const box = scratch({ "../home/.handloom/cache/code/older/a.cjs": "" });
  await cli(box, CALL);
  const files = cachedFiles(box);
  expect(files.filter((path) => path.includes("older"))).toEqual([]);
  for (const [index, path] of files.entries()) {
    if (index % 2) truncateSync(path, statSync(path).size >> 1);
    else writeFileSync(path, "junk");
  }
  expect(await cli(box, CALL)).toEqual(ANSWER);
  expect(files.filter((path) => statSync(path).size === 4)).toEqual([]);
});

test("a command that needs no state makes no home folder", async () => {
  const box = scratch();
  await cli(box, ["--version"]);
  expect(box.has("../home/.handloom")).toBe(false);
});

test("a build that is replaced while it runs says so", async () => {
  const box = scratch({ "../my app/package.json": '{"type": "module"}' });
  const dist = box.path("../my app/dist");
  cpSync(join(BIN, ".."), dist, { recursive: true });
  symlinkSync(join(BIN, "../../node_modules"), join(dist, "../node_modules"));
  function upgrade() {
    rmSync(dist, { recursive: true });
    return calling("calculator", { expression: "1 + 1" });
  }
  const model = await scriptedModel([upgrade]);
  await promisify(execFile)(process.execPath, [join(dist, "handloom.cjs"), ...model.flags, "-p", "Add"], box);
  expect(model.results()).toEqual([
    "Handloom was upgraded or removed while it ran. Start it again, with --continue to go on.",
  ]);
});
