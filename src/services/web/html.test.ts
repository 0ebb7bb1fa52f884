import { expect, test } from "vitest";
import { workspace } from "../../../test/support/toolbox.js";
import { createCache } from "./cache.js";
import { markdownOf } from "./html.js";

async function convert(html, { signal = new AbortController().signal, limitMs } = {}) {
  const { runtime } = await workspace();
  return markdownOf({ html, url: "https://site.invalid/docs/" }, runtime.host, signal, limitMs);
}

test("a page without html and body tags is still converted", async () => {
  const page = "<!DOCTYPE html><title>Note</title><p>See <a href=a>this</a> <b>now</b>.";
  expect(await convert(page)).toBe("# Note\n\nSee [this](https://site.invalid/docs/a) **now**.");
});

test.each(["<div>", "<", "<!--", "<script ", "<a b='"])("a megabyte of %s gives the bare text", async (piece) => {
  const page = `<style>x{}</style><h1>A &amp; B</h1><p>kept</p>${piece.repeat(1e6 / piece.length)}`;
  expect((await convert(page, { limitMs: 1 })).slice(0, 10)).toBe("A & B\nkept");
});

test("a conversion can be cancelled", async () => {
  await expect(convert("<div>".repeat(1e6), { signal: AbortSignal.timeout(200) })).rejects.toThrow("aborted");
});

test("the cache drops its oldest and its expired values", () => {
  const cache = createCache(25);
  for (const key of "abc") cache.set(key, key, { size: 10 });
  cache.set("d", "d", { size: 0, ttlMs: 0 });
  expect([..."abcd"].map(cache.get)).toEqual([undefined, "b", "c", undefined]);
});
