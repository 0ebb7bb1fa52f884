import { type CallRequest, isRecord, refuseDeepNesting } from "../../core/index.js";
import { Cursor } from "./cursor.js";

const ARGUMENT_KEYS = ["arguments", "parameters", "args", "input"];
const LOOSE_NAME = /^\{\s*["']?name["']?\s*:\s*["']([\w.-]+)["']/;
const LOOSE_ARGUMENTS = new RegExp(String.raw`["']?(?:${ARGUMENT_KEYS.join("|")})["']?\s*:\s*(?=\{)`, "g");
/** A string (which may run to the end of the text), a bracket, or a closing tag. */
const TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"?|'[^'\\]*(?:\\.[^'\\]*)*'?|[{}[\]]|<\//gs;

/** The object or list at the cursor, as text. One that is never closed runs to the next closing tag, or to the end. */
export function readJsonText(cursor: Cursor): string | undefined {
  if (!cursor.take(/[\s,;]*(?=[{[])/y)) return undefined;
  const start = cursor.at;
  let depth = 0;
  do {
    const token = cursor.take(TOKEN);
    if (!token || token[0] === "</") {
      cursor.at = token?.index ?? cursor.text.length;
      break;
    }
    if (token[0] === "{" || token[0] === "[") depth++;
    if (token[0] === "}" || token[0] === "]") depth--;
  } while (depth > 0);
  return cursor.text.slice(start, cursor.at);
}

/** Reads calls like `{"name": …, "arguments": …}`, alone, in a row or in a list. Anything else among them gives none. */
export function readJsonCalls(cursor: Cursor, { needArguments }: { needArguments: boolean }): CallRequest[] {
  const calls: CallRequest[] = [];
  for (let json = readJsonText(cursor); json; json = readJsonText(cursor)) {
    for (const value of [readValue(json)].flat()) {
      const call = isRecord(value) && isRecord(value.function) ? value.function : value;
      if (!isRecord(call) || typeof call.name !== "string") return [];
      const key = ARGUMENT_KEYS.find((name) => name in call);
      // With a description it is a tool's definition, which small models like to recite.
      if (needArguments && (!key || "description" in call)) return [];
      calls.push({ id: "", name: call.name, arguments: key ? call[key] : {} });
    }
  }
  return calls;
}

function readValue(json: string): unknown {
  try {
    const value: unknown = JSON.parse(json);
    refuseDeepNesting(value);
    return value;
  } catch {
    return readLoosely(json);
  }
}

/** Leaves broken arguments as text, for dispatch to repair, or to refuse if they were cut off. */
function readLoosely(json: string): object {
  const cursor = new Cursor(json);
  return { name: LOOSE_NAME.exec(json)?.[1], arguments: cursor.take(LOOSE_ARGUMENTS) ? readJsonText(cursor) : "{" };
}
