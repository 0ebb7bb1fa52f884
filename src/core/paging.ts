import { ToolError } from "./errors.js";
import { headOf } from "./text.js";
import type { Call, ToolOutput } from "./tool.js";

const FOOTER_BYTES = 100;

/** Of a text that was not kept whole: how many characters came before it, and whether it is the end. */
interface Excerpt {
  skipped: number;
  isWhole: boolean;
}

/** The part of a long text that starts at `from`, with a line that says how to go on. */
export function pageOf(text: string, from: number, characters: number, call: Call, excerpt?: Excerpt): ToolOutput {
  const { skipped = 0, isWhole = true } = excerpt ?? {};
  const length = skipped + text.length;
  if (from >= length) throw new ToolError(`The page has only ${length} characters. Use a smaller start_index.`);
  const splitsPair = (at: number): boolean => (text.codePointAt(at - 1) ?? 0) > 0xffff;
  const start = from - skipped - Number(splitsPair(from - skipped));
  let end = start + characters;
  if (splitsPair(end)) end += characters > 1 ? -1 : 1;
  const page = headOf(text.slice(start, end), call.pageBytes - FOOTER_BYTES);
  const next = skipped + start + page.length;
  const extent = isWhole ? `${length} characters in all` : "More follows";
  return { text: page + (next < length ? `\n[${extent}. Continue with start_index=${next}.]` : ""), paged: true };
}
