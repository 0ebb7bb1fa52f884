import { ToolError } from "../../core/errors.js";
import { textOf } from "../../expr/values.js";
import { bind, type Source } from "../../services/sql/bind.js";
import type { Statement } from "../../services/sql/connection.js";
import type { Engine } from "../../services/sql/database.js";
import { compileData, compileStatement, compileValue } from "../engine/fields.js";
import type { Scope } from "../engine/scope.js";
import { compileTemplate, type Evaluate } from "../engine/template.js";
import type { Field } from "../format/field.js";

export interface Query {
  /** The query's statements, once for each list of parameters. */
  scripts: Statement[][];
  isBatch: boolean;
}

/** Compiles `query` with its `params` or `paramsBatch`. */
export function compileQuery(field: Field): (scope: Scope, engine: Engine) => Query {
  const { pieces, whole } = compileTemplate(field.at("query"));
  const params = field.at("params").items().map(compileParam);
  const batch = field.at("paramsBatch").value === null ? undefined : compileValue(field.at("paramsBatch"));

  return (scope, engine) => {
    const source: Source = pieces.map((piece) => {
      if (typeof piece === "string") return piece;
      const value = piece.evaluate(scope);
      return piece.raw || whole ? textOf(value) : { value };
    });
    const lists = batch ? batch(scope) : [params.map((param) => param(scope))];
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
