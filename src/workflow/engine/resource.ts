import { setTimeout as sleep } from "node:timers/promises";
import { formatDuration, messageOf, PermissionError } from "../../core/index.js";
import { timeoutIn } from "../../settings/settings.js";
import type { Action, Resource, Scope } from "../definitions.js";
import type { Field } from "../format/field.js";
import type { OnErrorSpec, ValidationsSpec } from "../format/schemas.js";
import type { Kind } from "../kinds/kind.js";
import { apiResponse } from "../kinds/responses.js";
import { TimeoutError } from "./errors.js";
import { compileCondition, compileDuration, compileList, compileStatement, compileValue } from "./fields.js";
import { withItems, withLoop } from "./repeat.js";
import { compileValidations } from "./validations.js";

/** Compiles a resource that fits its schema. */
export function compileResource(field: Field, kinds: Kind[]): Resource {
  const spec = field.value as { actionId: string; requires?: string[]; validations?: ValidationsSpec };
  const { actionId: id, requires = [], validations } = spec;
  const admits = validations && compileValidations(validations, field.at("validations"));
  const body = withLoop(withItems(compilePass(field, kinds), field.at("items")), field.at("loop"));
  const guarded = withOnError(body, field.at("onError"));

  async function run(outer: Scope): Promise<unknown> {
    const scope = { ...outer, id, allowed: validations };
    return admits && !admits(scope) ? undefined : ((await guarded(scope)) ?? null);
  }
  const actions = kinds.map(({ key }) => key).filter((key) => field.has(key));
  return { id, requires, actions, validations, field, ...field.findings, run, body: (scope) => body({ ...scope, id }) };
}

/** `before`, the action, `after` and the response: what `items` and `loop` repeat. */
function compilePass(field: Field, kinds: Kind[]): Action {
  const before = field.items("before").map((step) => compileStep(step, kinds));
  const after = field.items("after").map((step) => compileStep(step, kinds));
  const actions = kinds.filter((kind) => kind !== apiResponse);
  const main = compileOneOf(actions, field);
  const response = compileOneOf([apiResponse], field);
  if (!main && !response && before.length + after.length === 0 && !field.has("validations")) {
    field.report("error", "This resource does nothing. Give it an action, an apiResponse, before or after.");
  }

  return async (scope) => {
    // A response that stands alone takes the action's place, before `after`, except while iterating.
    const action = main ?? (scope.item || scope.loop ? undefined : response);
    for (const step of before) await step(scope);
    const output = action ? await action(scope) : { status: "expressions_executed" };
    const later = main ? { ...scope, outputs: new Map(scope.outputs).set(scope.id, output) } : scope;
    for (const step of after) await step(later);
    return response && response !== action ? response(later) : output;
  };
}

function compileStep(field: Field, kinds: Kind[]): Action {
  if (typeof field.value === "string") return compileStatement(field);
  const action = compileOneOf(kinds, field);
  if (!action) field.report("error", "This step does nothing. Write an expression, or one action such as exec.");
  return action ?? (() => null);
}

function compileOneOf(kinds: Kind[], field: Field): Action | undefined {
  const [kind, second] = kinds.filter(({ key }) => field.has(key));
  if (!kind) return undefined;
  if (second) {
    const fault = `${kind.key} and ${second.key} are two actions. Move one to before, after or another resource.`;
    field.at(second.key).report("fatal", fault);
  }
  return compileAction(kind, field.at(kind.key));
}

/** A kind's action under its time limit: its own `timeout`, else the kind's variable, else the kind's default. */
function compileAction(kind: Kind, field: Field): Action {
  const action = kind.compile(field.value, field);
  if (!field.has("timeout") && !kind.timeout) return action;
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

/** A cancellation and a denial are the user's word, so they are never handled. */
function withOnError(body: Action, field: Field): Action {
  if (field.value === null) return body;
  const { action, maxRetries, fallback } = field.value as OnErrorSpec;
  const attempts = action === "retry" ? maxRetries || 1 : 1;
  const delay = compileDuration(field.at("retryDelay"));
  const conditions = field.items("when").map(compileCondition);
  const runStatements = compileList(field.at("expr"), compileStatement);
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
          runStatements(failed);
          if (action !== "continue") throw thrown;
          return fallback === undefined ? { _error: { message: error.message, handled: true } } : spare(failed);
        }
      }
      await sleep(delay(scope) ?? 0, undefined, { signal });
    }
  };
}
