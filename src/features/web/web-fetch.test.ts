import fc from "fast-check";
import iconv from "iconv-lite";
import { expect, test } from "vitest";
import { bareCall } from "../../../test/support/call.js";
import { cli } from "../../../test/support/cli.js";
import { workspace } from "../../../test/support/toolbox.js";
import { html, OPEN, redirect, site } from "../../../test/support/web.js";
import { withScheme } from "../../core/arguments.js";
import { webFetch } from "./feature.js";

const PROSE = "A sentence with enough words in it to count as a part of the article. ".repeat(5).trim();
const ARTICLE = `<html><head><title>Looms</title><script type="application/ld+json">{broken</script></head><body>
<nav><a href="/">Home</a></nav><article><p>${PROSE}</p><h2>Use</h2><pre><code class="language-js">weave()</code></pre>
<table><tr><th>a</th><th>b</th></tr><tr><td>1</td><td>2</td></tr></table><p>${PROSE}</p><script>hidden()</script></article></body></html>`;
const plain = (body) => ({ headers: { "content-type": "text/plain" }, body });

test("the built command gives a page's main content as Markdown, and prints nothing else", async () => {
  const { origin } = await site(html(ARTICLE));
  const box = await workspace({ config: OPEN });
  const parts = ["# Looms", PROSE, "## Use", "```js\nweave()\n```", "| a | b |\n| --- | --- |\n| 1 | 2 |", PROSE];
  const ended = await cli(box, ["call", "curl", JSON.stringify({ link: origin })]);
  expect(ended).toEqual({ code: 0, stdout: `${parts.join("\n\n")}\n`, stderr: "" });
});

const FEED = '<?xml version="1.0" encoding="KOI8-R"?><title>ткач</title>';

test.each([
  ["text/plain; charset=ISO-8859-1", iconv.encode("“café” €", "win1252"), "“café” €"],
  ['text/plain; charset="Shift_JIS"', iconv.encode("機織り", "shift_jis"), "機織り"],
  ["text/html", iconv.encode("<meta charset=koi8-r><p>ткач</p>", "koi8-r"), "ткач"],
  ["text/plain; charset=latin1", iconv.encode("é", "utf16le", { addBOM: true }), "é"],
  ["application/rss+xml", iconv.encode(FEED, "koi8-r"), FEED],
  ["text/xml; charset=utf-8", FEED, FEED],
  ["text/plain; charset=nonsense", "é", "é"],
  ["application/jsonl", "[1]", "[1]"],
  ["application/x-amz-json-1.1", "[1]", "[1]"],
  ["Application/Problem+JSON", '\uFEFF["<meta charset=gbk>é"]', '["<meta charset=gbk>é"]'],
])("decodes %s", async (type, body, text) => {
  const { origin } = await site({ headers: { "content-type": type }, body });
  expect(await (await workspace({ config: OPEN })).text("web_fetch", { url: origin })).toBe(text);
});

test("pages join to the whole text, within both limits, from one download", async () => {
  let body = "";
  const { origin, requests } = await site(() => plain(body));
  const { runtime } = await workspace({ config: `${OPEN}[web.fetch]\nmax_response_chars = 7` });
  const texts = fc.string({ unit: fc.constantFrom("a", "é", "語", "🧵"), minLength: 1, maxLength: 40 });
  await fc.assert(
    fc.asyncProperty(texts, fc.integer({ min: 104, max: 130 }), async (whole, pageBytes) => {
      [body, requests.length] = [whole, 0];
      const tool = webFetch(runtime.host);
      const pages = [];
      for (let next = "0"; next; ) {
        const { text } = await tool.run({ url: origin, start_index: Number(next) }, bareCall({ pageBytes }));
        expect(Buffer.byteLength(text)).toBeLessThanOrEqual(pageBytes);
        pages.push(text.split("\n")[0]);
        next = /start_index=(\d+)/.exec(text)?.[1];
      }
      expect(pages.filter((page) => page.length > 7 || !page.isWellFormed())).toEqual([]);
      expect([pages.join(""), requests.length]).toEqual([whole, 1]);
    }),
    { numRuns: 40 },
  );
});

test("pages that are asked for together share a download", async () => {
  const { origin, requests } = await site(plain("abc"));
  const { text } = await workspace({ config: OPEN });
  const pages = await Promise.all([1, 2].map((start_index) => text("web_fetch", { url: origin, start_index })));
  expect([pages, requests.length]).toEqual([["bc", "c"], 1]);
});

test("a secret across the end of a page is masked", async () => {
  const env = { SHOP_TOKEN: "q7Zx91LmPa40Tt5v" };
  const { origin } = await site(plain(`key ${env.SHOP_TOKEN}`));
  const { text } = await workspace({ env, config: `${OPEN}[web.fetch]\nmax_response_chars = 12` });
  expect(await text("web_fetch", { url: origin })).toBe(
    "key [redacte\n[25 characters in all. Continue with start_index=12.]",
  );
});

