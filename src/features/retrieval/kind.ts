import { type Call, objectOf, ToolError } from "../../core/index.js";
import { textOf } from "../../expr/values.js";
import type { Host } from "../../host/host.js";
import type { Field, Scope } from "../../workflow/index.js";
import { COUNT, compileCount, compileData, compileText, defineKind, TEXT } from "../../workflow/index.js";
import { chooseModel, type EmbeddingContext } from "./embedders/choice.js";
import { embed } from "./embedders/embedder.js";
import { COHERE, type Reranking, rerank } from "./rerank.js";
import { EMBEDDING_BACKENDS } from "./settings.js";
import { textTable } from "./text-table.js";

/** A list, or a block that gives one. */
const LIST = { type: ["array", "string"] } as const;

function unknownOperation(name: string): string {
  return `embedding has no operation "${name}". Use one of: ${[...OPERATIONS.keys()].join(", ")}.`;
}

function compileTask(field: Field): (scope: Scope) => EmbeddingOperation {
  const keys = ["operation", "text", "collection", "dbPath", "model", "backend", "baseURL", "rerankQuery"];
  const texts = new Map(keys.map((key) => [key, compileText(field.at(key))]));
  const [limit, topN] = [compileCount(field.at("limit")), compileCount(field.at("rerankTopN"))];
  const [inputs, documents] = [compileData(field.at("inputs")), compileData(field.at("rerankDocuments"))];
  const listOf = (value: unknown): string[] => [value ?? []].flat().map(textOf);
  return (scope) => {
    const text = (key: string): string => texts.get(key)?.(scope) ?? "";
    return {
      operation: text("operation").toLowerCase(),
      text: scope.run.services.host.secrets.redact(text("text")),
      collection: text("collection") || "default",
      dbPath: text("dbPath") || "kdeps-embedding.db",
      limit: limit(scope) || 10,
      model: text("model"),
      backend: text("backend").toLowerCase(),
      baseUrl: text("baseURL"),
      inputs: listOf(inputs(scope)),
      rerank: { query: text("rerankQuery"), documents: listOf(documents(scope)), top: topN(scope) || undefined },
    };
  };
}

/** The fields of an embedding resource, with their blocks and defaults filled in. */
export interface EmbeddingOperation {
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

type Operation = (task: EmbeddingOperation, host: Host, call: Call) => Promise<object>;

const OPERATIONS = new Map<string, Operation>(
  Object.entries({ index: add, upsert: add, search, delete: remove, vectorize, embed_query: embedQuery, rerank: rank }),
);

function needed<Value extends string | string[]>(value: Value, key: string): Value {
  if (value.length === 0) throw new ToolError(`This embedding operation needs ${key}. Give it a value.`);
  return value;
}

async function add(
  { operation, collection, text, dbPath }: EmbeddingOperation,
  host: Host,
  call: Call,
): Promise<object> {
  needed(text, "text");
  await textTable(dbPath, host, call).add(collection, text);
  return { operation, collection, text, success: true };
}

async function search(
  { operation, collection, text, dbPath, limit }: EmbeddingOperation,
  host: Host,
  call: Call,
): Promise<object> {
  const results = await textTable(dbPath, host, call).find(collection, needed(text, "text"), limit);
  return { operation, collection, query: text, results, count: results.length };
}

async function remove(
  { operation, collection, text, dbPath }: EmbeddingOperation,
  host: Host,
  call: Call,
): Promise<object> {
  const affected = await textTable(dbPath, host, call).remove(collection, text);
  return { operation, collection, affected, success: true };
}

// The format gives vectors as JSON text.
async function vectorize(task: EmbeddingOperation, host: Host, call: Call): Promise<object> {
  const model = modelOf(task, host);
  const vectors = await embed({ model, texts: needed(task.inputs, "inputs") }, host, call);
  return { model: model.name, count: vectors.length, vectors: JSON.stringify(vectors.map((vector) => [...vector])) };
}

async function embedQuery(task: EmbeddingOperation, host: Host, call: Call): Promise<object> {
  const model = modelOf(task, host);
  const [vector = []] = await embed({ model, texts: [needed(task.text, "text")], isQuery: true }, host, call);
  return { model: model.name, vector: JSON.stringify([...vector]) };
}

function modelOf({ model, backend, baseUrl }: EmbeddingOperation, { settings }: Host): EmbeddingContext["model"] {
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

async function rank(task: EmbeddingOperation, { settings, secrets }: Host, call: Call): Promise<object> {
  const model = task.model || COHERE.model;
  const documents = needed(task.rerank.documents, "rerankDocuments");
  needed(task.rerank.query, "rerankQuery");
  const ranked = await rerank(COHERE, { model, ...secrets.redactDeep(task.rerank) }, settings, call);
  const results = ranked.map(({ index, relevance_score }) => ({ index, document: documents[index], relevance_score }));
  return { model, results };
}

export const embedding = defineKind({
  key: "embedding",
  description: "Keeps texts in a SQLite file and finds them by a substring; or asks a model for vectors or a ranking.",
  schema: objectOf([], {
    operation: { ...TEXT, description: [...OPERATIONS.keys()].join(", ") },
    text: TEXT,
    collection: TEXT,
    dbPath: TEXT,
    limit: COUNT,
    model: TEXT,
    backend: TEXT,
    baseURL: TEXT,
    inputs: LIST,
    rerankQuery: TEXT,
    rerankDocuments: LIST,
    rerankTopN: COUNT,
  }),
  compile({ operation = "" }, field) {
    if (!operation.includes("{{") && !OPERATIONS.has(operation.toLowerCase())) {
      field.at("operation").report("error", unknownOperation(operation));
    }
    const taskIn = compileTask(field);
    return async (scope) => {
      const task = taskIn(scope);
      const run = OPERATIONS.get(task.operation);
      if (!run) throw new ToolError(unknownOperation(task.operation));
      const output = await run(task, scope.run.services.host, scope.call);
      return { ...output, json: JSON.stringify(output) };
    };
  },
});
