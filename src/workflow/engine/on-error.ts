import { setTimeout as sleep } from "node:timers/promises";
import { messageOf, PermissionError } from "../../core/errors.js";
import type { Action } from "../definitions.js";
import type { Field } from "../format/field.js";
import type { OnErrorSpec } from "../format/schemas.js";
import { TimeoutError } from "./errors.js";
import { compileCondition, compileDuration, compileStatement, compileValue } from "./fields.js";

/** A cancellation and a denial are the user's word, so they are never handled. */
export function withOnError(body: Action, field: Field): Action {
  if (field.value === null) return body;
  const { action, maxRetries, fallback } = field.value as OnErrorSpec;
  const attempts = action === "retry" ? maxRetries || 1 : 1;
  const delay = compileDuration(field.at("retryDelay"));
  const conditions = field.at("when").items().map(compileCondition);
  const statements = field.at("expr").items().map(compileStatement);
  const spare = compileValue(field.at("fallback"));

  return async (scope) => {
    const { signal } = scope.call;
    for (let attempt = 1; ; attempt++) {
      try {
        return await body(scope);
      } catch (thrown) {
        if (signal.aborted || thrown instanceof PermissionError) throw thrown;
        const error = {
          message: messageOf(thrown),
          type: thrown instanceof TimeoutError ? "timeout" : "execution_error",
        };
        const failed = { ...scope, error };
        if (conditions.length > 0 && !conditions.some((holds) => holds(failed))) throw thrown;
        if (attempt >= attempts) {
          for (const statement of statements) statement(failed);
          if (action !== "continue") throw thrown;
          return fallback === undefined ? { _error: { message: error.message, handled: true } } : spare(failed);
        }
      }
      await sleep(delay(scope) ?? 0, undefined, { signal });
    }
  };
}
