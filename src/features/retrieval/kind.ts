import { type Call, objectOf, ToolError } from "../../core/index.js";
import { textOf } from "../../expr/values.js";
import type { Host } from "../../host/host.js";
import type { Evaluate, Field } from "../../workflow/index.js";
import { about, COUNT, compileCount, compileData, compileFields, defineKind, TEXT } from "../../workflow/index.js";
import { chooseModel, type EmbeddingJob } from "./embedders/choice.js";
import { embed } from "./embedders/embedder.js";
import { COHERE, rerank } from "./rerank.js";
import { EMBEDDING_BACKENDS } from "./settings.js";
import { addText, findTexts, removeTexts } from "./text-table.js";

/** A list, or a block that gives one. */
const LIST = { type: ["array", "string"] } as const;
const TEXT_KEYS = ["operation", "text", "collection", "dbPath", "model", "backend", "baseURL", "rerankQuery"] as const;

/** The fields of an embedding resource, with their blocks and defaults filled in. */
interface Task extends Record<(typeof TEXT_KEYS)[number], string> {
  limit: number;
  rerankTopN: number;
  inputs: string[];
  rerankDocuments: string[];
  host: Host;
  call: Call;
}

const OPERATIONS = new Map<string, (task: Task) => Promise<object>>(
  Object.entries({ index: add, upsert: add, search, delete: remove, vectorize, embed_query: embedQuery, rerank: rank }),
);

export const embedding = defineKind({
  key: "embedding",
  description: "Keeps texts in a SQLite file and finds them by a substring; or asks a model for vectors or a ranking.",
  output: {
    All: "`json`, the rest as text",
    "`index`, `upsert`": "`{operation, collection, text, success}`",
    "`search`": "`{operation, collection, query, results, count}`",
    "`delete`": "`{operation, collection, affected, success}`",
    "`vectorize`": "`{model, count, vectors}`. The vectors have length 1, and are JSON text",
    "`embed_query`": "`{model, vector}`, likewise",
    "`rerank`": "`{model, results}`, each `{index, document, relevance_score}`",
  },
  schema: objectOf([], {
    operation: { ...TEXT, description: [...OPERATIONS.keys()].join(", ") },
    text: about(
      TEXT,
      "What to keep, delete, embed, or find in any letter case. `delete` without it drops the collection.",
    ),
    collection: about(TEXT, "`default` by default. These are not the search tools' collections."),
    dbPath: about(TEXT, "The SQLite file; `kdeps-embedding.db` in the working folder by default."),
    limit: about(COUNT, "For `search`; 10 by default."),
    model: about(TEXT, "For `vectorize`, `embed_query` and `rerank`."),
    backend: about(TEXT, "`local`, `ollama`, `openai` or `google`. Naming one here does not ask."),
    baseURL: about(TEXT, "The backend's address."),
    inputs: about(LIST, "For `vectorize`: the texts."),
    rerankQuery: about(TEXT, "For `rerank`, which needs `COHERE_API_KEY`."),
    rerankDocuments: about(LIST, "The texts to rank."),
    rerankTopN: about(COUNT, "How many to give."),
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
      const output = await run(task);
      return { ...output, json: JSON.stringify(output) };
    };
  },
});

function unknownOperation(name: string): string {
  return `embedding has no operation "${name}". Use one of: ${[...OPERATIONS.keys()].join(", ")}.`;
}

function compileTask(field: Field): Evaluate<Task> {
  const others = { limit: compileCount, rerankTopN: compileCount, inputs: compileData, rerankDocuments: compileData };
  const fields = compileFields(field, TEXT_KEYS, others);
  const listOf = (value: unknown): string[] => [value ?? []].flat().map(textOf);
  return (scope) => {
    const given = fields(scope);
    const { host } = scope.run.services;
    return {
      ...given,
      operation: given.operation.toLowerCase(),
      text: host.secrets.redact(given.text),
      collection: given.collection || "default",
      dbPath: given.dbPath || "kdeps-embedding.db",
      limit: given.limit || 10,
      backend: given.backend.toLowerCase(),
      inputs: listOf(given.inputs),
      rerankDocuments: listOf(given.rerankDocuments),
      host,
      call: scope.call,
    };
  };
}

function needed<Value extends string | string[]>(value: Value, key: string): Value {
  if (value.length === 0) throw new ToolError(`This embedding operation needs ${key}. Give it a value.`);
  return value;
}

async function add({ operation, collection, text, ...table }: Task): Promise<object> {
  await addText(table, collection, needed(text, "text"));
  return { operation, collection, text, success: true };
}

async function search({ operation, collection, text, limit, ...table }: Task): Promise<object> {
  const results = await findTexts(table, collection, needed(text, "text"), limit);
  return { operation, collection, query: text, results, count: results.length };
}

async function remove({ operation, collection, text, ...table }: Task): Promise<object> {
  return { operation, collection, affected: await removeTexts(table, collection, text), success: true };
}

// The format gives vectors as JSON text.
async function vectorize(task: Task): Promise<object> {
  const model = modelOf(task);
  const vectors = await embed({ model, texts: needed(task.inputs, "inputs") }, task.host, task.call);
  return { model: model.name, count: vectors.length, vectors: JSON.stringify(vectors.map((vector) => [...vector])) };
}

async function embedQuery(task: Task): Promise<object> {
  const model = modelOf(task);
  const [vector = []] = await embed({ model, texts: [needed(task.text, "text")], isQuery: true }, task.host, task.call);
  return { model: model.name, vector: JSON.stringify([...vector]) };
}

function modelOf({ model, backend, baseURL: baseUrl, host }: Task): EmbeddingJob["model"] {
  const known = EMBEDDING_BACKENDS.find((name) => name === backend);
  if (backend && !known && !baseUrl) {
    throw new ToolError(
      `embedding has no backend ${backend}. Give its baseURL, or use ${EMBEDDING_BACKENDS.join(", ")}.`,
    );
  }
  // In this format a baseURL speaks OpenAI's protocol, Ollama's too.
  const speaks = baseUrl && known !== "google" ? "openai" : known;
  return { ...chooseModel({ model, backend: speaks }, host.settings), baseUrl };
}

async function rank({ host, call, ...task }: Task): Promise<object> {
  const model = task.model || COHERE.model;
  const documents = needed(task.rerankDocuments, "rerankDocuments");
  const texts = host.secrets.redactDeep({ documents, query: needed(task.rerankQuery, "rerankQuery") });
  const ranked = await rerank(COHERE, { ...texts, model, top: task.rerankTopN || undefined }, host.settings, call);
  const results = ranked.map(({ index, relevance_score }) => ({ index, document: documents[index], relevance_score }));
  return { model, results };
}
