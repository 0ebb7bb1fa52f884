import { cleanOutput, clipLine, plural } from "../../../core/index.js";

export const KEPT_LINES = 200;
/** Far more than is shown, so that a secret on the edge of a clip is still whole when it is masked. */
const KEPT_CHARACTERS = 16_000;
const SHOWN_CHARACTERS = 500;

/** The end of what a program and its adapter have printed. */
export interface DebugOutput {
  add(text: string): void;
  /** It starts with the number of lines that it leaves out. */
  tail(count: number): string;
  /** The end of what has come since the last `unread`. */
  unread(count: number): string;
}

export function createOutput(mask: (text: string) => string): DebugOutput {
  let lines: string[] = [];
  let unfinished = "";
  let allLines = 0;
  let unreadLines = 0;
  let hasNews = false;

  /** The last `count` of the newest `finished` lines and the unfinished one. */
  function endOf(finished: number, count: number): string {
    const total = finished + (unfinished ? 1 : 0);
    const last = (unfinished ? [...lines, unfinished] : lines).slice(-Math.min(total, count));
    const text = last.map((line) => clipLine(cleanOutput(line), mask, SHOWN_CHARACTERS)).join("\n");
    return total > count ? `[${plural(total - count, "earlier line")}]\n${text}` : text;
  }

  return {
    add(text) {
      const added = (unfinished + text).split("\n").map((line) => line.slice(0, KEPT_CHARACTERS));
      unfinished = added.pop() ?? "";
      lines = lines.concat(added).slice(-KEPT_LINES);
      allLines += added.length;
      unreadLines += added.length;
      hasNews ||= text !== "";
    },
    tail: (count) => endOf(allLines, count),
    unread(count) {
      if (!hasNews) return "";
      const text = endOf(unreadLines, count);
      unreadLines = 0;
      hasNews = false;
      return text;
    },
  };
}
