import { compile } from "../../expr/compile.js";
import { ExprError } from "../../expr/errors.js";
import { parse } from "../../expr/parse.js";
import type { Node } from "../../expr/tree.js";
import { textOf } from "../../expr/values.js";
import type { Scope } from "../definitions.js";
import type { Field } from "../format/field.js";
import { lookUp, walk } from "./lookup.js";
import { missTeller } from "./misses.js";
import { VOCABULARY } from "./vocabulary.js";

export type Evaluate<Value = unknown> = (scope: Scope) => Value;

/** One `{{ }}`. With `raw`, the author wrapped it in `raw()` to have its value taken as code. */
export interface Block {
  evaluate: Evaluate;
  raw: boolean;
  /** It is a call of `json()`, so its text stands for a value of any type. */
  json?: boolean;
  /** Absent if the expression does not compile. */
  tree?: Node;
}

/**
 * A field's text, cut at its blocks. The strings are the author's and the blocks give data, so a kind that builds a
 * command, a script, a query or a URL can keep the two apart.
 */
export interface Template {
  pieces: (string | Block)[];
  /** The one block that is all of the text, spaces aside. */
  whole?: Block;
}

const LOOKUP = /^(?!(?:true|false|nil|null)$)[a-z_]\w*(?:\.\w+)*$/i;
const HALF_CLOSED = /\{\{ *[\w.]+ *[(}]/;
const MAX_ENDS_TRIED = 8;
/** Between braces, any name that `get` finds will do. */
export const IN_BLOCKS: typeof VOCABULARY = { ...VOCABULARY, lookUp: "get" };

export function compileTemplate(field: Field): Template {
  const parts = cut(textOf(field.value));
  if (HALF_CLOSED.test(parts.at(-1) ?? "")) field.report("warning", "A {{ is taken as text. Close it with }}.");
  const pieces = parts.map((piece, index) => (index % 2 ? compileBlock(piece.trim(), field) : piece));
  const [only, ...others] = pieces.filter((piece) => typeof piece !== "string" || piece.trim());
  const whole = typeof only === "object" && others.length === 0 ? only : undefined;
  return { pieces: pieces.filter((piece) => piece !== ""), whole };
}

/** The template as plain text, with nothing escaped. */
export function render({ pieces }: Template, scope: Scope): string {
  return pieces.map((piece) => (typeof piece === "string" ? piece : textOf(piece.evaluate(scope)))).join("");
}

/** Text and the insides of blocks, in turn. A `{{` that is never closed is text. */
function cut(text: string): string[] {
  const pieces: string[] = [];
  let at = 0;
  for (let open = text.indexOf("{{"); open >= 0; open = text.indexOf("{{", at)) {
    // In `{{{ a }}}` the first brace is text.
    while (text[open + 2] === "{") open++;
    const close = findEnd(text, open + 2);
    if (close < 0) break;
    pieces.push(text.slice(at, open), text.slice(open + 2, close));
    at = close + 2;
  }
  return [...pieces, text.slice(at)];
}

/** The first `}}` that ends an expression, since one may also stand in a string or close two maps. */
function findEnd(text: string, start: number): number {
  const first = text.indexOf("}}", start);
  for (let end = first, tries = 0; end >= 0 && tries < MAX_ENDS_TRIED; end = text.indexOf("}}", end + 1), tries++) {
    if (!(attempt(() => parse(text.slice(start, end))) instanceof ExprError)) return end;
  }
  return first;
}

function attempt<Result>(work: () => Result): Result | ExprError {
  try {
    return work();
  } catch (error) {
    if (error instanceof ExprError) return error;
    throw error;
  }
}

function compileBlock(source: string, field: Field): Block {
  return LOOKUP.test(source) ? compileLookup(source, field) : compileExpression(source, field, IN_BLOCKS);
}

/** `{{ q }}` and `{{ step.field }}` need no `get`, and give "" for what is missing. */
function compileLookup(source: string, field: Field): Block {
  const [head = "", ...keys] = source.split(".");
  const variable = Object.hasOwn(VOCABULARY.variables, head) ? VOCABULARY.variables[head] : undefined;
  const tree = parse((variable ? head : `get("${head}")`) + keys.map((key) => `["${key}"]`).join(""));
  field.findings.expressions.push(tree);
  const tellOfMiss = missTeller(head, keys);
  const evaluate: Evaluate = (scope) => {
    // `{{ input }}` is a tool call's text, where there is one.
    if (source === "input") return lookUp(scope, source) ?? variable?.(scope);
    const root = variable ? variable(scope) : lookUp(scope, head);
    const value = walk(root, keys) ?? lookUp(scope, source) ?? null;
    if (value === null) tellOfMiss(root, scope);
    return value ?? "";
  };
  return { evaluate, raw: false, tree };
}

export function tryExpression(source: string, field: Field, vocabulary = VOCABULARY): Block | ExprError {
  const expression = attempt(() => compile(source, vocabulary));
  if (expression instanceof ExprError) return expression;
  const { tree, run } = expression;
  field.findings.expressions.push(tree);
  return { evaluate: run, raw: isCallOf(tree, "raw"), json: isCallOf(tree, "json", "toJSON"), tree };
}

/** One that does not compile is reported now, and fails if a run reaches it. */
export function compileExpression(source: string, field: Field, vocabulary = VOCABULARY): Block {
  const block = tryExpression(source, field, vocabulary);
  if (!(block instanceof ExprError)) return block;
  field.report("error", block.message);
  const evaluate = (): never => {
    throw block;
  };
  return { evaluate, raw: false };
}

export function isCallOf(tree: Node | undefined, ...names: string[]): boolean {
  return tree?.type === "call" && names.includes(tree.name);
}
