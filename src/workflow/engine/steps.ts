// A run is made of steps: resources, items and passes. Its journal sees each, and may know one from an earlier try.

import { createHash } from "node:crypto";
import type { Frame, Scope } from "../definitions.js";
import type { StoreName, StoreWrite } from "../journal.js";

export function storeOf({ run, item, loop }: Scope, name: string): Map<string, unknown> | undefined {
  if (name === "memory") return run.memory;
  if (name === "session") return run.session.values;
  if (name === "item") return item?.values;
  return name === "loop" ? loop?.values : undefined;
}

/** What the work in hand set comes first, since items that run together may set the same key. */
export function recall(scope: Scope, store: StoreName, key: string): unknown {
  const own = scope.own?.get(`${store} ${key}`);
  return own === undefined ? storeOf(scope, store)?.get(key) : own;
}

export function remember(scope: Scope, store: StoreName, key: string, value: unknown): void {
  storeOf(scope, store)?.set(key, value);
  scope.own?.set(`${store} ${key}`, value);
  for (let frame = scope.frame; frame; frame = frame.outer) {
    frame.written ??= new Map();
    frame.written.set(`${store} ${key}`, [store, key]);
  }
}

/** The key of a step that belongs to the one in hand. */
export function keyWithin({ frame }: Scope, name: string): string {
  return frame ? `${frame.key}${/^[[(]/.test(name) ? "" : "/"}${name}` : name;
}

/** Runs a step. One that is already finished gives its output, and sets again what it had set. */
export async function step(
  outer: Scope,
  name: string,
  work: (scope: Scope) => unknown,
  input?: unknown,
): Promise<unknown> {
  const frame: Frame = { key: keyWithin(outer, name), outer: outer.frame, written: undefined, handled: undefined };
  const { journal } = outer.run;
  if (!journal) return work({ ...outer, frame });

  let hasRun = false;
  const { output, writes } = await journal.step(frame.key, input, async () => {
    hasRun = true;
    const output = await work({ ...outer, frame });
    return { output, handled: frame.handled, writes: journal.durable && writesOf(frame, outer) };
  });
  if (!hasRun) for (const write of writes ?? []) remember(outer, ...write);
  return output;
}

/** The values as they are at the step's end, so that finished steps, in their order, bring the stores back. */
function writesOf({ written }: Frame, scope: Scope): StoreWrite[] | undefined {
  const writes =
    written && [...written.values()].map(([store, key]): StoreWrite => [store, key, recall(scope, store, key)]);
  return writes?.filter(([, , value]) => value !== undefined);
}

/** The same for each try of a step, and for no other step. It has the shape of a UUID, which some services demand. */
export function idempotencyKeyOf({ run, frame }: Scope): string {
  const hex = createHash("sha256")
    .update(`${run.journal?.id ?? run.request?.id ?? run.session.id} ${frame?.key}`)
    .digest("hex");
  return hex.replace(/^(.{8})(.{4}).(.{3}).(.{3})(.{12}).*/, "$1-$2-4$3-8$4-$5");
}
