import { readdirSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { cli, launch } from "../support/cli.js";
import { scratch } from "../support/scratch.js";
import { range } from "./support.js";

const FOLDERS = 40;

test("an undo that is killed halfway is finished by the next, or taken back by redo", async () => {
  const space = scratch(Object.fromEntries(range(2000).map((n) => [`d${n % FOLDERS}/${n}`, `${n}`])));
  const look = () => space.sh("find . -printf '%p %m %y\\n' | sort; find . -type f | sort | xargs -r cat");
  space.sh("chmod 750 d1*; chmod 555 d2*");
  const before = look();
  await cli(space, ["call", "bash_exec", '{"command": "chmod -R u+w .; rm -r d*; echo file > d0; ln -s d0 d9"}']);
  const after = look();

  let halfway = 0;
  for (const [finish, wanted] of [
    ["redo", after],
    ["undo", before],
  ]) {
    for (const folders of [3, 20]) {
      const { child, done } = launch(space, ["undo"]);
      while (readdirSync(space.cwd).length < folders && child.exitCode === null) await sleep(1);
      child.kill("SIGKILL");
      await done;
      halfway += look() !== before;
    }
    expect((await cli(space, [finish])).stdout).not.toContain("Left alone");
    expect(look()).toBe(wanted);
  }
  expect(halfway).toBeGreaterThan(0);
  space.sh("chmod -R u+w .");
});
