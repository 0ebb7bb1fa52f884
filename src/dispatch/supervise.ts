import { ToolError } from "../core/errors.js";
import { warning } from "../core/event.js";
import { formatDuration } from "../core/text.js";
import type { ToolOutput } from "../core/tool.js";
import type { Turn } from "../core/turn.js";

/** How long a stopped tool gets to hand in its partial output. */
const GRACE_MS = 4000;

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

/** Why a call was stopped, for the model. */
export function stopReason({ reason }: AbortSignal): string {
  return reason instanceof ToolError ? reason.message : "Cancelled by the user.";
}

/** Lets a stopped tool hand in what it has, but does not wait long for one that ignores its signal. */
export async function runUntilStopped(run: () => Promise<ToolOutput>, signal: AbortSignal): Promise<ToolOutput> {
  signal.throwIfAborted();
  let timer: NodeJS.Timeout | undefined;
  let onAbort = (): void => {};
  const abandoned = new Promise<never>((_, reject) => {
    onAbort = () => {
      timer = setTimeout(reject, GRACE_MS, signal.reason);
    };
  });
  signal.addEventListener("abort", onAbort);
  try {
    const output = await Promise.race([run(), abandoned]);
    return signal.aborted ? { ...output, ok: false, text: `${output.text}\n${stopReason(signal)}`.trim() } : output;
  } finally {
    signal.removeEventListener("abort", onAbort);
    clearTimeout(timer);
  }
}
