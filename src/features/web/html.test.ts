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
  await expect(convert("<p>a <b>b</b>".repeat(3e5), { signal: AbortSignal.timeout(1) })).rejects.toThrow("aborted");
});

test("a page keeps its tables and code, under its own heading", async () => {
  const page = `<title>Site</title><base href="/v2/"><header><a href="/">Home</a></header><main><h1>Looms</h1>
    <p>Call <code>a_b&lt;T&gt;</code>. <a href=x><img src=i.png alt=Plan></a><pre class="lang-py">if a:\n    b()</pre>
    <table><tr><th>a<th>b<tr><td rowspan=2>x<td>1<tr><td>2</table></main>`;
  expect((await convert(page)).split("\n\n")).toEqual([
    ...["# Looms", "Call `a_b<T>`. [![Plan](https://site.invalid/v2/i.png)](https://site.invalid/v2/x)"],
    ...["```py\nif a:\n    b()\n```", "| a | b |\n| --- | --- |\n| x | 1 |\n|  | 2 |"],
  ]);
});

test("a page of five megabytes keeps them too", async () => {
  const part = "<h2>Part</h2><p>Some words of a manual.</p><table><tr><th>a<th>b<tr><td>1<td>2</table><pre>x  y</pre>";
  const count = Math.floor(5e6 / part.length);
  const text = await convert(part.repeat(count), { limitMs: 50_000 });
  expect(text.split("| 1 | 2 |\n\n```\nx  y\n```")).toHaveLength(count + 1);
});

test("text that waits for a script to reveal it counts, if the page has little else", async () => {
  const prose = "A sentence that the server sent after the rest. ".repeat(9).trim();
  expect(await convert(`<p>Loading</p><div hidden id="S:0"><p>${prose}</div>`)).toBe(`Loading\n\n${prose}`);
});
