import { expect, test } from "vitest";
import { scratch } from "../../../test/support/scratch.js";
import { locateRepository } from "./locate.js";
import { originOf } from "./origin.js";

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
