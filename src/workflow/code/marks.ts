// Source code is parsed with a mark in the place of each value, so that no value has a say in how it is read.
import { fromJson, summarise, ToolError } from "../../core/index.js";
import { textOf } from "../../expr/values.js";
import type { Scope } from "../definitions.js";
import type { Template } from "../engine/template.js";

export interface Value {
  text: string;
  /** With its type. For `json(x)` it is x. */
  data: unknown;
}

/** A value's number between two code points that Unicode keeps out of all text. */
export const MARK = /\uFDD0(\d+)\uFDD1/g;
const ONLY_MARK = new RegExp(`^\\s*${MARK.source}\\s*$`);

export function hasMark(source: string): boolean {
  return source.includes("\uFDD0");
}

/** The template's text with marks, whose values are added to `values`. What `raw()` gives joins the source. */
export function markValues({ pieces }: Template, scope: Scope, values: Value[]): string {
  const marked = pieces.map((piece) => {
    if (typeof piece === "string") return piece;
    const data = piece.evaluate(scope);
    const text = textOf(data);
    if (piece.raw) return withoutMarks(text);
    return `\uFDD0${values.push({ text, data: piece.json ? fromJson(text) : data }) - 1}\uFDD1`;
  });
  return marked.join("");
}

export function valueAt(values: Value[], index: string): Value {
  return values[Number(index)] ?? { text: "", data: null };
}

/** The source as a reader would expect it, with nothing escaped. It must never run. */
export function plainly(source: string, values: Value[]): string {
  return source.replace(MARK, (_, index) => valueAt(values, index).text);
}

/** Source that is one whole block is the author asking for code. This gives that code. */
export function wholeCode(source: string, values: Value[]): string | undefined {
  return ONLY_MARK.test(source) ? withoutMarks(plainly(source.trim(), values)) : undefined;
}

/** For a place where any text would be code. A number cannot be. */
export function onlyNumbers(source: string, values: Value[], place: string): string {
  return source.replace(MARK, (_, index) => {
    const { text } = valueAt(values, index);
    if (/^-?\d+(\.\d+)?$/.test(text)) return text;
    throw new ToolError(
      `The value "${summarise(text, 40)}" is used ${place}, where text would run as code, so only a number is allowed. ` +
        "Pass text as an argument or a variable. To run it as code, wrap it in raw().",
    );
  });
}

function withoutMarks(code: string): string {
  return code.replaceAll("\uFDD0", "\uFFFD");
}
