// A resource's query, whose blocks and parameters stay data.
import { ToolError } from "../../core/index.js";
import { textOf } from "../../expr/values.js";
import type { Evaluate, Field, Scope } from "../../workflow/index.js";
import { compileData, compileList, compileStatement, compileTemplate, compileValue } from "../../workflow/index.js";
import { type BindSource, bind } from "./bind.js";
import type { SqlEngine, Statement } from "./connection.js";

export interface BoundQuery {
  /** The query's statements, once for each list of parameters. */
  scripts: Statement[][];
  isBatch: boolean;
}

/** Compiles `query` with its `params` or `paramsBatch`. */
export function compileQuery(field: Field): (scope: Scope, engine: SqlEngine) => BoundQuery {
  const { pieces, whole } = compileTemplate(field.at("query"));
  const params = compileList(field.at("params"), compileParam);
  const batch = field.has("paramsBatch") ? compileValue(field.at("paramsBatch")) : undefined;

  return (scope, engine) => {
    const source: BindSource = pieces.map((piece) => {
      if (typeof piece === "string") return piece;
      const value = piece.evaluate(scope);
      return piece.raw || whole ? textOf(value) : { value };
    });
    const lists = batch ? batch(scope) : [params(scope)];
    if (!Array.isArray(lists) || !lists.every(Array.isArray)) {
      throw new ToolError("paramsBatch is not an array of arrays. Give it one array of parameters for each run.");
    }
    return { scripts: lists.map((list) => bind(source, list, engine)), isBatch: !!batch };
  };
}

/** Fewer strings are expressions here than elsewhere, so that a date such as 2026/01/02 is not divided. */
function compileParam(field: Field): Evaluate {
  const text = typeof field.value === "string" ? field.value : "";
  if (/^'[^'{]*'$/.test(text)) return compileStatement(field);
  return /(get|set|file|info|len|env)\(/.test(text) ? compileValue(field) : compileData(field);
}
