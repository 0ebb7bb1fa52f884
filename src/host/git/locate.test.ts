import { expect, test } from "vitest";
import { scratch } from "../../../test/support/scratch.js";
import { locateRepository, originOf } from "./locate.js";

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

test.each([
  ["git@example.com:Acme/Shop.git", "example.com/acme/shop"],
  ["https://me:dummy@example.com/acme/shop/", "example.com/acme/shop"],
  ["ssh://git@example.com:2222/acme/shop.git", "example.com/acme/shop"],
  ["../shop", undefined],
  ["file:///srv/shop.git", undefined],
])("the origin %s is %s", (url, origin) => {
  const box = scratch();
  box.gitInit();
  box.sh(`git remote add fork git@example.com:me/fork && git remote add origin ${url}`);
  expect(originOf(locateRepository(box.cwd))).toBe(origin);
});
