import { setTimeout as sleep, setImmediate as yieldToEvents } from "node:timers/promises";
import { attempt, MAX_WAIT, ToolError, warning } from "../../core/index.js";
import type { Action, Scope } from "../definitions.js";
import type { Field } from "../format/field.js";
import { AS_LIST } from "../format/output-reads.js";
import { noteFailedAt, Parked } from "./errors.js";
import { compileCondition, compileCount, compileDuration, compileList, compileValue } from "./fields.js";
import { keyWithin, step } from "./steps.js";
import type { Evaluate } from "./template.js";

const DEFAULT_PASSES = 1000;
const PASSES_BETWEEN_YIELDS = 64;
const MAX_CONCURRENCY = 1000;

type Repeat = (action: Action) => Action;

/**
 * Runs the action for each item of a resource. The output is the results that are not nil, in the items' order.
 * Every item passes `check` before the first one runs.
 */
export function withItems(resource: Field): (action: Action, check?: (scope: Scope) => void) => Action {
  if (resource.items("items").length === 0) return (action) => action;
  const { expressions, itemSources } = resource.findings;
  const known = expressions.length;
  const entries = compileList(resource.at("items"), compileEntry);
  itemSources.push(...expressions.slice(known));
  const concurrency = compileCount(resource.at("concurrency"));

  return (action, check) => async (outer) => {
    const values = new Map<string, unknown>();
    function list(scope: Scope): unknown[] {
      const all = entries({ ...scope, isListingItems: true }).flat();
      if (check) for (const index of all.keys()) check({ ...scope, item: { index, all, values } });
      return all;
    }
    // The list may come from a file or the clock, and must not change under a run that is resumed.
    const all = (await (outer.run.journal?.durable ? step(outer, "items", list) : list(outer))) as unknown[];
    const lanes = concurrency(outer) || 1;
    if (lanes > MAX_CONCURRENCY) throw new ToolError(`concurrency cannot be over ${MAX_CONCURRENCY}. Lower it.`);
    const results: unknown[] = [];
    const work: Action = lanes > 1 ? (scope) => action({ ...scope, own: new Map(scope.own) }) : action;

    async function runItem(index: number): Promise<void> {
      try {
        results[index] = await step({ ...outer, item: { index, all, values } }, `[${index}]`, work, all[index]);
      } catch (error) {
        throw noteFailedAt(error, `item ${index + 1} of ${all.length}`);
      }
    }
    const { finished, open } = byProgress(all, outer);
    await inLanes(finished, 1, runItem, outer);
    await inLanes(open, lanes, runItem, outer);
    return results.filter((result) => result !== null && result !== undefined);
  };
}

/** The items that an earlier try finished, in the order that it did, and the others. */
function byProgress(all: unknown[], scope: Scope): { finished: number[]; open: number[] } {
  const durable = scope.run.journal?.durable;
  const ranks = all.map((_, index) => durable?.rankOf(keyWithin(scope, `[${index}]`)) ?? -1);
  const indexes = [...all.keys()];
  const rankOf = (index: number): number => ranks[index] as number;
  return {
    finished: indexes.filter((index) => rankOf(index) >= 0).sort((a, b) => rankOf(a) - rankOf(b)),
    open: indexes.filter((index) => rankOf(index) < 0),
  };
}

/** After a failure no more start, but those on their way end by themselves. One that waits for a person holds its lane. */
async function inLanes(
  indexes: number[],
  lanes: number,
  run: (index: number) => Promise<void>,
  scope: Scope,
): Promise<void> {
  const queue = indexes.entries();
  const failures: unknown[] = [];
  let parked: Parked | undefined;
  async function lane(): Promise<void> {
    for (const [count, index] of queue) {
      await beginPass(count, scope);
      if (failures.length > 0) return;
      await run(index);
    }
  }
  function note(error: unknown): void {
    if (error instanceof Parked) parked = error;
    else failures.push(error);
  }
  await Promise.all(Array.from({ length: Math.min(lanes, indexes.length) }, () => lane().catch(note)));
  if (failures.length > 0 || parked) throw failures[0] ?? parked;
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

/** The output is the list of results. As in kdeps, one pass gives its result alone, unless the workflow reads a list. */
export function withLoop(field: Field): Repeat {
  if (field.value === null) return (action) => action;
  const holds = field.has("while") ? compileCondition(field.at("while")) : () => true;
  const every = compileDuration(field.at("every"));
  const times = field.items("at").map(checkTime);
  if (times.length > 0 && field.at("every").value)
    field.report("fatal", "A loop has every or at, not both. Remove one.");
  const limit = Number(field.at("maxIterations").value) || Infinity;
  const passes = Math.min(limit, times.length || Infinity);
  // With `while: true`, the limit is the end that the author meant.
  const hasEnd = field.has("while") && !/^(\{\{ *)?true\b/.test(String(field.at("while").value));
  const isCut = (scope: Scope): boolean => hasEnd && attempt(() => holds(scope)) === true;

  async function isDue(index: number, scope: Scope): Promise<boolean> {
    if (!holds(scope)) return false;
    if (index === DEFAULT_PASSES && passes === Infinity)
      throw new ToolError(`The loop was not finished after ${DEFAULT_PASSES} passes. Set maxIterations to allow more.`);
    const time = times[index];
    if (time) await waitUntil(instantOf(time), scope);
    else if (index > 0) await waitUntil(Date.now() + (every(scope) ?? 0), scope);
    return true;
  }

  return (action) => async (outer) => {
    const results: unknown[] = [];
    const values = new Map<string, unknown>();
    for (let index = 0; index < passes; index++) {
      const scope = { ...outer, loop: { index, results, values } };
      await beginPass(index, scope);
      const hasBegun = scope.run.journal?.durable?.hasBegun(keyWithin(scope, `(${index})`));
      if (!hasBegun && !(await isDue(index, scope))) break;
      try {
        results.push(await step(scope, `(${index})`, action));
      } catch (error) {
        throw noteFailedAt(error, `pass ${index + 1}`);
      }
    }
    if (results.length === limit && isCut({ ...outer, loop: { index: limit, results, values } })) {
      const message = `${outer.id} stopped at its maxIterations of ${limit}, although its while still holds.`;
      if (outer.frame) outer.frame.handled = message;
      outer.call.emit(warning(message));
    }
    const isList = (outer.component?.definition ?? outer.run.workflow)?.outputReads?.get(outer.id)?.has(AS_LIST);
    return results.length === 1 && (!isList || Array.isArray(results[0])) ? results[0] : results;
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