test.each([
  [{ headers: { "content-type": "application/pdf" }, body: "%PDF" }, {}, "is application/pdf, which is not text."],
  [{ status: 404 }, {}, "answered 404 Not Found."],
  [plain("short"), { start_index: 5 }, "The page has only 5 characters."],
  [plain("x".repeat(101)), {}, "x\n\n[The download was cut at 100 bytes.]"],
  [plain("x".repeat(101)), {}, "[The download was cut at 100 bytes.]\n\nx"],
])("says what went wrong, case %#", async (reply, args, message) => {
  const { origin } = await site(reply);
  const { text } = await workspace({ config: `${OPEN}[web.fetch]\nmax_size_bytes = 100` });
  expect(await text("web_fetch", { url: origin, ...args })).toContain(message);
});

test("an empty page is fetched again", async () => {
  const { origin, requests } = await site(() => plain(requests.length === 1 ? "" : "filled"));
  const { text } = await workspace({ config: OPEN });
  const fetched = [await text("web_fetch", { url: origin }), await text("web_fetch", { url: origin })];
  expect(fetched).toEqual(["The page has no text. It may need JavaScript.", "filled"]);
});

test.each([
  [" site.invalid/a ", "https://site.invalid/a"],
  ["site.invalid:8443", "https://site.invalid:8443"],
  ["//site.invalid", "https://site.invalid"],
  ["localhost:3000", "http://localhost:3000"],
  ["file:///a", "file:///a"],
  ["./a.html", "./a.html"],
])("%j is taken as %s", (url, meant) => {
  expect(withScheme({ url })).toEqual({ url: meant });
});

/** A site with a Reader of its own behind it. */
async function withJina(answer, config = OPEN) {
  const reader = await site({ json: { data: { title: "T", content: "rendered" } } });
  const page = await site(answer);
  const jina = `[web.fetch]\nrespect_robots_txt = true\njina.enabled = true\n[services.jina_reader]\nbase_url = "${reader.origin}"\n`;
  const { text } = await workspace({ config: jina + config });
  return { page, reader, get: (path) => text("web_fetch", { url: page.origin + path }) };
}

test("Jina gets a page that fails or is a shell, and no other", async () => {
  const replies = { "/shell": html("<div id=app></div>"), "/short": plain("ok") };
  const { page, reader, get } = await withJina(({ url }) => replies[url] ?? { status: 403 });
  expect([await get("/shell"), await get("/closed"), await get("/short")]).toEqual([
    "# T\n\nrendered",
    "# T\n\nrendered",
    "ok",
  ]);
  expect(reader.requests.map(({ body }) => JSON.parse(body).url)).toEqual([
    `${page.origin}/shell`,
    `${page.origin}/closed`,
  ]);
});

test("robots.txt holds after a redirect too, is read once, and Jina does not undo it", async () => {
  const rules = plain("\uFEFFUser-agent: Handloom\r\nDisallow: /no\r\n");
  const { page, reader, get } = await withJina(({ url }) => (url === "/robots.txt" ? rules : redirect("/no")));
  for (const path of ["/no", "/via"]) expect(await get(path)).toContain("forbids fetching /no");
  expect([page.paths(), reader.requests]).toEqual([["/robots.txt", "/via"], []]);
});

const DENY = `${OPEN}[[rules]]\ntool = "web_fetch"\npattern = "localhost"\nverdict = "deny"`;
const toLocalhost = ({ url, headers }) =>
  url === "/" ? redirect(`http://${headers.host.replace("127.0.0.1", "localhost")}/x`) : {};

test.each([
  [{ status: 503 }, OPEN, "robots.txt could not be read", ["/robots.txt"]],
  [{}, "", "--allow-host", []],
  [toLocalhost, DENY, "permission denied: a rule denies reaching localhost.", ["/robots.txt", "/"]],
])("Jina never gets what was refused, case %#", async (answer, config, message, paths) => {
  const { page, reader, get } = await withJina(answer, config);
  expect(await get("/")).toContain(message);
  expect([page.paths(), reader.requests]).toEqual([paths, []]);
});

test("Jina's own servers never hear of a private host", async () => {
  const [page, proxy] = [await site({ status: 500 }), await site()];
  const box = await workspace({
    env: { HTTPS_PROXY: proxy.origin },
    config: `${OPEN}[web.fetch.jina]\nenabled = true`,
  });
  expect(await box.text("web_fetch", { url: page.origin })).toBe(`${page.origin}/ answered 500 Internal Server Error.`);
});
