// The ways in which a field of a resource can be evaluated. Each compiles at load and returns a function of the scope.

import { escapeUTF8 } from "entities/escape";
import { millisecondsOf } from "../../core/index.js";
import { ExprError } from "../../expr/errors.js";
import { isMap, textOf } from "../../expr/values.js";
import type { Field } from "../format/field.js";
import {
  type Block,
  compileExpression,
  compileTemplate,
  type Evaluate,
  IN_BLOCKS,
  render,
  tryExpression,
} from "./template.js";

const MEDIA_TYPE = /^[a-z][\w-]*\/(\d|[a-z][\w.+-]*(;|$))/i;
/** `24/7`, `2025/11/12` and `9 - 17` would compile, as would a file's name that starts like a variable. */
const NUMBERS = /^\d+((\/| - )\d+)+$/;
const FILE = /^(input\.txt|(config|workflow|request|error)\.(txt|md|json|ya?ml|csv|log))$/;
const CALL = /(get|set|file|info|len|env)\(/;
const OPERATOR = /[=!<>]=|&&|\|\||\w ?[+*/] ?\w|\s[-+*/<>]\s|\[[^[\n]*\]/;
const MEMBER = /^[a-z_]\w*\.[a-z_]/i;

type Compile<Value = unknown> = (field: Field) => Evaluate<Value>;
type ValuesOf<Compilers> = { [Key in keyof Compilers]: Compilers[Key] extends Compile<infer Value> ? Value : never };

/** Several fields as one object: those of `texts` as text, and then each of `others` in its own way. */
export function compileFields<const Text extends string, Others>(
  field: Field,
  texts: readonly Text[],
  others?: Others & Record<string, Compile>,
): Evaluate<Record<Text, string> & ValuesOf<Others>> {
  const compilers = [...texts.map((key) => [key, compileText] as const), ...Object.entries<Compile>(others ?? {})];
  const entries = compilers.map(([key, compile]) => [key, compile(field.at(key))] as const);
  return (scope) => Object.fromEntries(entries.map(([key, evaluate]) => [key, evaluate(scope)])) as never;
}

/** A list whose items are all compiled in one way. */
export function compileList<Value>(field: Field, compile: Compile<Value>): Evaluate<Value[]> {
  const items = field.items().map(compile);
  return (scope) => items.map((item) => item(scope));
}

/** Text with blocks. An absent field gives "". */
export function compileText(field: Field): Evaluate<string> {
  const template = compileTemplate(field);
  return (scope) => render(template, scope);
}

/** A page or a mail. A value in the author's markup is text, unless it is `raw()`, or is itself the whole page. */
export function compileHtml(field: Field): Evaluate<string> {
  const { pieces, whole } = compileTemplate(field);
  const escaped = (piece: string | Block): string | Block =>
    typeof piece === "string" || piece.raw || whole
      ? piece
      : { ...piece, evaluate: (scope) => escapeUTF8(textOf(piece.evaluate(scope))) };
  const template = { pieces: pieces.map(escaped) };
  return (scope) => render(template, scope);
}

export function compileTexts(field: Field): Evaluate<string[]> {
  return compileList(field, compileText);
}

/** A map of texts, such as variables. */
export function compileTextMap(field: Field): Evaluate<Record<string, string>> {
  return compileFields(field, Object.keys(field.value ?? {}));
}

/** A whole number, written or from a block. An absent field gives 0. */
export function compileCount(field: Field): Evaluate<number> {
  const text = compileText(field);
  return (scope) => {
    const written = text(scope).trim();
    if (!/^\d*$/.test(written)) throw new Error(`${field.path.at(-1)} cannot be ${written}. Give a whole number.`);
    return Number(written);
  };
}

/** Data whose strings may have blocks, at any depth. A string that is one block keeps its value's type. */
export function compileData(field: Field): Evaluate {
  return compileDeep(field, compileBlocks);
}

/** As `compileData`, and a string that looks like an expression, such as `get('a')`, is one. */
export function compileValue(field: Field): Evaluate {
  return compileDeep(field, compileAuto);
}

/** Always an expression, with or without braces. */
export function compileStatement(field: Field): Evaluate {
  const source = textOf(field.value).trim();
  return source.startsWith("{{") ? compileBlocks(field) : compileExpression(source, field).evaluate;
}

/** False, nil, "" and 0 are false. */
export function compileCondition(field: Field): Evaluate<boolean> {
  const source = textOf(field.value).trim();
  const inside = source.startsWith("{{") && source.endsWith("}}") ? source.slice(2, -2) : source;
  // Not as a template: text around a block would make any condition true.
  const { evaluate } = compileExpression(inside.trim(), field, inside === source ? undefined : IN_BLOCKS);
  return (scope) => Boolean(evaluate(scope));
}

/** Undefined for an absent field. */
export function compileDuration(field: Field): Evaluate<number | undefined> {
  const text = compileText(field);
  const complain = (written: string): string =>
    `${written} is not a duration. Write one such as 30s or 1h30m, up to 596h.`;
  const fixed = textOf(field.value);
  if (fixed && !fixed.includes("{{") && millisecondsOf(fixed) === undefined) field.report("fatal", complain(fixed));
  return (scope) => {
    const written = text(scope);
    const ms = millisecondsOf(written);
    if (written && ms === undefined) throw new Error(complain(written));
    return ms;
  };
}

function compileDeep(field: Field, compileString: Compile): Evaluate {
  const { value } = field;
  if (typeof value === "string") return compileString(field);
  if (Array.isArray(value)) return compileList(field, (item) => compileDeep(item, compileString));
  if (!isMap(value)) return () => value;
  const entries = field.entries().map(([key, inner]) => [key, compileDeep(inner, compileString)] as const);
  return (scope) => Object.fromEntries(entries.map(([key, inner]) => [key, inner(scope)]));
}

function compileBlocks(field: Field): Evaluate {
  const template = compileTemplate(field);
  return template.whole?.evaluate ?? ((scope) => render(template, scope));
}

function compileAuto(field: Field): Evaluate {
  const text = textOf(field.value);
  if (text.includes("{{")) return compileBlocks(field);
  if ([MEDIA_TYPE, NUMBERS, FILE].some((shape) => shape.test(text))) return () => text;
  if (![CALL, OPERATOR, MEMBER].some((sign) => sign.test(text))) return () => text;
  const block = tryExpression(text, field);
  if (!(block instanceof ExprError)) return block.evaluate;
  if (CALL.exec(text)?.index === 0) field.report("warning", `This is taken as text. ${block.message}`);
  return () => text;
}
