import { parse, type TokenType } from "sugar-high/core";
import { lang, languages } from "sugar-high/lang";
import { blue, dim, green, magenta, type Paint, red, yellow } from "../text.js";

const PAINTS: Partial<Record<TokenType, Paint>> = {
  keyword: magenta,
  string: green,
  class: yellow,
  property: blue,
  entity: blue,
  comment: dim,
};
const DIFF_PAINTS: Record<string, Paint> = { "+": green, "-": red, "@": dim };

/** How many lines of an unclosed comment or string are read again with each line after them. */
const MAX_CONTEXT = 8;
/** Only a line with one of these can open or close a comment or a string. */
const DELIMITER = /["'`]|\/\*|\*\/|<!--|-->|#>|<#|\[\[|\]\]|\{-|-\}/;
const MAX_LINE_CHARACTERS = 2000;

/** Paints a block of code a line at a time. A language that is not known stays plain. */
export interface Highlighter {
  /** As it would look if it came next. */
  peek(line: string): string;
  next(line: string): string;
}

export function createHighlighter(name: string): Highlighter {
  const id = lang(name);
  const config = languages.find((language) => language.id === id)?.config;
  let context: string[] = [];

  function paint(line: string): { row: string; isOpen?: boolean } {
    if (!id || id === "plaintext" || line.length > MAX_LINE_CHARACTERS) return { row: line };
    if (id === "diff") return { row: DIFF_PAINTS[line.charAt(0)]?.(line) ?? line };
    // What becomes of a word on the next line tells whether this one leaves something open.
    const [own, after] = parse([...context, line, "x"].join("\n"), config).lines.slice(context.length);
    const row = own?.tokens.map(({ type, value }) => PAINTS[type]?.(value) ?? value).join("") ?? line;
    return { row, isOpen: after?.tokens.some(({ type }) => type === "string" || type === "comment") };
  }

  return {
    peek: (line) => paint(line).row,
    next(line) {
      const { row, isOpen } = paint(line);
      if (!isOpen) context = [];
      else if (context.length === 0 || DELIMITER.test(line)) context.push(line);
      if (context.length > MAX_CONTEXT) context.splice(1, 1);
      return row;
    },
  };
}
