import { readdirSync, statSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { cli } from "../../../test/support/cli.js";
import { scratch } from "../../../test/support/scratch.js";

const CALL = ["call", "bash_exec", '{"command":"echo hi"}'];
const ANSWER = { code: 0, stdout: "hi\n", stderr: "" };

function cachedFiles(box) {
  const folder = join(box.home, ".handloom/cache/code");
  const names = readdirSync(folder, { recursive: true }).filter((name) => name.endsWith(".cjs"));
  return names.map((name) => join(folder, name));
}

test("a second run takes all of its code from the cache, and so writes none", async () => {
  const box = scratch();
  const inodes = () => cachedFiles(box).map((path) => [statSync(path).ino, statSync(path).mtimeMs]);
  await cli(box, CALL);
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
