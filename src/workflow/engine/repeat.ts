import { setTimeout as sleep, setImmediate as yieldToEvents } from "node:timers/promises";
import { MAX_WAIT } from "../../core/index.js";
import type { Action, Scope } from "../definitions.js";
import type { Field } from "../format/field.js";
import { compileCondition, compileDuration, compileList, compileValue } from "./fields.js";
import type { Evaluate } from "./template.js";

const DEFAULT_PASSES = 1000;
const PASSES_BETWEEN_YIELDS = 64;

/** Runs the action once for each item, in order. The output is the results that are not nil. */
export function withItems(action: Action, field: Field): Action {
  if (field.items().length === 0) return action;
  const entries = compileList(field, compileEntry);
  return async (scope) => {
    const all = entries(scope).flat();
    const values = new Map<string, unknown>();
    const results: unknown[] = [];
    for (const index of all.keys()) {
      await beginPass(index, scope);
      results.push(await action({ ...scope, item: { index, all, values } }));
    }
    return results.filter((result) => result !== null && result !== undefined);
  };
}

/** The items that one entry stands for. An expression's array is spread, and its missing value is no item. */
function compileEntry(field: Field): Evaluate<unknown[]> {
  const evaluate = compileValue(field);
  const mayBeExpression = typeof field.value === "string" && field.value !== "";
  return (scope) => {
    const value = evaluate(scope);
    if (!mayBeExpression) return [value];
    return (value ?? "") === "" ? [] : [value].flat();
  };
}

/** The output is the one pass's result, or else the array of results. */
export function withLoop(action: Action, field: Field): Action {
  if (field.value === null) return action;
  const holds = field.has("while") ? compileCondition(field.at("while")) : () => true;
  const every = compileDuration(field.at("every"));
  const times = field.items("at").map(checkTime);
  if (times.length > 0 && field.at("every").value)
    field.report("fatal", "A loop has every or at, not both. Remove one.");
  const passes = Math.min(Number(field.at("maxIterations").value) || DEFAULT_PASSES, times.length || Infinity);

  return async (outer) => {
    const results: unknown[] = [];
    const values = new Map<string, unknown>();
    for (let index = 0; index < passes; index++) {
      const scope = { ...outer, loop: { index, results, values } };
      await beginPass(index, scope);
      if (!holds(scope)) break;
      const time = times[index];
      if (time) await waitUntil(instantOf(time), scope);
      else if (index > 0) await waitUntil(Date.now() + (every(scope) ?? 0), scope);
      results.push(await action(scope));
    }
    return results.length === 1 ? results[0] : results;
  };
}

/** Passes of pure expressions never wait, and would keep a cancellation from being noticed. */
async function beginPass(index: number, { call }: Scope): Promise<void> {
  if ((index + 1) % PASSES_BETWEEN_YIELDS === 0) await yieldToEvents();
  call.signal.throwIfAborted();
}

async function waitUntil(instant: number, { call: { signal } }: Scope): Promise<void> {
  while (Date.now() < instant) await sleep(Math.min(instant - Date.now(), MAX_WAIT), undefined, { signal });
}

function checkTime(field: Field): string {
  const text = String(field.value);
  if (Number.isNaN(instantOf(text)))
    field.report("fatal", `${text} is not a time. Write HH:MM, YYYY-MM-DD or RFC 3339.`);
  return text;
}

/** A time of day is the next one to come, and a date is its midnight, both on this machine's clock. */
function instantOf(text: string): number {
  const [, hours, minutes, seconds = 0] = /^([01]?\d|2[0-3]):([0-5]\d)(?::([0-5]\d))?$/.exec(text) ?? [];
  if (hours === undefined) {
    if (!/^\d{4}-\d\d-\d\d(T|$)/.test(text)) return Number.NaN;
    return Date.parse(text.includes("T") ? text : `${text}T00:00`);
  }
  const next = new Date();
  next.setHours(Number(hours), Number(minutes), Number(seconds), 0);
  return next.getTime() < Date.now() ? next.setDate(next.getDate() + 1) : next.getTime();
}
