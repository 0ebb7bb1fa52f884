import { formatDuration } from "../../core/text.js";
import { timeoutIn } from "../../host/timeouts.js";
import type { Action } from "../definitions.js";
import type { Field } from "../format/field.js";
import type { Kind } from "../kinds/kind.js";
import { TimeoutError } from "./errors.js";
import { compileDuration } from "./fields.js";

/** A kind's action under its time limit: its own `timeout`, else the kind's variable, else the kind's default. */
export function compileAction(kind: Kind, field: Field): Action {
  const action = kind.compile(field.value, field);
  if (field.at("timeout").value === null && !kind.timeout) return action;
  const written = compileDuration(field.at("timeout"));

  return async (outer) => {
    const scope = (await kind.prepare?.(outer)) ?? outer;
    const name = kind.timeout?.variable;
    const ms = written(scope) ?? (name ? timeoutIn(scope.run.services.env, name) : undefined) ?? kind.timeout?.ms;
    if (!ms) return action(scope);

    const limit = new AbortController();
    const message = `${kind.key} timed out after ${formatDuration(ms)}. Raise its timeout if it needs longer.`;
    const timer = setTimeout(() => limit.abort(new TimeoutError(message)), ms);
    const signal = AbortSignal.any([scope.call.signal, limit.signal]);
    try {
      return await action({ ...scope, call: { ...scope.call, signal } });
    } finally {
      clearTimeout(timer);
      // However the action took the abort, with an error of its own or with a partial result, this is what happened.
      signal.throwIfAborted();
    }
  };
}
