// Takes runs that are due, and does some at a time.

import { setImmediate } from "node:timers/promises";
import { messageOf, race, SECOND } from "../../core/index.js";
import type { Lease } from "../../host/store/runs/lease.js";

const POLL_MS = SECOND / 2;

export interface RunWorkerParts {
  concurrency: number;
  stopping: AbortSignal;
  /** Done in each round, however busy the worker is. */
  tick?(): Promise<void>;
  take(): Promise<Lease | undefined>;
  work(lease: Lease): Promise<unknown>;
  warn(text: string): void;
}

export interface RunWorker {
  /** Looks for runs at once. */
  wake(): void;
  /** Settles after `stopping`, once its runs have ended or were put back. */
  done: Promise<void>;
}

/** It outlasts a store that is away, and tells of each different fault once. */
export function startRunWorker({ concurrency, stopping, tick, take, work, warn }: RunWorkerParts): RunWorker {
  const running = new Set<Promise<unknown>>();
  let wake = (): void => {};
  let lastFault: string | undefined;

  function begin(lease: Lease): void {
    const run: Promise<unknown> = work(lease)
      .catch((error) => warn(`Run ${lease.id} is left for another try. ${messageOf(error)}`))
      .finally(() => {
        lease.close();
        running.delete(run);
        wake();
      });
    running.add(run);
  }

  async function round(): Promise<void> {
    await tick?.();
    while (running.size < concurrency && !stopping.aborted) {
      // Runs that wait for nothing would leave no moment for a signal or a request until the queue is empty.
      await setImmediate();
      const lease = !stopping.aborted && (await take());
      if (!lease) break;
      begin(lease);
    }
    lastFault = undefined;
  }

  async function loop(): Promise<void> {
    while (!stopping.aborted) {
      const woken = new Promise<void>((resolve) => {
        wake = resolve;
      });
      await round().catch((error) => {
        if (messageOf(error) !== lastFault) warn(messageOf(error));
        lastFault = messageOf(error);
      });
      await race(woken, { due: POLL_MS - (Date.now() % POLL_MS), stopping });
    }
    await Promise.all(running);
  }
  return { wake: () => wake(), done: loop() };
}
