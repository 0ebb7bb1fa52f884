import { ToolError } from "../../core/errors.js";
import { textOf } from "../../expr/values.js";
import { compileCount, compileData, compileText } from "../engine/fields.js";
import type { Scope } from "../engine/scope.js";
import type { Field } from "../format/field.js";
import { COUNT, TEXT } from "../format/schemas.js";
import { OPERATIONS, type Task } from "./embedding-operations.js";
import { defineKind } from "./kind.js";

/** A list, or a block that gives one. */
const LIST = { type: ["array", "string"] } as const;

export const embedding = defineKind({
  key: "embedding",
  schema: {
    type: "object",
    description:
      "Keeps texts in a SQLite file and finds them by a substring; or asks a model for vectors or a ranking.",
    properties: {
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
    },
  },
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

function unknownOperation(name: string): string {
  return `embedding has no operation "${name}". Use one of: ${[...OPERATIONS.keys()].join(", ")}.`;
}

function compileTask(field: Field): (scope: Scope) => Task {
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
