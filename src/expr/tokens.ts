import { ExprError } from "./errors.js";

export interface Token {
  type: "number" | "string" | "word" | "symbol" | "end";
  /** As written, but a string has lost its quotes and escapes. */
  text: string;
  at: number;
}

const BLANK = /\s+|\/\/.*|\/\*[\s\S]*?\*\//y;
const PATTERNS = [
  ["number", /0x[\da-f_]+|0o[0-7_]+|0b[01_]+|(?:\d[\d_]*(?:\.\d[\d_]*)?|\.\d[\d_]*)(?:e[+-]?\d+)?/iy],
  ["word", /[\p{L}_$][\p{L}\p{N}_$]*|#[a-z]*/uy],
  ["string", /"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|`[^`]*`/y],
  ["symbol", /\?\.(?!\d)|\?\?|\.\.|\*\*|[=!<>]=|&&|\|\||\/(?!\*)|[-+*%^<>!?:;,.=|()[\]{}]/y],
] as const;

const ESCAPE = /\\(?:x[\da-fA-F]{2}|u[\da-fA-F]{4}|U00(?:0[\da-fA-F]|10)[\da-fA-F]{4}|[0-3][0-7]{2}|.)/g;
const LETTER_ESCAPES: Record<string, string> = { a: "\x07", b: "\b", f: "\f", n: "\n", r: "\r", t: "\t", v: "\v" };

export function tokenize(source: string): Token[] {
  const tokens: Token[] = [];
  let at = 0;
  while (at < source.length) {
    const blank = matchAt(BLANK, source, at);
    if (blank) {
      at += blank.length;
      continue;
    }
    const { type, text } = readToken(source, at);
    tokens.push({ type, text: type === "string" ? unquote(text, source, at) : text, at });
    at += text.length;
  }
  return tokens;
}

function matchAt(pattern: RegExp, source: string, at: number): string | undefined {
  pattern.lastIndex = at;
  return pattern.exec(source)?.[0];
}

function readToken(source: string, at: number): Token {
  for (const [type, pattern] of PATTERNS) {
    const text = matchAt(pattern, source, at);
    if (text) return { type, text, at };
  }
  const character = source.charAt(at);
  if ("\"'`".includes(character)) throw new ExprError("This string is never closed.", source, at);
  if ("“”„‘’".includes(character)) throw new ExprError(`${character} is a curly quote. Use " or '.`, source, at);
  throw new ExprError(character === "/" ? "This comment is never closed." : `Unexpected ${character}.`, source, at);
}

function unquote(quoted: string, source: string, at: number): string {
  const body = quoted.slice(1, -1);
  if (quoted.startsWith("`")) return body;
  return body.replace(ESCAPE, (sequence, index: number) => {
    const letter = sequence.charAt(1);
    if (sequence.length > 2) {
      const isOctal = /\d/.test(letter);
      return String.fromCodePoint(Number.parseInt(sequence.slice(isOctal ? 1 : 2), isOctal ? 8 : 16));
    }
    const character = "\\'\"".includes(letter) ? letter : LETTER_ESCAPES[letter];
    if (character) return character;
    throw new ExprError(`Unknown escape ${sequence}. Double the backslash, or use backticks.`, source, at + 1 + index);
  });
}
