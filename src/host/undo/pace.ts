import { setImmediate } from "node:timers/promises";

const SLICE_MS = 15;

/** Gives nothing to wait for, nearly always. */
export type Pace = () => Promise<void> | undefined;

/** Synchronous calls are several times faster than the thread pool, but the screen and Ctrl+C must not wait for them. */
export function paceOf(signal?: AbortSignal): Pace {
  let since = performance.now();
  async function pause(): Promise<void> {
    await setImmediate();
    signal?.throwIfAborted();
    since = performance.now();
  }
  return () => (performance.now() - since > SLICE_MS ? pause() : undefined);
}
