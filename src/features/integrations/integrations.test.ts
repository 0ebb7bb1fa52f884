// Each client, against a server that answers as its vendor documents.
import { expect, test } from "vitest";
import { workspace } from "../../../test/support/toolbox.js";
import { site } from "../../../test/support/web.js";

const env = { WOLFRAM_APP_ID: "AB12-CD34", ZAPIER_NLA_API_KEY: "z1", GOOGLE_API_KEY: "g1" };
const CACHE = { name: "cachedContents/c1", expireTime: "2030-01-01T00:00:00Z", usageMetadata: { totalTokenCount: 9 } };
const CACHE_LINE = "cachedContents/c1, 9 tokens, expires 2030-01-01T00:00:00Z";
const action = { action_id: "01A", instructions: "say hi" };

async function callWith(answer, tool, args) {
  const { origin, requests } = await site(answer);
  const config = ["wolfram", "zapier", "google_cache"].map((name) => `[services.${name}]\nbase_url = "${origin}"\n`);
  const { call } = await workspace({ env, config: config.join("") });
  return { ...(await call(tool, args)), requests };
}

test.each([
  ["wolfram_alpha", { query: "1+1" }, { body: "2" }, { url: "/v1/result?i=1%2B1&appid=AB12-CD34" }, "2"],
  ["wolfram_alpha", { query: "?" }, { status: 501 }, {}, "Wolfram Alpha has no short answer. Try a simpler wording."],
  [
    "zapier_list_actions",
    {},
    { json: { results: [{ id: "01A", description: "Send mail" }] } },
    { method: "GET", url: "/exposed/", headers: { "x-api-key": "z1" } },
    "01A: Send mail",
  ],
  ["zapier_list_actions", {}, { json: { results: [] } }, {}, "No actions are exposed."],
  [
    "zapier_run_action",
    action,
    { json: { status: "success" } },
    { method: "POST", url: "/exposed/01A/execute/", body: '{"instructions":"say hi"}' },
    '{"status":"success"}',
  ],
  [
    "google_cache_create",
    { model: "gemini-x", content: "text", ttl: "5m" },
    { json: CACHE },
    {
      url: "/cachedContents",
      headers: { "x-goog-api-key": "g1" },
      body: '{"model":"models/gemini-x","contents":[{"role":"user","parts":[{"text":"text"}]}],"ttl":"300s"}',
    },
    CACHE_LINE,
  ],
  ["google_cache_list", {}, { json: {} }, { url: "/cachedContents?pageSize=1000" }, "There is no cached content."],
  [
    "google_cache_delete",
    { name: "c1" },
    {},
    { method: "DELETE", url: "/cachedContents/c1" },
    "Deleted cachedContents/c1.",
  ],
])("%s %j", async (tool, args, answer, sent, text) => {
  expect(await callWith(answer, tool, args)).toMatchObject({ ok: true, text, requests: [sent] });
});

test("google_cache_list follows its pages, though not for ever", async () => {
  const page = (nextPageToken) => ({ json: { cachedContents: [CACHE], nextPageToken } });
  const two = await callWith(({ url }) => page(url.endsWith("pageToken=2") ? undefined : "2"), "google_cache_list");
  expect(two.text).toBe(`${CACHE_LINE}\n${CACHE_LINE}`);
  expect((await callWith(page("same"), "google_cache_list")).text).toContain("[There are more than these 10.]");
});

test.each([
  [
    "wolfram_alpha",
    { query: "1" },
    { status: 403, body: "Invalid appid AB12-CD34" },
    "403 Forbidden: Invalid appid [key].",
  ],
  ["wolfram_alpha", { query: "1" }, { status: 429, headers: { "retry-after": "7" } }, "Try again in 7 s."],
  ["zapier_list_actions", {}, { status: 404, body: "<html>" }, /^Zapier NLA answered 404 Not Found\. .*Zapier MCP/],
  ["zapier_list_actions", {}, (_, res) => void res.destroy(), /gave no answer.*Zapier MCP/],
  ["zapier_run_action", action, { json: { status: "error", error: "No account" } }, "failed: No account."],
  ["zapier_run_action", { ...action, action_id: "../x" }, {}, "Invalid arguments"],
  [
    "google_cache_create",
    { model: "m", content: "a" },
    { status: 400, json: { error: { message: "Too small" } } },
    "Too small.",
  ],
  ["google_cache_delete", { name: "../files/a" }, {}, "Invalid arguments"],
])("%s failure %#", async (tool, args, answer, message) => {
  const { ok, text } = await callWith(answer, tool, args);
  expect(ok).toBe(false);
  expect(text).toMatch(message);
});
