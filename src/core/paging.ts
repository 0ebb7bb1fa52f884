import { ToolError } from "./errors.js";
import { headOf } from "./text.js";
import type { Call, ToolOutput } from "./tool.js";

const FOOTER_BYTES = 100;

/** The part of a long text that starts at `from`, with a line that says how to go on. */
export function pageOf(text: string, from: number, characters: number, call: Call): ToolOutput {
  if (from >= text.length)
    throw new ToolError(`The page has only ${text.length} characters. Use a smaller start_index.`);
  const splitsPair = (at: number): boolean => (text.codePointAt(at - 1) ?? 0) > 0xffff;
  const start = splitsPair(from) ? from - 1 : from;
  let end = start + characters;
  if (splitsPair(end)) end += characters > 1 ? -1 : 1;
  const page = headOf(text.slice(start, end), call.pageBytes - FOOTER_BYTES);
  const next = start + page.length;
  const footer = next < text.length ? `\n[${text.length} characters in all. Continue with start_index=${next}.]` : "";
  return { text: page + footer, paged: true };
}
