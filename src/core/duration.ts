import parsePart from "parse-duration";

export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;
/** The longest that a timer can wait. */
export const MAX_WAIT = 2 ** 31 - 1;

const PART = / *(?:\d{1,20}(?:\.\d{0,20})?|\.\d{1,20}) *\p{L}{1,14}/guy;

/** The milliseconds of a duration such as `1h30m` or `2 days`. Only zero needs no unit. */
export function parseDuration(text: string): number | undefined {
  const unsigned = text.trim().replace(/^[+-]/, "");
  if (unsigned === "0") return 0;
  // Part by part, since the library skips what it does not know.
  const parts = unsigned.match(PART) ?? [];
  const ms = parts.reduce((sum, part) => sum + (parsePart(part) ?? Number.NaN), 0);
  if (!unsigned || parts.join("") !== unsigned || Number.isNaN(ms)) return undefined;
  return text.trim().startsWith("-") ? -ms : ms;
}

/** A duration from zero up to `max`, where a bare number is seconds. */
export function millisecondsOf(text: string, max = MAX_WAIT): number | undefined {
  const ms = /^\s*\d*\.?\d+\s*$/.test(text) ? Number(text) * SECOND : parseDuration(text);
  return ms === undefined || ms < 0 || ms > max ? undefined : ms;
}
