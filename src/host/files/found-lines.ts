import { LRUCache } from "lru-cache";
import { joinRanges, type LineRange } from "./ledger.js";

const MAX_LINES = 50_000;

/** The lines that searches have shown each session. They are kept by their text, so no file has to be opened for it. */
export interface FoundLines {
  /** `file` is the path as it is shown. */
  note(session: string, file: string, line: number, text: string): void;
  /** Those of a file's lines that are still as they were shown. */
  among(session: string, file: string, lines: string[]): LineRange[];
}

export function createFoundLines(): FoundLines {
  const files = new LRUCache<string, Map<number, string>>({ maxSize: MAX_LINES });
  return {
    note(session, file, line, text) {
      const key = `${session}\0${file}`;
      const shown = (files.get(key) ?? new Map()).set(line, text);
      // Only a new entry is measured.
      files.delete(key);
      files.set(key, shown, { size: shown.size });
    },
    among(session, file, lines) {
      const intact = [...(files.get(`${session}\0${file}`) ?? [])].filter(([line, text]) => lines[line - 1] === text);
      return joinRanges(intact.map(([line]) => [line, line]));
    },
  };
}
