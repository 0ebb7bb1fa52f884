// Finds what went wrong in a log that is too long to show.

import { readFileSync } from "node:fs";
import { dirname } from "node:path";
import { cleanOutput, clipLine, lines } from "../../core/index.js";
import { ripgrep } from "../files/ripgrep.js";

/** How test runners and compilers mark a failure, and then weaker signs, which must not crowd those out. */
const SIGNS = [
  String.raw`FAIL(ED|URE)?(?-u:\b)|not ok |panic: |panicked at|Traceback \(most|AssertionError|error(\[E\d+\]| TS\d+):|[✗✕✖×] `,
  String.raw`(error|ERROR|Error|Exception|fatal): |ERROR[\] ]`,
];
const ANY_SIGN = new RegExp(SIGNS.join("|").replace("(?-u:", "(?:"));
/** Up to here, reading a log costs less than starting a search of it. */
const MAX_BYTES_TO_READ = 1_000_000;
const PASSED = /XFAIL|\bPASS(ED)?\b|\b0 FAIL/;
const FORMAT = [
  "--text",
  "--line-number",
  "-B3",
  "-A4",
  "--max-count=60",
  "--max-columns=16384",
  "--max-columns-preview",
];
const LINE_CHARACTERS = 300;
const SEARCH_MS = 5000;
/** A command that succeeded with more output than this was printing data. */
const MAX_BYTES_OF_SUCCESS = 16_000_000;

export interface CutLog {
  path: string;
  bytes: number;
  /** The part that is shown anyway. */
  shown: string;
  hasFailed: boolean;
}

/** The numbered lines around each failure that is not shown, in at most `room` bytes. */
export async function findFailures(log: CutLog, room: number, redact: (text: string) => string): Promise<string> {
  if (!log.hasFailed && log.bytes > MAX_BYTES_OF_SUCCESS) return "";
  if (log.bytes <= MAX_BYTES_TO_READ && !ANY_SIGN.test(readFileSync(log.path, "utf8"))) return "";
  const shown = new Set(log.shown.split("\n"));
  const kept = new Map<number, string>();
  let [left, isCut] = [room, false];
  for (const passages of await Promise.all(SIGNS.map((sign) => passagesOf(log.path, sign, redact)))) {
    for (const passage of passages) {
      if (!passage.some(({ isHit, text }) => isHit && !shown.has(text) && !PASSED.test(text))) continue;
      for (const { number, text } of passage.filter(({ number }) => !kept.has(number))) {
        const line = `${number}| ${clipLine(text, redact, LINE_CHARACTERS)}`;
        left -= Buffer.byteLength(line) + 1;
        isCut ||= left < 0;
        if (!isCut) kept.set(number, line);
      }
    }
  }
  return lines(...[...kept].sort(([a], [b]) => a - b).map(([, line]) => line), isCut && "[There are more.]");
}

type Passage = { number: number; isHit: boolean; text: string }[];

async function passagesOf(path: string, sign: string, redact: (text: string) => string): Promise<Passage[]> {
  const passages: Passage[] = [[]];
  const [cwd, signal] = [dirname(path), AbortSignal.timeout(SEARCH_MS)];
  const args = [...FORMAT, `--regexp=${sign}`, "--", path];
  try {
    for await (const record of ripgrep({ args, cwd, userHome: cwd, signal, separator: "\n" })) {
      const [, number, mark, text = ""] = /^(\d+)([:-])(.*)$/s.exec(record) ?? [];
      if (number)
        passages.at(-1)?.push({ number: Number(number), isHit: mark === ":", text: redact(cleanOutput(text)) });
      else passages.push([]);
    }
  } catch (error) {
    if (!signal.aborted) throw error;
  }
  return passages;
}
