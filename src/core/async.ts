import pLimit from "p-limit";
import { MAX_WAIT } from "./duration.js";

/** Runs `make` on first use and keeps its result. `made` tells a clean-up whether there is anything to clean. */
export function lazy<T>(make: () => T): (() => T) & { made?: T } {
  const get: (() => T) & { made?: T } = () => {
    get.made ??= make();
    return get.made;
  };
  return get;
}

/** A delay in milliseconds, or a signal. Undefined never comes. */
type Interruption = number | AbortSignal | undefined;

/** The promise's value, or the name of the interruption that came first. It leaves no timer or listener behind. */
export async function race<T, Name extends string>(
  promise: Promise<T>,
  interruptions: Record<Name, Interruption>,
): Promise<T | Name> {
  const cleanUps: (() => void)[] = [];
  const interrupted = new Promise<Name>((resolve) => {
    for (const [name, cause] of Object.entries<Interruption>(interruptions)) {
      const interrupt = (): void => resolve(name as Name);
      if (typeof cause === "number") {
        const timer = setTimeout(interrupt, Math.min(cause, MAX_WAIT));
        cleanUps.push(() => clearTimeout(timer));
      } else if (cause) {
        if (cause.aborted) interrupt();
        cause.addEventListener("abort", interrupt);
        cleanUps.push(() => cause.removeEventListener("abort", interrupt));
      }
    }
  });
  try {
    return await Promise.race([promise, interrupted]);
  } finally {
    for (const cleanUp of cleanUps) cleanUp();
  }
}

/** Rejects with the signal's reason as soon as it aborts. The work itself is only left behind. */
export async function unlessAborted<T>(work: Promise<T>, signal: AbortSignal): Promise<T> {
  const outcome = await race(
    work.then((value) => ({ value })),
    { aborted: signal },
  );
  if (outcome === "aborted") throw signal.reason;
  return outcome.value;
}

/** Runs work in the order that it was given, each after the one before has ended. */
export type Queue = <T>(work: () => T | PromiseLike<T>) => Promise<T>;

export function createQueue(): Queue {
  return pLimit(1);
}
