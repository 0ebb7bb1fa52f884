// Each client, against a server that answers as its vendor documents.
import { describe, expect, test } from "vitest";
import { workspace } from "../../../test/support/toolbox.js";
import { html, site } from "../../../test/support/web.js";

// Short, so that the general redaction does not know it and the clients must hide it themselves.
const KEY = "k3+y";
const query = "a&b é";
const ENCODED = "a%26b+%C3%A9";
const url = "https://site.invalid/?a=1&b=2";
const HIT = `1. Looms\n${url}\nWarp & weft`;
const snippet = "Warp & weft";

const duckResult = (kind) =>
  `<div class="result web-result ${kind}"><a class="result__a" href="//duckduckgo.com/l/?uddg=${encodeURIComponent(url)}&amp;rut=1">Looms</a>
  <a class="result__snippet"><b>Warp</b> &amp; weft</a></div>`;

const CLIENTS = {
  duckduckgo: {
    sent: { method: "POST", url: "/html/", body: `q=${ENCODED}` },
    found: html(`<div id="links">${duckResult("result--ad")}${duckResult("")}</div>`),
    none: { ...html('<div id="links"><span class="no-results">No results.</span></div>'), status: 202 },
    fault: [{ ...html('<form id="challenge-form"></form>'), status: 202 }, "it is rate limiting this address"],
  },
  tavily: {
    variable: "TAVILY_API_KEY",
    sent: {
      url: "/search",
      headers: { authorization: `Bearer ${KEY}` },
      body: JSON.stringify({ query, max_results: 5 }),
    },
    found: { json: { results: [{ title: "Looms", url, content: snippet, score: 1 }] } },
    none: { json: { results: [] } },
    fault: [
      { status: 401, json: { detail: { error: `Bad key ${KEY}.` } } },
      "401 Unauthorized: Bad key [key]. Check its key",
    ],
  },
  brave: {
    variable: "BRAVE_API_KEY",
    sent: {
      url: `/res/v1/web/search?q=${ENCODED}&count=5&text_decorations=false`,
      headers: { "x-subscription-token": KEY },
    },
    found: { json: { web: { results: [{ title: "Looms", url, description: snippet }] } } },
    none: { json: { query: { more_results_available: false } } },
    fault: [{ status: 422, json: { error: { detail: "Bad q" } } }, ": Bad q."],
  },
  bing: {
    variable: "BING_API_KEY",
    sent: { url: `/v7.0/search?q=${ENCODED}&count=5`, headers: { "ocp-apim-subscription-key": KEY } },
    found: { json: { webPages: { value: [{ name: "Looms", url, snippet }] } } },
    none: { json: { _type: "SearchResponse" } },
    fault: [{ status: 401, json: { errors: [{ message: "Gone." }] } }, /: Gone\. .*Grounding with Bing/],
  },
  serpapi: {
    tool: "serpapi_search",
    variable: "SERPAPI_API_KEY",
    sent: { method: "GET", url: `/search?engine=google&q=${ENCODED}&output=json&api_key=k3%2By` },
    found: { json: { organic_results: [{ title: "Looms", link: url, snippet }] } },
    none: { json: { search_metadata: { status: "Success" }, error: "No results for this query." } },
    fault: [
      { json: { search_metadata: { status: "Error" }, error: "See ?api_key=k3%2By" } },
      "failed: See ?api_key=[key].",
    ],
  },
  exa: {
    tool: "exa_search",
    variable: "EXA_API_KEY",
    sent: {
      headers: { "x-api-key": KEY },
      body: JSON.stringify({ query, type: "auto", numResults: 5, contents: { text: true } }),
    },
    found: { json: { results: [{ title: "Looms", url, text: snippet }] } },
    none: { json: { results: [] } },
    fault: [{ status: 402, json: { requestId: "1", error: "No credit", tag: "NO_MORE_CREDITS" } }, "No credit."],
  },
  perplexity: {
    tool: "perplexity_search",
    variable: "PERPLEXITY_API_KEY",
    sent: {
      url: "/v1/agent",
      body: JSON.stringify({ model: "perplexity/sonar", input: query, tools: [{ type: "web_search" }] }),
    },
    found: {
      json: {
        status: "completed",
        output: [
          { type: "search_results", results: [{ title: "Looms", url }] },
          { type: "message", content: [{ text: "Yes [1]." }] },
        ],
      },
    },
    text: `Yes [1].\n\n[1] Looms: ${url}`,
    none: { json: { status: "completed", output: [] } },
    fault: [{ json: { status: "failed", error: { message: "Overloaded" } } }, "Perplexity failed: Overloaded."],
  },
  wikipedia: {
    tool: "wikipedia",
    sent: { url: `/w/api.php?action=query&format=json&formatversion=2&list=search&srsearch=${ENCODED}&srlimit=5` },
    found: ({ url }) => ({
      json: {
        query: url.endsWith("&prop=extracts&explaintext=1&titles=Hand+loom")
          ? { pages: [{ extract: "It weaves." }] }
          : { search: [{ title: "Hand loom" }, { title: "Weft" }] },
      },
    }),
    text: "# Hand loom\nORIGIN/wiki/Hand_loom\n\nIt weaves.\n\nOther matches: Weft",
    none: { json: { query: { search: [] } } },
    fault: [{ json: { error: { code: "busy", info: "Search is too busy." } } }, "failed: Search is too busy."],
  },
};

