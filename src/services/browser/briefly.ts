import { setTimeout as sleep } from "node:timers/promises";

/** For what a hung or dead browser may never answer. Failure and delay both give undefined. */
export function briefly<Value>(work: Promise<Value> | undefined, ms = 3000): Promise<Value | undefined> {
  return Promise.race([work?.catch(() => undefined), sleep(ms, undefined, { ref: false })]);
}
