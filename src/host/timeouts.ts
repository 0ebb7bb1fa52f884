import { UsageError } from "../core/errors.js";
import { millisecondsOf } from "../expr/time.js";
import { type Environment, variable } from "../settings/settings.js";

/** The milliseconds of a variable such as `HANDLOOM_SQL_TIMEOUT`, or undefined if it is not set. */
export function timeoutIn(env: Environment, name: string): number | undefined {
  const text = variable(env, name)?.trim();
  if (!text) return undefined;
  const ms = millisecondsOf(text);
  if (ms !== undefined) return ms;
  throw new UsageError(`HANDLOOM_${name} is "${text}", which is not a duration. Write one such as 30s or 2m.`);
}
