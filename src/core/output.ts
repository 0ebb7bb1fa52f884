import { stripVTControlCharacters } from "node:util";

export const MAX_LINE_CHARACTERS = 2000;

/** A command's output as a terminal would leave it: no control codes, and only the last redraw of a line. */
export function cleanOutput(text: string): string {
  const plain = stripVTControlCharacters(text).replace(/[^\P{Cc}\t\n\r]/gu, "");
  if (!plain.includes("\r")) return plain;
  return plain
    .split("\n")
    .map((line) => line.split("\r").findLast(Boolean) ?? "")
    .join("\n");
}

/** The lines that have at least so many characters. To split a log into all of its lines would cost far more. */
export function* longLinesOf(text: string, least: number): Generator<{ start: number; line: string }> {
  for (let start = 0; start + least <= text.length; ) {
    const next = text.lastIndexOf("\n", start + least - 1) + 1;
    if (next > start) start = next;
    else {
      const end = text.indexOf("\n", start + least);
      yield { start, line: text.slice(start, end < 0 ? undefined : end) };
      start = end + 1 || text.length;
    }
  }
}

/** Shortens a long line. `mask` runs first, since a secret cut in two would no longer be recognised. */
export function clipLine(line: string, mask: (text: string) => string, length = MAX_LINE_CHARACTERS): string {
  if (line.length <= length) return line;
  const masked = mask(line);
  if (masked.length <= length) return masked;
  return `${masked.slice(0, length).replace(/[\uD800-\uDBFF]$/, "")}… [line clipped]`;
}
