// The rerankers and retrieve_context, against a server that answers as each vendor documents.
import { expect, test } from "vitest";
import { workspace } from "../../../test/support/toolbox.js";
import { site } from "../../../test/support/web.js";

const KEYS = { COHERE_API_KEY: "c1", VOYAGEAI_API_KEY: "v1", JINA_API_KEY: "j1" };
const RANKED = [
  { index: 1, relevance_score: 0.9 },
  { index: 0, relevance_score: 0.1 },
];
const pets = { query: "purr", documents: ["dog", "cat"] };

async function callWith(answer, tool, args) {
  const { origin, requests } = await site(answer);
  const config = ["cohere", "voyageai", "jina"].map((name) => `[services.${name}_rerank]\nbase_url = "${origin}"\n`);
  const { call } = await workspace({ env: { ...KEYS, KDEPS_RAG_BASE_URL: `${origin}/` }, config: config.join("") });
  const result = await call(tool, args);
  const sent = requests.map(({ url, headers, body }) => [url, headers.authorization, JSON.parse(body)]);
  return { ...result, sent };
}

test.each([
  ["cohere_rerank", { results: RANKED }, "Bearer c1", { model: "rerank-v3.5", top_n: 2 }],
  ["voyageai_rerank", { data: RANKED }, "Bearer v1", { model: "rerank-2.5", top_k: 2 }],
  ["jina_rerank", { results: RANKED }, "Bearer j1", { model: "jina-reranker-v3", top_n: 2 }],
])("%s", async (tool, json, key, fields) => {
  expect(await callWith({ json }, tool, pets)).toEqual({
    ok: true,
    text: '[{"index":1,"text":"cat","score":0.9},{"index":0,"text":"dog","score":0.1}]',
    sent: [["/rerank", key, { ...pets, ...fields }]],
  });
});

test("documents may be a JSON array in a string", async () => {
  const args = { query: "purr", documents: '["dog","cat"]', model: "m", top_n: "1" };
  const { sent } = await callWith({ json: { results: [] } }, "cohere_rerank", args);
  expect(sent[0][2]).toEqual({ ...pets, model: "m", top_n: 1 });
});

test.each([
  [{ status: 401, json: { message: "bad key j1" } }, pets, "Jina answered 401 Unauthorized: bad key [key]."],
  [{ json: { detail: "No such model" } }, pets, "Jina failed: No such model."],
  [{}, { ...pets, documents: [] }, "Invalid arguments"],
])("a reranker's failure %#", async (answer, args, message) => {
  expect(await callWith(answer, "jina_rerank", args)).toMatchObject({
    ok: false,
    text: expect.stringContaining(message),
  });
});

test.each([
  [
    { json: { results: [{ text: "a", score: 0.5, source: "a.md" }, { text: "b" }] } },
    "1. a.md (score 0.500)\na\n\n2.\nb",
  ],
  [{ json: { results: [] } }, "No results. Try other words."],
  [{ json: { results: [{ content: "a" }] } }, '{"results":[{"content":"a"}]}'],
  [{ body: "plain words" }, "plain words"],
])("retrieve_context shows %j", async (answer, text) => {
  expect(await callWith(answer, "rag", { q: "why", top_k: 99 })).toEqual({
    ok: true,
    text,
    sent: [["/v1/query", undefined, { query: "why", top_k: 32 }]],
  });
});

test("retrieve_context fails with its service, and does not exist without one", async () => {
  const { text } = await callWith({ status: 500, body: "index lost" }, "retrieve_context", { query: "a" });
  expect(text).toBe("The RAG service answered 500 Internal Server Error: index lost.");
  const { call } = await workspace();
  expect((await call("retrieve_context", { query: "a" })).text).toMatch(/no tool|unknown tool/i);
});

test("retrieve_context names the limit that kept passages out", async () => {
  const { text } = await callWith({ json: { results: Array(32).fill({ text: "a" }) } }, "rag", { q: "why", top_k: 33 });
  expect(text).toMatch(/\n\[A call gives at most 32 passages\.\]$/);
});
