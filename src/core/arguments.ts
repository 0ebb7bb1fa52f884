import { refuseDeepNesting } from "./bounds.js";
import { millisecondsOf } from "./duration.js";
import { ToolError } from "./errors.js";
import { quoteLongIntegers } from "./json.js";
import type { Arguments } from "./message.js";
import { isRecord, tryJson } from "./schema.js";

/** Reads arguments as models send them: an object, JSON, JSON inside a string, or something close to JSON. */
export async function parseArguments(raw: unknown): Promise<Arguments> {
  refuseDeepNesting(raw);
  if (isRecord(raw)) return raw;
  if (raw === undefined || raw === null || raw === "") return {};
  if (typeof raw === "string") {
    const parsed = tryJson(quoteLongIntegers(raw));
    return parseArguments(parsed === undefined ? await mend(raw.trim()) : parsed);
  }
  if (Array.isArray(raw) && raw.length <= 1) return parseArguments(raw[0]);
  throw notAnObject();
}

async function mend(text: string): Promise<unknown> {
  if (text === "") return {};
  if (!/^(```\w*\s*)?[{[]/.test(text)) throw notAnObject();
  // Repair would close the open strings, and so turn half a file or half a command into a whole one.
  if (isCutOff(text)) {
    throw new ToolError(
      "The arguments were cut off, so the call did not run. Send it again, in smaller pieces if it is long.",
    );
  }
  const { jsonrepair } = await import("jsonrepair");
  try {
    return JSON.parse(quoteLongIntegers(jsonrepair(keepBackslashes(text))));
  } catch {
    throw notAnObject();
  }
}

/** Repair would drop the backslash of a regex's \d. Where one such stands, \b and \f are not escapes either. */
function keepBackslashes(text: string): string {
  const doubleAllBut = (escapes: RegExp): string => text.replace(escapes, (found) => (found === "\\" ? "\\\\" : found));
  const isSound = doubleAllBut(/\\(u[\da-fA-F]{4}|["'\\/bfnrt])?/g) === text;
  return isSound ? text : doubleAllBut(/\\(u[\da-fA-F]{4}|["'\\/nrt])?/g);
}

function isCutOff(text: string): boolean {
  let depth = 0;
  let quote: string | undefined;
  for (let at = 0; at < text.length; at++) {
    const character = text.charAt(at);
    if (character === "\\") at++;
    else if (quote) quote = character === quote ? undefined : quote;
    else if (`"'`.includes(character)) quote = character;
    else if ("{[".includes(character)) depth++;
    else if ("}]".includes(character)) depth--;
  }
  return depth > 0 || quote !== undefined;
}

function notAnObject(): ToolError {
  return new ToolError('The arguments are not a JSON object. Send them as {"name": "value"}.');
}

export function durationArgument(text: string): number {
  const ms = millisecondsOf(text, Infinity);
  if (ms) return ms;
  throw new ToolError(`${JSON.stringify(text)} is not a duration. Write one such as 30s or 1h.`);
}

/** Models leave the scheme out. */
export function withScheme<Args extends { url: string }>(args: Args): Args {
  const url = args.url.trim();
  if (/^[a-z][a-z\d+.-]*:(?!\d)|^\.|^\/(?!\/)/i.test(url)) return { ...args, url };
  const scheme = /^(localhost|127\.0\.0\.1)([:/]|$)/i.test(url) ? "http" : "https";
  return { ...args, url: `${scheme}://${url.replace(/^\/\//, "")}` };
}
