import { json } from "node:stream/consumers";
import { expect, test } from "vitest";
import { mockEmbedder } from "../../../test/support/embedder.js";
import { serve } from "../../../test/support/server.js";
import { respond, workflowSpace } from "../../../test/support/workflows.js";

const spaceFor = (action, options) =>
  workflowSpace({ step: action, out: respond("{{ get('step') }}", ["step"]) }, options);
const withJson = (output) => ({ ...output, json: JSON.stringify(output) });

test("texts are added, found by a substring in any case, and deleted", async () => {
  const { output, has, text } = await spaceFor({
    embedding: { operation: "{{ get('op') }}", text: "{{ get('text') }}", collection: "{{ get('in') }}", limit: 2 },
  });
  const found = async (text, more) => (await output({ op: "search", text, ...more })).results;
  expect([await found("a"), has("kdeps-embedding.db")]).toEqual([[], false]);
  for (const text of ["École [1]*", "ecole 50%", "b", "École [1]*"]) await output({ op: "index", text });
  await output({ op: "UPSERT", text: "elsewhere", in: "other" });

  expect(await output({ op: "search", text: "éCOLE" })).toEqual(
    withJson({ operation: "search", collection: "default", query: "éCOLE", results: ["École [1]*"], count: 1 }),
  );
  expect([await found("[1]*"), await found("%"), await found("?")]).toEqual([["École [1]*"], ["ecole 50%"], []]);
  await output({ op: "delete", text: "b" });
  await output({ op: "delete" });
  expect([await found("e"), await found("e", { in: "other" })]).toEqual([[], ["elsewhere"]]);
  expect(await text("w", { op: "index" })).toMatch(/needs text/);
  expect(await text("w", { op: "sort" })).toMatch(/no operation "sort"/);
});

test("the file passes the gate", async () => {
  const { text, has } = await spaceFor({ embedding: { operation: "index", text: "a", dbPath: "../out.db" } });
  expect([await text("w"), has("../out.db")]).toEqual([expect.stringMatching(/^permission denied/), false]);
});

test("vectorize and embed_query give vectors as JSON text", async () => {
  const { origin, requests } = await mockEmbedder();
  const fields = { text: "word", inputs: "{{ get('all') }}", model: "m", backend: "ollama", baseURL: `${origin}/v1` };
  const { output } = await spaceFor({ embedding: { operation: "{{ get('op') }}", ...fields } });
  expect(await output({ op: "vectorize", all: ["a", "b"] })).toEqual(
    withJson({ model: "m", count: 2, vectors: "[[0,0,0,1],[0,0,0,1]]" }),
  );
  expect(await output({ op: "embed_query" })).toEqual(withJson({ model: "m", vector: "[0,0,0,1]" }));
  expect(requests[0]).toEqual({ url: "/v1/embeddings", key: undefined, body: { model: "m", input: ["a", "b"] } });
});

test("rerank asks Cohere", async () => {
  const bodies = [];
  const origin = await serve(async (request, response) => {
    bodies.push(await json(request));
    response.end('{"results":[{"index":1,"relevance_score":0.9}]}');
  });
  const { output } = await spaceFor(
    { embedding: { operation: "rerank", rerankQuery: "q", rerankDocuments: ["a", "b"], rerankTopN: 1 } },
    { env: { COHERE_API_KEY: "key-of-cohere" }, config: `[services.cohere_rerank]\nbase_url = "${origin}"` },
  );
  expect((await output()).results).toEqual([{ index: 1, document: "b", relevance_score: 0.9 }]);
  expect(bodies).toEqual([{ model: "rerank-v3.5", query: "q", documents: ["a", "b"], top_n: 1 }]);
});

test.each([
  [{ index: true }, "invoices", ["b.txt", "a.txt"]],
  [{ index: true, limit: 1 }, "invoice", ["b.txt"]],
  [{ index: true }, "invoyse", []],
  [{ index: true, fuzzy: true }, "invoyse", ["b.txt", "a.txt"]],
  [{ index: true, fuzzy: true, maxDistance: 1 }, "invoyse", []],
])("searchLocal with %j finds %s in %j", async (fields, query, names) => {
  const files = { "d/a.txt": "An invoice, among other things", "d/b.txt": "Invoice\ninvoice", "d/c.txt": "Nothing" };
  const { output } = await spaceFor({ searchLocal: { path: "d", query, ...fields } }, { files });
  const hit = (name) => ({ path: `d/${name}`, name, size: files[`d/${name}`].length, isDir: false, matchCount: 1 });
  const ranked = { score: expect.any(Number), snippet: expect.stringMatching(/invoice/i) };
  expect((await output()).results).toEqual(names.map((name) => ({ ...hit(name), ...ranked })));
});
