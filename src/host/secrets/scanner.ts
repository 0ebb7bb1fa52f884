import { quoteRegex } from "../../core/index.js";

/** Text goes in by chunks and comes out redacted. `flush` gives what was held back, and starts afresh. */
export interface RedactingStream {
  push(chunk: string): string;
  flush(): string;
}

/** One kind of secret. */
export interface Pass {
  /** Global. It may look behind by `CONTEXT` characters. */
  pattern: RegExp;
  replace(match: string): string;
  /** The first place from `from` on where more text could still make or change a match; else the text's length. */
  undecidedAt(text: string, from: number): number;
}

const CONTEXT = 8;

export const maskOf = (name: string): string => `[redacted:${name}]`;

/** A regular expression's source for any of the texts, the longest first. */
export function anyOf(texts: string[]): string {
  const sorted = texts.toSorted((a, b) => b.length - a.length);
  return sorted.map(quoteRegex).join("|") || "^(?!)";
}

/** The first place from `from` on where the rest of `text` is the start of one of `texts`; else the text's length. */
export function startOfAny(texts: string[], text: string, from: number): number {
  let first = text.length;
  for (const whole of texts) {
    let at = text.indexOf(whole.charAt(0), Math.max(from, text.length - whole.length + 1));
    while (at >= 0 && at < first && !whole.startsWith(text.slice(at))) at = text.indexOf(whole.charAt(0), at + 1);
    if (at >= 0) first = Math.min(first, at);
  }
  return first;
}

/** Gives what `text.replace(pattern, replace)` would, however the text is cut. The pass may change between chunks. */
export function scanner(currentPass: () => Pass): RedactingStream {
  let context = "";
  let held = "";

  function scan(chunk: string, isLast: boolean): string {
    const { pattern, replace, undecidedAt } = currentPass();
    const text = context + held + chunk;
    let at = context.length;
    let end = isLast ? text.length : undecidedAt(text, at);
    let output = "";
    for (;;) {
      pattern.lastIndex = at;
      const match = pattern.exec(text);
      if (!match || match.index >= end) break;
      output += text.slice(at, match.index) + replace(match[0]);
      at = match.index + match[0].length;
      if (at > end) end = undecidedAt(text, at);
    }
    context = isLast ? "" : text.slice(Math.max(end - CONTEXT, 0), end);
    held = text.slice(end);
    return output + text.slice(at, end);
  }

  return { push: (chunk) => scan(chunk, false), flush: () => scan("", true) };
}
