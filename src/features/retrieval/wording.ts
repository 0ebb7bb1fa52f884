import { plural } from "../../core/index.js";
import type { Paths } from "../../host/files/paths.js";
import type { PassageHit } from "./store/queries.js";
import { allWordsOf, MAX_WORDS } from "./store/words.js";

/** What follows the name of a binary file, as the reason why it was skipped. */
export const NOT_TEXT = " is not text.";
/** What follows the name of a file that was indexed, but perhaps with wrong letters. */
export const GUESSED = " is not valid UTF-8.";
const SKIPPED_SHOWN = 20;
/** Nobody expects words in these, so their names are the first to give way. */
const MEDIA = /\.(png|jpe?g|gif|webp|ico|woff2?|[ot]tf|mp[34])$/i;

/** Such as `notes.md:12` or `report.pdf:80 (page 3)`. The line is one that `read_file` takes as its offset. */
export function describePlace({ name, line, page }: PassageHit, paths: Paths): string {
  return `${paths.show(name)}:${line}${page ? ` (page ${page})` : ""}`;
}

/** No line, or one that says that the end of the query did not count. */
export function describeLongQuery(query: string): string[] {
  return allWordsOf(query).length > MAX_WORDS ? [`[Only the query's first ${MAX_WORDS} words were looked for.]`] : [];
}

/** A line for the files that were skipped, and one for those that may be misread. Of very many, it counts the rest. */
export function describeSkipped(problems: string[]): string[] {
  const names = namesBefore(GUESSED, problems);
  const guessed = `[Not valid UTF-8, so words with letters beyond ASCII may be missed in: ${listed(names, ", ")}.]`;
  return [...skippedLine(problems.filter((each) => !each.endsWith(GUESSED))), ...(names.length > 0 ? [guessed] : [])];
}

function namesBefore(ending: string, sentences: string[]): string[] {
  return sentences.filter((each) => each.endsWith(ending)).map((each) => each.slice(0, -ending.length));
}

function skippedLine(reasons: string[]): string[] {
  if (reasons.length === 0) return [];
  const names = namesBefore(NOT_TEXT, reasons);
  names.sort((one, other) => Number(MEDIA.test(one)) - Number(MEDIA.test(other)));
  const others = reasons.filter((reason) => !reason.endsWith(NOT_TEXT));
  const sentences = [listed(others, " "), names.length > 0 ? `Not text: ${listed(names, ", ")}.` : ""];
  return [`[Skipped ${plural(reasons.length, "file")}: ${sentences.filter(Boolean).join(" ")}]`];
}

function listed(items: string[], separator: string): string {
  const rest = items.length - SKIPPED_SHOWN;
  return items.slice(0, SKIPPED_SHOWN).join(separator) + (rest > 0 ? ` (and ${rest} more)` : "");
}
