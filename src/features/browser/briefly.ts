import { unlessAborted } from "../../core/index.js";

/** For what a hung or dead browser may never answer. Failure and delay both give undefined. */
export async function briefly<Value>(work: Promise<Value> | undefined, ms = 3000): Promise<Value | undefined> {
  return work && unlessAborted(work, AbortSignal.timeout(ms)).catch(() => undefined);
}
