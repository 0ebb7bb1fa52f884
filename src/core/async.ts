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

/** What is under way. */
export interface Register<T> {
  /** Gives the way to take it off again. */
  add(item: T): () => void;
  list(): T[];
}

/** A busy Set leaves its old tables in V8's old space, and they keep all that they once held until a full collection. */
export function createRegister<T>(): Register<T> {
  const slots: (T | undefined)[] = [];
  const free: number[] = [];
  return {
    add(item) {
      const slot = free.pop() ?? slots.length;
      slots[slot] = item;
      return () => {
        slots[slot] = undefined;
        free.push(slot);
      };
    },
    list: () => slots.filter((item) => item !== undefined),
  };
}
