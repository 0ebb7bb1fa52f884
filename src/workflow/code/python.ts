// Values go into Python source as literals in which every sign is an escape, so none can end a string or make a call.
import { LongInt } from "../../core/index.js";
import { isMap } from "../../expr/values.js";
import { hasMark, MARK, onlyNumbers, type Value, valueAt, wholeCode } from "./marks.js";

/** An f-string's `{…}`, which since Python 3.12 may hold the string's own quotes. */
const FIELD = String.raw`\{(?!\{)(?:[^{}]|\{[^{}]*\})*\}`;
const QUOTE = `"""|'''|"|'`;
const TOKEN = new RegExp(
  [
    String.raw`#[^\n]*`,
    String.raw`\b(?<prefix>r?[ft]|[ft]r)(?<quote>${QUOTE})(?<body>(?:\{\{|${FIELD}|\\[^{]|\\(?=\{)|[^\\{])*?)\k<quote>`,
    String.raw`(?<otherPrefix>\b[rbuft]{1,2})?(?<otherQuote>${QUOTE})(?<otherBody>(?:\\.|[^\\])*?)\k<otherQuote>`,
    MARK.source,
  ].join("|"),
  "gis",
);
/** Cuts an f-string into text and fields. After a brace that is never closed, all is field. */
const TEXT_OR_FIELD = new RegExp(String.raw`((?:\{\{|[^{])+)|${FIELD}|\{.*`, "gs");

interface Opening {
  prefix: string;
  quote: string;
}

/** Puts the values at their marks: as text inside a string, and as a literal of their own type outside one. */
export function bindPython(source: string, values: Value[]): string {
  return wholeCode(source, values) ?? source.replace(TOKEN, (token, ...rest) => bindToken(token, rest.at(-1), values));
}

function bindToken(token: string, groups: Record<string, string | undefined>, values: Value[]): string {
  if (!hasMark(token)) return token;
  if (token.startsWith("#")) return token.replace(MARK, "");
  const { prefix = groups.otherPrefix ?? "", quote = groups.otherQuote, body = groups.otherBody ?? "" } = groups;
  if (!quote) return token.replace(MARK, (_, index) => `(${literalOf(valueAt(values, index).data)})`);

  const bindText = (text: string): string => (/r/i.test(prefix) ? inRaw : inPlain)(text, { prefix, quote }, values);
  const bindPart = (part: string, text?: string): string =>
    text ? bindText(text) : onlyNumbers(part, values, "inside an f-string's braces");
  return prefix + quote + (/[ft]/i.test(prefix) ? body.replace(TEXT_OR_FIELD, bindPart) : bindText(body)) + quote;
}

/** A backslash just before a value is text, and must not pair with the value's first escape. */
function inPlain(text: string, { prefix }: Opening, values: Value[]): string {
  return text.replace(new RegExp(String.raw`\\\\|(\\?)${MARK.source}`, "g"), (pair, backslash, index) =>
    index ? escaped(backslash + valueAt(values, index).text, prefix) : pair,
  );
}

/** A raw string has no escapes, so it ends before the value and starts again. It cannot end in `\` or a quote. */
function inRaw(text: string, { prefix, quote }: Opening, values: Value[]): string {
  const plain = /b/i.test(prefix) ? "b" : "";
  return text.replace(new RegExp(String.raw`([\\"']*)${MARK.source}`, "g"), (_, before, index) => {
    return `${quote} ${plain}"${escaped(before + valueAt(values, index).text, prefix)}" ${prefix}${quote}`;
  });
}

function escaped(text: string, prefix = ""): string {
  const hex = (code: number, digits: number): string => code.toString(16).padStart(digits, "0");
  const units = /b/i.test(prefix) ? Buffer.from(text).toString("latin1") : text;
  return units.replace(/[^\w -]/gu, (sign) => {
    const code = sign.codePointAt(0) ?? 0;
    return code < 256 ? `\\x${hex(code, 2)}` : `\\U${hex(code, 8)}`;
  });
}

function literalOf(data: unknown): string {
  if (data === null || data === undefined) return "None";
  if (typeof data === "boolean") return data ? "True" : "False";
  if (typeof data === "number") return Number.isFinite(data) ? String(data) : `float("${data}")`;
  if (data instanceof LongInt) return data.digits;
  if (Array.isArray(data)) return `[${data.map(literalOf).join(", ")}]`;
  if (!isMap(data)) return `"${escaped(String(data))}"`;
  const entries = Object.entries(data).map(([key, inner]) => `${literalOf(key)}: ${literalOf(inner)}`);
  return `{${entries.join(", ")}}`;
}
