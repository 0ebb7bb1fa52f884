import { setTimeout as sleep } from "node:timers/promises";
import { formatDuration, type Model, ModelError, type ModelListener, plural, warning } from "../../core/index.js";

/** Each wrapper takes one of these and gives a better one. */
export type Send = Model["send"];

/** A listener whose text goes to `onText` instead. */
export function interceptText(listener: ModelListener, onText: (text: string) => void): ModelListener {
  return {
    signal: listener.signal,
    emit: (event) => (event.type === "text" ? onText(event.text) : listener.emit(event)),
  };
}

/** What OpenAI and Anthropic both take. Mistral's narrower rule is met when the history is sent there. */
const PORTABLE_ID = /^[\w-]{1,40}$/;

/** Replaces each call id that is missing, used before, or unfit for some backend. */
export function withUniqueIds(send: Send): Send {
  // It outlives the history, which compaction shortens.
  const used = new Set<string>();
  return async (request, listener) => {
    const reply = await send(request, listener);
    for (const message of request.messages) if (message.role === "tool") used.add(message.callId);
    const calls = reply.calls.map((call) => {
      let { id } = call;
      while (typeof id !== "string" || !PORTABLE_ID.test(id) || used.has(id)) id = mintId();
      used.add(id);
      return { ...call, id };
    });
    return { ...reply, calls };
  };
}

function mintId(): string {
  return Array.from({ length: 9 }, () => Math.floor(Math.random() * 36).toString(36)).join("");
}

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
          throw new ModelError(
            `${error.message} It asks for a wait of ${wait}: try then, or choose another --model.`,
            "down",
          );
        }
        if (retry > retries) {
          const tries = plural(retry, "try", "tries");
          throw new ModelError(
            `${error.message} Gave up after ${tries}: try later, or choose another --model.`,
            "down",
          );
        }
        listener.emit(warning(`${error.message} Retry ${retry} of ${retries} in ${wait}.`));
        await sleep(waitMs, undefined, { signal: listener.signal }).catch(() => listener.signal.throwIfAborted());
      }
    }
  };
}
