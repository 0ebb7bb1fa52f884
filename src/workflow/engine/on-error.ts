// What becomes of a failure: another attempt, a fallback, data for a workflow that tests for it, or the end.

import { setTimeout as sleep } from "node:timers/promises";
import { HOUR, messageOf, PermissionError } from "../../core/index.js";
import type { Action, Scope } from "../definitions.js";
import type { Field } from "../format/field.js";
import type { OnErrorSpec } from "../format/schemas.js";
import { ActionError, Parked, RejectedError, TimeoutError } from "./errors.js";
import { compileCondition, compileDuration, compileList, compileStatement, compileValue } from "./fields.js";

export const ERROR_TYPES = ["execution_error", "timeout", "rejected"];
/** A server that asks for more patience is not tried again. */
export const LONGEST_RETRY_AFTER = HOUR;

/** The action, whose failure is its output if the workflow looks there for one and `onError` does not take it. */
export function withFailureAsData(action: Action): Action {
  return async (scope) => {
    try {
      return await action({ ...scope, catches: undefined });
    } catch (error) {
      if (!(error instanceof ActionError) || !isTested(error, scope) || scope.catches?.(error)) throw error;
      if (scope.frame) scope.frame.handled = error.message;
      return error.output;
    }
  };
}

/** A key that is only passed on counts where the output has it: nobody would notice a `statusCode` that is nil. */
function isTested({ signs, output }: ActionError, { run, component, id }: Scope): boolean {
  const reads = (component?.definition ?? run.workflow)?.outputReads.get(id);
  return signs.some((key) => reads?.get(key) === "compared" || (reads?.has(key) && key in output));
}

/** A cancellation, a denial and an open question are the user's business, so they are never handled. */
export function withOnError(body: Action, field: Field): Action {
  if (field.value === null) return body;
  const { action = "fail", maxRetries, fallback } = field.value as OnErrorSpec;
  const attempts = action === "retry" ? maxRetries || 1 : 1;
  const delay = compileDuration(field.at("retryDelay"));
  const conditions = field.items("when").map(compileCondition);
  const runStatements = compileList(field.at("expr"), compileStatement);
  const spare = compileValue(field.at("fallback"));

  return async (scope) => {
    const { signal } = scope.call;
    const failedWith = (thrown: unknown): Scope => ({ ...scope, error: describe(thrown) });
    const applies = (thrown: unknown): boolean =>
      conditions.length === 0 || conditions.some((holds) => holds(failedWith(thrown)));

    for (let attempt = 1; ; attempt++) {
      const mayRetry = (thrown: unknown): boolean =>
        attempt < attempts && !(thrown instanceof RejectedError) && waitAskedBy(thrown) <= LONGEST_RETRY_AFTER;
      const catches = (thrown: unknown): boolean => applies(thrown) && (action !== "retry" || mayRetry(thrown));
      try {
        return await body({ ...scope, catches });
      } catch (thrown) {
        const isUsers = signal.aborted || thrown instanceof PermissionError || thrown instanceof Parked;
        if (isUsers || !applies(thrown)) throw thrown;
        if (mayRetry(thrown)) {
          await sleep(Math.max(delay(scope) ?? 0, waitAskedBy(thrown)), undefined, { signal });
          continue;
        }
        runStatements(failedWith(thrown));
        if (action !== "continue") throw thrown;
        const message = messageOf(thrown);
        if (scope.frame) scope.frame.handled = message;
        if (fallback !== undefined) return spare(failedWith(thrown));
        return { ...(thrown instanceof ActionError && thrown.output), _error: { message, handled: true } };
      }
    }
  };
}

function waitAskedBy(thrown: unknown): number {
  return (thrown instanceof ActionError && thrown.retryAfterMs) || 0;
}

function describe(thrown: unknown): Scope["error"] {
  const type = (thrown instanceof TimeoutError && "timeout") || (thrown instanceof RejectedError && "rejected");
  const statusCode = thrown instanceof ActionError ? (thrown.output.statusCode ?? thrown.output.status) : undefined;
  return { message: messageOf(thrown), type: type || "execution_error", ...(!!statusCode && { statusCode }) };
}
