import { LongInt, plural, ToolError } from "../../core/index.js";
import { textOf } from "../../expr/values.js";
import type { Cell, SqlEngine, Statement } from "./connection.js";
import { outline, SLOT, type SqlToken, statementsOf, tokenise } from "./tokens.js";

/** SQL in pieces: strings are code, and the rest is data. */
export type BindSource = (string | { value: unknown })[];

const ESCAPES: Record<string, string> = { 0: "\0", b: "\b", n: "\n", r: "\r", t: "\t" };
/** Enough tokens to hold `NOT IN (` with its spaces. */
const LOOK_BACK = 6;
const TYPED_LITERAL = /\b(DATE|TIME|TIMESTAMP|TIMESTAMPTZ|INTERVAL)\s*$/i;

/**
 * The statements of a source, with every value as a bound parameter. `params` fill the author's own placeholders.
 * No value is ever written into the text, so SQL that is misread here fails, and cannot be injected into.
 */
export function bind(source: BindSource, params: unknown[], engine: SqlEngine): Statement[] {
  if (source.some((piece) => typeof piece === "string" && piece.includes("\0"))) {
    throw new ToolError("The query holds a NUL character. Remove it.");
  }
  const sql = source.map((piece, index) => (typeof piece === "string" ? piece : `\0${index}\0`)).join("");
  const valueAt = (index: string): unknown => (source[Number(index)] as { value: unknown }).value;
  const paramFor = paramReader(params);

  function bindStatement(tokens: SqlToken[]): Statement {
    const values: Cell[] = [];
    const marks = new Map<string, string>();
    function mark(value: unknown): string {
      values.push(cellFor(value));
      return engine === "postgres" ? ` $${values.length} ` : " ? ";
    }

    let text = "";
    for (const [at, { kind, text: written }] of tokens.entries()) {
      const slot = written.split(SLOT)[1];
      if (kind === "parameter" && slot) {
        const before = outline(tokens.slice(Math.max(at - LOOK_BACK, 0), at));
        text += markValue(
          valueAt(slot),
          before,
          (value) => mark(value) + (engine === "postgres" ? castFor(value) : ""),
        );
      } else if (kind === "parameter") {
        // PostgreSQL infers a parameter's type from all of its uses, so they keep one number.
        const shared = engine === "postgres" ? marks.get(written) : undefined;
        marks.set(written, shared ?? mark(paramFor(written)));
        text += marks.get(written);
      } else if (kind === "quoted" && slot) {
        const parts = unquote(written, engine, (index) => textOf(valueAt(index)));
        const type = engine === "postgres" ? TYPED_LITERAL.exec(text) : null;
        text = type ? `${text.slice(0, type.index)}CAST(${mark(parts)} AS ${type[1]})` : text + mark(parts);
      } else text += written.replace(SLOT, " ");
    }
    return { text, values };
  }
  return statementsOf(tokenise(sql, engine)).map(bindStatement);
}

/** `$2` and `?2` take the second. A `?`, and a name that is new, take the next. */
function paramReader(params: unknown[]): (placeholder: string) => unknown {
  const numbers = new Map<string, number>();
  let highest = 0;
  return (placeholder) => {
    const number = Number(placeholder.slice(1)) || (numbers.get(placeholder) ?? highest + 1);
    if (placeholder !== "?") numbers.set(placeholder, number);
    highest = Math.max(highest, number);
    if (number <= params.length) return params[number - 1];
    throw new ToolError(`The query needs parameter ${number}, but has ${plural(params.length, "value")} in params.`);
  };
}

/** An array that opens the list of an IN becomes that list. */
function markValue(value: unknown, before: string, mark: (value: unknown) => string): string {
  if (!Array.isArray(value) || !/\bIN \($/.test(before)) return mark(value);
  if (value.length > 0) return value.map(mark).join(",");
  if (/\bNOT IN \($/.test(before)) throw new ToolError("NOT IN cannot take an empty list. Leave the condition out.");
  return "NULL";
}

/** The type that PostgreSQL gives the same value as a literal. Left to itself, it would compare two numbers as text. */
function castFor(value: unknown): string {
  if (typeof value === "boolean") return "::boolean";
  if (value instanceof LongInt)
    return BigInt.asIntN(64, BigInt(value.digits)) === BigInt(value.digits) ? "::bigint" : "::numeric";
  if (typeof value !== "number") return "";
  if (!Number.isSafeInteger(value)) return "::numeric";
  return Math.abs(value) < 2 ** 31 ? "::integer" : "::bigint";
}

/** What a quoted token says, with its slots filled. */
function unquote(token: string, engine: SqlEngine, fill: (index: string) => string): string {
  const [opening = ""] = /^(\$[^$]*\$|[eE]?.)/.exec(token) ?? [];
  const quote = opening.replace(/^[eE]/, "").replace("[", "]");
  if (!token.endsWith(quote)) throw new ToolError(`The query has a ${opening} that is never closed.`);
  const hasEscapes = engine === "mysql" || /^[eE]/.test(opening);

  function decode(text: string): string {
    if (!hasEscapes) return text.replaceAll(quote + quote, () => quote);
    return text.replace(new RegExp(String.raw`\\(.)|${quote}${quote}`, "gs"), (whole, letter: string = quote) => {
      if (engine === "postgres" && /[\dfxuU]/.test(letter)) {
        throw new ToolError(`A string that has a block cannot hold ${whole}. Join two strings with || instead.`);
      }
      // MySQL keeps the backslash of \% and \_, for LIKE.
      return engine === "mysql" && "%_".includes(letter) ? whole : (ESCAPES[letter] ?? letter);
    });
  }
  const parts = token.slice(opening.length, -quote.length).split(SLOT);
  return parts.map((part, index) => (index % 2 ? fill(part) : decode(part))).join("");
}

function cellFor(value: unknown): Cell {
  if (value === null || value === undefined) return null;
  return typeof value === "number" || typeof value === "boolean" ? value : textOf(value);
}
