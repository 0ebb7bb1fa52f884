import type { SqlEngine } from "./connection.js";

export interface SqlToken {
  /** `blank` is white space or a comment, and `quoted` is a string or a name with its quotes. */
  kind: "blank" | "quoted" | "parameter" | "word" | "sign";
  text: string;
}

/** Stands for a value that is yet to be bound: its index, between two characters that SQL cannot hold. */
export const SLOT = /\0(\d+)\0/g;

const quoted = (quote: string): string => `${quote}(?:[^${quote}]|${quote}${quote})*${quote}?`;
const escaped = (quote: string): string => String.raw`${quote}(?:[^${quote}\\]|\\.|${quote}${quote})*${quote}?`;
const WORD = String.raw`[\w\u0080-\uffff][\w$\u0080-\uffff]*`;

function grammar(comments: string[], quotes: string[], parameters: string[]): RegExp {
  const kinds = {
    blank: [String.raw`\s+`, ...comments],
    quoted: quotes,
    parameter: [String.raw`\0\d+\0`, String.raw`\$\d+`, ...parameters],
    word: [WORD],
    sign: ["."],
  };
  const groups = Object.entries(kinds).map(([kind, forms]) => `(?<${kind}>${forms.join("|")})`);
  return new RegExp(groups.join("|"), "gs");
}

const GRAMMARS: Record<SqlEngine, RegExp> = {
  sqlite: grammar(
    [String.raw`--[^\n]*`, String.raw`/\*.*?(?:\*/|$)`],
    [quoted("'"), quoted('"'), quoted("`"), String.raw`\[[^\]]*\]?`],
    [String.raw`\?\d*`, `[:@$]${WORD}`],
  ),
  // Its comments nest, which `tokenise` sees to.
  postgres: grammar(
    [String.raw`--[^\r\n]*`, String.raw`/\*`],
    [`[eE]${escaped("'")}`, quoted("'"), quoted('"'), String.raw`(?<tag>\$(?!\d)[\w\u0080-\uffff]*\$).*?(?:\k<tag>|$)`],
    [],
  ),
  // The server runs what stands in /*! */, so that is no comment.
  mysql: grammar(
    [String.raw`(?:#|--(?=\s|$))[^\n]*`, String.raw`/\*(?!M?!).*?(?:\*/|$)`],
    [escaped("'"), escaped('"'), quoted("`")],
    [String.raw`\?`],
  ),
};

export function tokenise(sql: string, engine: SqlEngine): SqlToken[] {
  const pattern = new RegExp(GRAMMARS[engine]);
  const tokens: SqlToken[] = [];
  for (let match = pattern.exec(sql); match; match = pattern.exec(sql)) {
    const [kind] = Object.entries(match.groups ?? {}).find(([, text]) => text !== undefined) ?? [];
    if (engine === "postgres" && match[0] === "/*") pattern.lastIndex = endOfNestedComment(sql, match.index);
    tokens.push({ kind: kind as SqlToken["kind"], text: sql.slice(match.index, pattern.lastIndex) });
  }
  return tokens;
}

function endOfNestedComment(sql: string, start: number): number {
  let depth = 0;
  for (const { 0: mark, index } of sql.slice(start).matchAll(/\/\*|\*\//g)) {
    depth += mark === "/*" ? 1 : -1;
    if (depth === 0) return start + index + mark.length;
  }
  return sql.length;
}

export function textOfTokens(tokens: SqlToken[]): string {
  return tokens.map(({ text }) => text).join("");
}

/** The tokens that count, in capitals and parted by spaces, for a pattern to match. What is quoted becomes `'`. */
export function outline(tokens: SqlToken[]): string {
  const code = tokens.filter(({ kind }) => kind !== "blank");
  return code.map(({ kind, text }) => (kind === "quoted" ? "'" : text.toUpperCase())).join(" ");
}

/** A trigger's or a routine's body has semicolons of its own, up to its END. */
const OPEN_BODY = /^CREATE [^(]*?\b(TRIGGER|PROCEDURE|FUNCTION|EVENT) .* BEGIN .*(?<!; END)$/;

/** Each statement from its first token that counts, without its semicolon. */
export function statementsOf(tokens: SqlToken[]): SqlToken[][] {
  const statements: SqlToken[][] = [];
  let current: SqlToken[] = [];
  for (const token of tokens) {
    if (token.text === ";" && !OPEN_BODY.test(outline(current))) {
      statements.push(current);
      current = [];
    } else if (current.length > 0 || token.kind !== "blank") current.push(token);
  }
  return [...statements, current].filter((statement) => statement.length > 0);
}
