/** Longer delays make `setTimeout` fire at once. */
const MAX_DELAY_MS = 2 ** 31 - 1;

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
        const timer = setTimeout(interrupt, Math.min(cause, MAX_DELAY_MS));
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
