import { expect, test } from "vitest";
import { scratch } from "../../../test/support/scratch.js";
import { locateRepository } from "./locate.js";

test("agrees with git in a subfolder, a worktree and a submodule", () => {
  const box = scratch({ "src/a": "a" });
  box.gitInit();
  box.sh("git add . && git commit -qm first && git worktree add -q ../tree && git clone -q . ../library");
  box.sh("git -c protocol.file.allow=always submodule add -q ../library vendor");
  for (const folder of [".", "src", "../tree/src", "vendor/src"]) {
    const answer = box.sh(
      `git -C ${folder} rev-parse --path-format=absolute --show-toplevel --git-dir --git-common-dir`,
    );
    const [top, gitDir, commonDir] = answer.split("\n");
    expect(locateRepository(box.path(folder))).toEqual({ top, gitDir, commonDir });
  }
});

test("an empty .git folder or a pointer to nowhere is no repository", () => {
  const box = scratch({ "a/.git/x": "", "b/.git": "gitdir: gone\n" });
  expect([".", "a", "b"].map((folder) => locateRepository(box.path(folder)))).toEqual([
    undefined,
    undefined,
    undefined,
  ]);
});
