// Keys that expire. Whatever makes one runs outside the sandbox, so it finds no program that the model could have written.

import { once } from "node:events";
import { text } from "node:stream/consumers";
import { atMost, formatDuration, MINUTE, ModelError, summarise } from "../core/index.js";
import { keepLastWords, startTethered } from "../host/processes/companion.js";
import { createPrograms } from "../host/processes/programs.js";
import type { Environment, Settings } from "../settings/settings.js";

export const SIGN_IN_MS = MINUTE;
/** For a key that does not say when it expires. */
const USUAL_LIFE_MS = 5 * MINUTE;
const MAX_KEY_BYTES = 100_000;

export type Renewable<Value> = (signal: AbortSignal, renew?: boolean) => Promise<Value>;

/** Keeps what `obtain` gives until a minute before it expires, or until it is refused. */
export function renewable<Value extends { expiresAt?: number }>(
  obtain: (signal: AbortSignal) => Promise<Value>,
): Renewable<Value> {
  let kept: { value: Value; until: number } | undefined;
  return async (signal, renew) => {
    if (renew || !kept || Date.now() > kept.until) {
      const value = await obtain(signal);
      kept = { value, until: value.expiresAt ? value.expiresAt - MINUTE : Date.now() + USUAL_LIFE_MS };
    }
    return kept.value;
  };
}

export function trustedEnv(settings: Settings): Environment {
  return { ...settings.env, PATH: createPrograms(settings).path() };
}

/** What a shell command prints. `title` names it in messages. */
export function commandKey(command: string, title: string, settings: Settings): Renewable<string> {
  const source = renewable<{ key: string; expiresAt?: number }>(async (signal) => {
    const { child, end } = startTethered({ argv: ["/bin/sh", "-c", command], env: trustedEnv(settings) });
    child.stdin.destroy();
    const lastWords = keepLastWords(child.stderr);
    const fault = (what: string): ModelError => new ModelError(`No key came from ${title}: ${what}`);
    const output = text(atMost<Buffer>(child.stdout, MAX_KEY_BYTES, () => fault("it printed far more than a key.")));
    const closed = once(child, "close", { signal: AbortSignal.any([signal, AbortSignal.timeout(SIGN_IN_MS)]) });
    try {
      const [key, [code]] = await Promise.all([output, closed]);
      if (code === 0 && key.trim()) return { key };
      const words = summarise(lastWords(3).join(" "), 300);
      throw fault(code === 0 ? "it printed nothing." : `it ended with code ${code}. ${words}`.trim());
    } catch (error) {
      signal.throwIfAborted();
      throw error instanceof ModelError ? error : fault(`it did not end within ${formatDuration(SIGN_IN_MS)}.`);
    } finally {
      await end();
    }
  });
  return async (signal, renew) => (await source(signal, renew)).key;
}
