import { cleanOutput, clipLine, plural } from "../../../core/index.js";

export const KEPT_LINES = 200;
/** Far more than is shown, so that a secret on the edge of a clip is still whole when it is masked. */
const KEPT_CHARACTERS = 16_000;
const SHOWN_CHARACTERS = 500;

/** The end of what a program and its adapter have printed. */
export interface DebugOutput {
  add(text: string): void;
  tail(count: number): string;
  /** The end of what has come since the last `unread`. */
  unread(count: number): string;
}

export function createOutput(mask: (text: string) => string): DebugOutput {
  let lines: string[] = [];
  let unfinished = "";
  let unreadLines = 0;
  let hasNews = false;

  function tail(count: number): string {
    const last = (unfinished ? [...lines, unfinished] : lines).slice(-count);
    return last.map((line) => clipLine(cleanOutput(line), mask, SHOWN_CHARACTERS)).join("\n");
  }

  return {
    add(text) {
      const added = (unfinished + text).split("\n").map((line) => line.slice(0, KEPT_CHARACTERS));
      unfinished = added.pop() ?? "";
      lines = lines.concat(added).slice(-KEPT_LINES);
      unreadLines += added.length;
      hasNews ||= text !== "";
    },
    tail,
    unread(count) {
      if (!hasNews) return "";
      const total = unreadLines + (unfinished ? 1 : 0);
      unreadLines = 0;
      hasNews = false;
      return total > count ? `[${plural(total - count, "earlier line")}]\n${tail(count)}` : tail(total);
    },
  };
}
