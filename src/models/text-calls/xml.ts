import { decodeXML } from "entities";
import type { CallRequest } from "../../core/message.js";
import { type Cursor, PREFIX } from "./cursor.js";
import { readJsonText } from "./json.js";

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
export function readXmlCall(cursor: Cursor): CallRequest | undefined {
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