describe.each(Object.entries(CLIENTS))("%s", (name, { tool, variable, sent, found, text = HIT, none, fault }) => {
  /** Makes the same call twice, to show whether it is memoized. */
  async function lookUp(answer) {
    const { origin, requests } = await site(answer);
    const config = `[services.${name}]\nbase_url = "${origin}/"\n${tool ? "" : `[web.search]\nprovider = "${name}"`}`;
    const { call } = await workspace({ config, env: variable ? { [variable]: KEY } : {} });
    const result = await call(tool ?? "web_search", { q: query });
    const first = requests.splice(0);
    await call(tool ?? "web_search", { query });
    return { ...result, text: result.text.replace(origin, "ORIGIN"), sent: first[0], isKept: requests.length === 0 };
  }

  test("finds", async () => {
    expect(await lookUp(found)).toMatchObject({ ok: true, text, sent, isKept: true });
  });

  test("finds nothing", async () => {
    expect(await lookUp(none)).toMatchObject({ ok: true, text: "No results. Try other words.", isKept: false });
  });

  test.each([
    fault,
    [{ status: 429, headers: { "retry-after": "7" } }, "is rate limiting (429)."],
    [html("<p>Sign in to this network</p>"), /no list of results|did not answer with a JSON object/],
    [(_, res) => void res.destroy(), "gave no answer"],
  ])("failure %# is an error without the key", async (answer, message) => {
    const result = await lookUp(answer);
    expect(result).toMatchObject({ ok: false, text: expect.not.stringContaining("k3"), isKept: false });
    expect(result.text).toMatch(message);
  });
});

test("[[search]] chooses the provider, and [web.search] beats it without taking its key", async () => {
  const { origin, requests } = await site({ json: {} });
  const listed = `[[search]]\nprovider = "brave"\napi_key_env = "MINE"\nbase_url = "${origin}"\n[services.tavily]\nbase_url = "${origin}"\n`;
  const search = async (own) =>
    (await workspace({ config: listed + own, env: { MINE: "mine" } })).text("google", { query });
  await search("");
  await search('[web.search]\nprovider = "tavily"\napi_key = "own"\nmax_results = 2');
  expect(await search('[web.search]\nprovider = "tavily"')).toBe("Tavily needs a key. Set TAVILY_API_KEY.");
  expect(requests).toMatchObject([
    { headers: { "x-subscription-token": "mine" } },
    { headers: { authorization: "Bearer own" }, body: JSON.stringify({ query, max_results: 2 }) },
  ]);
});

test("DuckDuckGo's 202 with no page says what to do instead", async () => {
  const { origin } = await site({ status: 202, body: "" });
  const { text } = await workspace({ config: `[services.duckduckgo]\nbase_url = "${origin}"` });
  expect(await text("web_search", { query })).toMatch(/rate limiting.*web_fetch.*\[web\.search\]/);
});

test.each([
  ["", /^handloom\/[\d.]+$/, /email under \[identity\]\.$/],
  ['[identity]\nemail = "me@example.com"', /^handloom\/\S+ \(me@example\.com\)$/, /Try again later\.$/],
])("Wikipedia gets the contact of %j, and its limit says how to give one", async (own, agent, advice) => {
  const { origin, requests } = await site({ status: 429, body: "" });
  const { text } = await workspace({ config: `[services.wikipedia]\nbase_url = "${origin}"\n${own}` });
  expect([await text("wikipedia", { query }), requests[0].headers["user-agent"]]).toEqual([
    expect.stringMatching(advice),
    expect.stringMatching(agent),
  ]);
});

test("a search that gives fewer hits than were asked for names the limit", async () => {
  const { origin } = await site({ json: { results: Array(30).fill({ title: "Looms", url }) } });
  const config = `[web.search]\nprovider = "tavily"\napi_key = "own"\n[services.tavily]\nbase_url = "${origin}"`;
  const { text } = await workspace({ config });
  expect(await text("web_search", { query, max_results: 21 })).toMatch(/\n\[A search gives at most 20 hits\.\]$/);
  expect(await text("web_search", { query, max_results: 20 })).not.toContain("at most");
});
