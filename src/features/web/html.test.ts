import { expect, test } from "vitest";
import { workspace } from "../../../test/support/toolbox.js";
import { markdownOf } from "./html.js";

async function convert(html, { signal = new AbortController().signal, limitMs } = {}) {
  const { runtime } = await workspace();
  return markdownOf({ html, url: "https://site.invalid/docs/" }, runtime.host, signal, limitMs);
}

test("a page without html and body tags is still converted", async () => {
  const page = "<!DOCTYPE html><title>Note</title><p>See <a href=a>this</a> <b>now</b>.";
  expect(await convert(page)).toBe("# Note\n\nSee [this](https://site.invalid/docs/a) **now**.");
});

test("a manual loses its navigation, and none of its text", async () => {
  const prose = "A sentence with enough words in it to count as a part of the manual. ".repeat(30).trim();
  const page = `<html><body><main><nav>Home</nav><p>${prose}</p><p><b class="header">each</b> loops.</p>
    <div class="alert">This deletes data.</div><aside>Back up first.</aside><p hidden>Unseen</p>
    <div role="tabpanel" hidden>Or use yarn.</div><script>unseen()</script><style>p { top: 0 }</style>
    <section id="related"><h2>Related types</h2><p>See Loom.</p></section><ul><li>one</li><li>two</li></ul>
    <div id="sidebar">Index</div><img src="data:image/png;base64,${"A".repeat(3000)}"><iframe src="/ad"></iframe>
    <footer>Imprint</footer></main></body></html>`;
  expect((await convert(page)).split("\n\n")).toEqual([
    ...[prose, "**each** loops.", "This deletes data.", "Back up first.", "Or use yarn."],
    ...["## Related types", "See Loom.", "- one\n- two"],
  ]);
});

test("text after the end of the body counts", async () => {
  expect(await convert("<html><body><p>One.</p></body></html><p>Two.</p>")).toBe("One.\n\nTwo.");
});

test.each(["<div>", "<", "<!--", "<script ", "<a b='"])("a megabyte of %s gives the bare text", async (piece) => {
  const page = `<style>x{}</style><h1>A &amp; B</h1><p>kept</p>${piece.repeat(1e6 / piece.length)}`;
  expect((await convert(page, { limitMs: 1 })).slice(0, 10)).toBe("A & B\nkept");
});

test("a conversion can be cancelled", async () => {
  await expect(convert("<div>".repeat(1e6), { signal: AbortSignal.timeout(200) })).rejects.toThrow("aborted");
});
