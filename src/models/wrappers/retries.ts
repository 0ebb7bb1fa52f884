import { setTimeout as sleep } from "node:timers/promises";
import { ModelError } from "../../core/errors.js";
import { warning } from "../../core/event.js";
import { formatDuration, plural } from "../../core/text.js";
import type { Send } from "./send.js";

const FIRST_WAIT_MS = 1000;
/** Anything longer looks like a hang, so the user decides. */
const LONGEST_WAIT_MS = 60_000;

/** The only layer that retries passing faults. Each wait is announced, and ends on cancellation. */
export function withRetries(send: Send, retries: number): Send {
  return async (request, listener) => {
    for (let retry = 1; ; retry++) {
      try {
        return await send(request, listener);
      } catch (error) {
        if (!(error instanceof ModelError) || error.fault !== "transient") throw error;
        const waitMs = error.retryAfterMs ?? Math.min(FIRST_WAIT_MS * 2 ** (retry - 1), LONGEST_WAIT_MS);
        const wait = formatDuration(waitMs);
        if (waitMs > LONGEST_WAIT_MS) {
          throw new ModelError(`${error.message} It asks for a wait of ${wait}: try then, or choose another --model.`);
        }
        if (retry > retries) {
          const tries = plural(retry, "try", "tries");
          throw new ModelError(`${error.message} Gave up after ${tries}: try later, or choose another --model.`);
        }
        listener.emit(warning(`${error.message} Retry ${retry} of ${retries} in ${wait}.`));
        await sleep(waitMs, undefined, { signal: listener.signal }).catch(() => listener.signal.throwIfAborted());
      }
    }
  };
}
