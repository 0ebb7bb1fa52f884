// One action of a kind, under its time limit.

import { type Call, formatDuration } from "../../core/index.js";
import { timeoutIn } from "../../settings/settings.js";
import type { Action, Scope } from "../definitions.js";
import type { Field } from "../format/field.js";
import type { Kind } from "../kinds/kind.js";
import { Parked, TimeoutError } from "./errors.js";
import { compileDuration } from "./fields.js";

/** The limit is its own `timeout`, else the kind's variable, else the kind's default. */
export function compileAction(kind: Kind, field: Field): Action {
  const action = kind.compile(field.value, field);
  const written = compileDuration(field.at("timeout"));
  if (kind.isInstant && !field.has("timeout")) return action;
  if (kind.keepsTime) return action;

  return async (outer) => {
    const scope = (await kind.prepare?.(outer)) ?? outer;
    const name = kind.timeout?.variable;
    const ms = written(scope) ?? (name ? timeoutIn(scope.run.services.env, name) : undefined) ?? kind.timeout?.ms;
    const stop = new AbortController();
    const { signal } = stop;
    const cancel = (): void => stop.abort(scope.call.signal.reason);
    const clock = startClock(ms, () => {
      const message = `${kind.key} timed out after ${formatDuration(ms ?? 0)}. Raise its timeout if it needs longer.`;
      stop.abort(new TimeoutError(message));
    });

    /** A question that parks the run ends the action, even one that would carry on after a refusal. */
    async function untimed<T>(work: () => Promise<T>): Promise<T> {
      const resume = clock.pause();
      try {
        return await (scope.untimed ? scope.untimed(work) : work());
      } catch (error) {
        if (error instanceof Parked) stop.abort(error);
        throw error;
      } finally {
        resume();
      }
    }

    if (scope.call.signal.aborted) cancel();
    scope.call.signal.addEventListener("abort", cancel);
    try {
      return await action({ ...scope, untimed, call: { ...scope.call, signal, ...questionsOf(scope.call, untimed) } });
    } finally {
      clock.end();
      scope.call.signal.removeEventListener("abort", cancel);
      // However the action took the abort, with an error of its own or with a partial result, this is what happened.
      signal.throwIfAborted();
    }
  };
}

/** The parts of a call that may wait for the user. */
function questionsOf(call: Call, untimed: NonNullable<Scope["untimed"]>): Partial<Call> {
  return {
    ask: (...given) => untimed(() => call.ask(...given)),
    authorize: (...given) => untimed(() => call.authorize(...given)),
    reach: (...given) => untimed(() => call.reach(...given)),
  };
}

interface Clock {
  /** Gives the way to go on. */
  pause(): () => void;
  end(): void;
}

function startClock(ms: number | undefined, onLimit: () => void): Clock {
  let [left, since, pauses] = [ms ?? 0, performance.now(), 0];
  let timer = ms ? setTimeout(onLimit, ms) : undefined;
  return {
    pause() {
      if (pauses++ === 0) left -= performance.now() - since;
      clearTimeout(timer);
      return () => {
        if (--pauses > 0 || !timer) return;
        since = performance.now();
        timer = setTimeout(onLimit, Math.max(left, 1));
      };
    },
    end() {
      clearTimeout(timer);
      timer = undefined;
    },
  };
}
