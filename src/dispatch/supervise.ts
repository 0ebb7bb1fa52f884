import type { Asker, Question, Queue, Turn } from "../core/index.js";
import { createQueue, formatDuration, ToolError, unlessAborted, warning } from "../core/index.js";

export interface StallWatch {
  /** The call showed a sign of life. */
  touch(): void;
  /** Waiting for the user is no stall. */
  pausedFor<T>(work: () => Promise<T>): Promise<T>;
  end(): void;
}

/** Warns when a call has been silent for half of `limitMs`, and stops it at the whole. */
export function watchForStall(name: string, limitMs: number, turn: Turn, stop: AbortController): StallWatch {
  let timer: NodeJS.Timeout | undefined;
  let pauses = 0;
  let hasEnded = false;

  function touch(): void {
    clearTimeout(timer);
    if (limitMs === 0 || pauses > 0 || hasEnded) return;
    timer = setTimeout(() => {
      turn.emit(
        warning(
          `${name} has stalled: it was silent for ${formatDuration(limitMs / 2)}, and stops after as long again.`,
        ),
      );
      const reason = new ToolError(`Stalled: stopped after ${formatDuration(limitMs)} of silence.`);
      timer = setTimeout(() => stop.abort(reason), limitMs / 2);
    }, limitMs / 2);
  }

  return {
    touch,
    async pausedFor(work) {
      pauses++;
      clearTimeout(timer);
      try {
        return await work();
      } finally {
        pauses--;
        if (timer) touch();
      }
    },
    end() {
      hasEnded = true;
      clearTimeout(timer);
    },
  };
}

/** Calls that run together must not ask over each other. */
const queues = new WeakMap<Asker, Queue>();

/** Emits the question and waits for the answer, or for `signal`. Undefined means that nobody is there. */
export async function askUser(question: Question, turn: Turn, signal: AbortSignal): Promise<string | undefined> {
  const { ask } = turn;
  if (!ask) return undefined;
  const inTurn = queues.get(ask) ?? createQueue();
  queues.set(ask, inTurn);
  const answer = await inTurn(() => {
    signal.throwIfAborted();
    turn.emit({ type: "ask", ...question });
    return unlessAborted(Promise.resolve(ask(question, signal)), signal);
  });
  if (typeof answer === "boolean") return answer ? "yes" : "no";
  return answer ?? undefined;
}
