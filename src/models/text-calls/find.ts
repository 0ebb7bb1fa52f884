import { decodeXML } from "entities";
import type { CallRequest } from "../../core/index.js";
import { Cursor, MARKUP_START, PREFIX, RESULT, WRAPPER } from "./cursor.js";
import { readJsonCalls, readJsonText } from "./json.js";

const FENCED = /^[ \t]*(?<fence>`{3,}|~{3,})[^`\n]*$[\s\S]*?(?:^[ \t]*\k<fence>|(?![\s\S]))/;
const INLINE_CODE = /(?<ticks>`{1,3})[^`\n]+\k<ticks>/;
/** Code is matched only to be passed over: a call in it is an example. */
const NEXT = new RegExp(`${FENCED.source}|${INLINE_CODE.source}|(?<markup>${MARKUP_START.source})`, "gim");
const OPENING_TAGS = new RegExp(String.raw`(?:<${PREFIX}${WRAPPER}(?:\s[^<>]*)?>\s*){1,3}`, "iy");
/** Models misspell closing tags, and leave off their ends. */
const CLOSING_TAGS = new RegExp(String.raw`(?:\s*<\\?/${PREFIX}(?:tool|func|invoke)\w*>?)*\s*`, "iy");
const RESULT_START = new RegExp(`<${PREFIX}${RESULT}`, "iy");
const INVENTED = new RegExp(String.raw`<${PREFIX}${RESULT}[\s>].*?</${PREFIX}${RESULT}>\s*`, "isy");

/** A tag that opens no call may be read to the end of the reply, and a stuck model writes thousands. */
export const MAX_FALSE_STARTS = 100;

export interface FoundCalls {
  /** Without the markup. */
  text: string;
  calls: CallRequest[];
  /** The model wrote a tool's result itself. */
  invented: boolean;
  /** The search ended at `MAX_FALSE_STARTS`. */
  gaveUp?: boolean;
}

/** Takes the calls of known tools out of a reply. Markup that names no known tool stays text. */
export function findCalls(text: string, isTool: (name: string) => boolean, allowBareJson: boolean): FoundCalls {
  const areKnown = (calls: CallRequest[]): boolean => calls.length > 0 && calls.every(({ name }) => isTool(name));
  const whole = new Cursor(text.trim());
  const bare = allowBareJson ? readJsonCalls(whole, { needArguments: true }) : [];
  if (areKnown(bare) && whole.take(CLOSING_TAGS) && whole.at === whole.text.length) {
    return { text: "", calls: bare, invented: false };
  }

  const found: FoundCalls = { text: "", calls: [], invented: false };
  const cursor = new Cursor(text);
  let copied = 0;
  let falseStarts = 0;
  for (let match = cursor.take(NEXT); match; match = cursor.take(NEXT)) {
    if (!match.groups?.markup) continue;
    const block = new Cursor(text, match.index);
    if (found.calls.length > 0 && block.take(RESULT_START)) {
      // All that follows a call's made-up result rests on it.
      return { ...found, text: (found.text + text.slice(copied, match.index)).trimEnd(), invented: true };
    }
    const isInvented = block.take(INVENTED) !== undefined;
    const calls = isInvented ? [] : readCalls(block);
    // Even an unknown call is passed over whole, since its arguments may quote another.
    if (isInvented || calls.length > 0) cursor.at = block.at;
    else if (++falseStarts > MAX_FALSE_STARTS) {
      found.gaveUp = true;
      break;
    }
    if (!isInvented && !areKnown(calls)) continue;

    found.text += text.slice(copied, match.index);
    found.calls.push(...calls);
    found.invented ||= isInvented;
    copied = block.at;
  }
  return copied === 0 ? { ...found, text } : { ...found, text: (found.text + text.slice(copied)).trimEnd() };
}

function readCalls(cursor: Cursor): CallRequest[] {
  const isWrapped = cursor.take(OPENING_TAGS) !== undefined;
  const call = readXmlCall(cursor);
  const calls = call ? [call] : isWrapped ? readJsonCalls(cursor, { needArguments: false }) : [];
  cursor.take(CLOSING_TAGS);
  return calls;
}

/** Both `<function=NAME>` and `<invoke name="NAME">`, and likewise for parameters. */
const NAMED = String.raw`(?:\s+name)?\s*=\s*["']?([\w.-]+)["']?[^<>]*>`;
const CALL = new RegExp(`<${PREFIX}(?:invoke|function)${NAMED}`, "iy");
const PARAMETER = new RegExp(String.raw`\s*<${PREFIX}parameter${NAMED}`, "iy");
const CLOSED_VALUE = new RegExp(String.raw`((?:(?!<${PREFIX}parameter[\s=]).)*?)</${PREFIX}param(?:eter)?\b>?`, "isy");
const UNCLOSED_VALUE = new RegExp(
  String.raw`(.*?)(?=<${PREFIX}parameter[\s=]|</${PREFIX}(?:invoke|function|tool_call)|$)`,
  "isy",
);

/** Reads a call whose name is in its tag, with parameter tags or JSON inside. */
function readXmlCall(cursor: Cursor): CallRequest | undefined {
  const [tag, name] = cursor.take(CALL) ?? [];
  if (!tag || !name) return undefined;
  const json = readJsonText(cursor);
  if (json) return { id: "", name, arguments: json };

  const entries: [string, string][] = [];
  for (let key = cursor.take(PARAMETER)?.[1]; key; key = cursor.take(PARAMETER)?.[1]) {
    const [, value = ""] = cursor.take(CLOSED_VALUE) ?? cursor.take(UNCLOSED_VALUE) ?? [];
    entries.push([key, plainValue(value, tag)]);
  }
  const args = Object.fromEntries(entries);
  if (cursor.take(/\s*(?=<\/)/y)) return { id: "", name, arguments: args };
  // Prose that mentions the tag is no call.
  if (entries.length === 0) return undefined;
  // With no closing tag the call was cut off. Dispatch refuses JSON that lacks its end.
  return { id: "", name, arguments: JSON.stringify(args).slice(0, -2) };
}

/** Only plain `<invoke>` is XML, and a value with a raw `<` or `&` was never escaped: its entities are meant. */
function plainValue(value: string, callTag: string): string {
  const text = value.replace(/^\r?\n|\r?\n$/g, "");
  return /^<(\w+:)?invoke/i.test(callTag) && !/<|&(?!#?\w+;)/.test(text) ? decodeXML(text) : text;
}
