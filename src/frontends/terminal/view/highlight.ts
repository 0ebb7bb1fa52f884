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

/** One line for each line given. A language that is not known stays plain. */
export function highlight(lines: string[], name: string): string[] {
  const id = lang(name);
  if (!id || id === "plaintext") return lines;
  if (id === "diff") return lines.map((line) => DIFF_PAINTS[line.charAt(0)]?.(line) ?? line);
  const parsed = parse(lines.join("\n"), languages.find((language) => language.id === id)?.config).lines;
  return lines.map(
    (line, index) => parsed[index]?.tokens.map(({ type, value }) => PAINTS[type]?.(value) ?? value).join("") ?? line,
  );
}
