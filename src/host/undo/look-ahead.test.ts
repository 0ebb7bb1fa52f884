import { lstatSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { scratch } from "../../../test/support/scratch.js";
import { lookAhead } from "./look-ahead.js";

test("the thread vouches only for folders that are unchanged and hold no folder", async () => {
  const space = scratch({ "same/f": "", "changed/f": "", "emptied/f": "", "parent/f/inner": "" });
  // One name many times over makes the tree large enough for a thread.
  const names = Array(3000).fill("f");
  const folders = ["same", "changed", "emptied", "parent"].map((name) => space.path(name));
  const tree = new Map(
    folders.map((path) => [path, { names, ctimes: names.map(() => lstatSync(`${path}/f`).ctimeMs) }]),
  );
  await sleep(20);
  space.sh("echo x > changed/f; rm emptied/f");

  // Asking settles a folder, so each try starts afresh. The first folder is the last that the thread checks.
  async function verdicts() {
    const isVouchedFor = lookAhead(tree);
    await sleep(500);
    return folders.map(isVouchedFor);
  }
  await expect.poll(verdicts).toEqual([true, false, false, false]);
});
