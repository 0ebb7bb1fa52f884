import { ToolError } from "../../core/errors.js";
import type { Call } from "../../core/tool.js";
import type { Host } from "../../host/host.js";
import { chooseModel } from "../../services/retrieval/embedders/choice.js";
import { embed, type Job } from "../../services/retrieval/embedders/embedder.js";
import { COHERE, type Reranking, rerank } from "../../services/retrieval/rerank.js";
import { textTable } from "../../services/retrieval/text-table.js";
import { EMBEDDING_BACKENDS } from "../../settings/sections/embedding.js";

/** The fields of an embedding resource, with their blocks and defaults filled in. */
export interface Task {
  operation: string;
  text: string;
  collection: string;
  dbPath: string;
  limit: number;
  model: string;
  backend: string;
  baseUrl: string;
  inputs: string[];
  rerank: Omit<Reranking, "model">;
}

type Operation = (task: Task, host: Host, call: Call) => Promise<object>;

export const OPERATIONS = new Map<string, Operation>(
  Object.entries({ index: add, upsert: add, search, delete: remove, vectorize, embed_query: embedQuery, rerank: rank }),
);

function needed<Value extends string | string[]>(value: Value, key: string): Value {
  if (value.length === 0) throw new ToolError(`This embedding operation needs ${key}. Give it a value.`);
  return value;
}

async function add({ operation, collection, text, dbPath }: Task, host: Host, call: Call): Promise<object> {
  needed(text, "text");
  await textTable(dbPath, host, call).add(collection, text);
  return { operation, collection, text, success: true };
}

async function search({ operation, collection, text, dbPath, limit }: Task, host: Host, call: Call): Promise<object> {
  const results = await textTable(dbPath, host, call).find(collection, needed(text, "text"), limit);
  return { operation, collection, query: text, results, count: results.length };
}

async function remove({ operation, collection, text, dbPath }: Task, host: Host, call: Call): Promise<object> {
  const affected = await textTable(dbPath, host, call).remove(collection, text);
  return { operation, collection, affected, success: true };
}

// The format gives vectors as JSON text.
async function vectorize(task: Task, host: Host, call: Call): Promise<object> {
  const model = modelOf(task, host);
  const vectors = await embed({ model, texts: needed(task.inputs, "inputs") }, host, call);
  return { model: model.name, count: vectors.length, vectors: JSON.stringify(vectors.map((vector) => [...vector])) };
}

async function embedQuery(task: Task, host: Host, call: Call): Promise<object> {
  const model = modelOf(task, host);
  const [vector = []] = await embed({ model, texts: [needed(task.text, "text")], isQuery: true }, host, call);
  return { model: model.name, vector: JSON.stringify([...vector]) };
}

function modelOf({ model, backend, baseUrl }: Task, { settings }: Host): Job["model"] {
  const known = EMBEDDING_BACKENDS.find((name) => name === backend);
  if (backend && !known && !baseUrl) {
    throw new ToolError(
      `embedding has no backend ${backend}. Give its baseURL, or use ${EMBEDDING_BACKENDS.join(", ")}.`,
    );
  }
  // In this format a baseURL speaks OpenAI's protocol, Ollama's too.
  const speaks = baseUrl && known !== "google" ? "openai" : known;
  return { ...chooseModel({ model, backend: speaks }, settings), baseUrl };
}

async function rank(task: Task, { settings, secrets }: Host, call: Call): Promise<object> {
  const model = task.model || COHERE.model;
  const documents = needed(task.rerank.documents, "rerankDocuments");
  needed(task.rerank.query, "rerankQuery");
  const ranked = await rerank(COHERE, { model, ...secrets.redactDeep(task.rerank) }, settings, call);
  const results = ranked.map(({ index, relevance_score }) => ({ index, document: documents[index], relevance_score }));
  return { model, results };
}
