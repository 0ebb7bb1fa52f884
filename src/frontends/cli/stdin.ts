import { once } from "node:events";
import { fstatSync } from "node:fs";
import { createInterface } from "node:readline";
import { buffer } from "node:stream/consumers";
import type { Answer, Asker, Question } from "../../core/index.js";
import { atMost, formatBytes, isRecord, tryJson, UsageError } from "../../core/index.js";
import { decodeText } from "../../host/files/encoding.js";
import { complain } from "./output.js";

const FIRST_BYTE_MS = 3000;
const MAX_PIPED_BYTES = 10_000_000;

/** A terminal and /dev/null are both devices. Looking does not start the stream, which takes a while. */
function isRedirected(): boolean {
  return !fstatSync(0).isCharacterDevice();
}

/** What was piped in. A parent that leaves the pipe open and says nothing is not waited for. */
export async function readPiped(): Promise<string> {
  if (!isRedirected()) return "";
  try {
    await once(process.stdin, "readable", { signal: AbortSignal.timeout(FIRST_BYTE_MS) });
  } catch {
    complain(`nothing came on stdin in ${FIRST_BYTE_MS / 1000} s, so it is ignored. Add </dev/null to skip the wait.`);
    return "";
  }
  const tooMuch = (): Error =>
    new UsageError(`stdin is over ${formatBytes(MAX_PIPED_BYTES)}. Save it, and name the file in the prompt.`);
  return (await decodeText(await buffer(atMost(process.stdin, MAX_PIPED_BYTES, tooMuch)))).trimEnd();
}

/** The lines of stdin. One that is too long ends the input with an error. */
export function stdinLines(signal?: AbortSignal): AsyncIterator<string> {
  const { stdin } = process;
  const lines = createInterface({ input: stdin, crlfDelay: Infinity, signal })[Symbol.asyncIterator]();
  let size = 0;
  stdin.on("data", (chunk: Buffer) => {
    size = chunk.includes("\n") ? 0 : size + chunk.length;
    if (size > MAX_PIPED_BYTES)
      stdin.destroy(
        new UsageError(`A line of stdin is over ${formatBytes(MAX_PIPED_BYTES)}. Save it, and name the file.`),
      );
  });
  return lines;
}

/** Answers each question with the next line of stdin. At the end of input nobody is there. */
export function stdinAsker(): Asker | undefined {
  if (!isRedirected() && !process.stdin.isTTY) return undefined;
  const lines = stdinLines();
  return async (question) => {
    for (let next = await lines.next(); !next.done; next = await lines.next()) {
      if (next.value.trim()) return parseAnswer(next.value.trim(), question);
    }
    return undefined;
  };
}

/** Plain text, a JSON value, or `{"answer": …}`. A number that is not itself an option picks one, from 1. */
function parseAnswer(line: string, { options }: Question): Answer {
  if (options.includes(line)) return line;
  const parsed = tryJson(line);
  const answer = isRecord(parsed) ? parsed.answer : parsed;
  if (typeof answer === "number") return options[answer - 1] ?? String(answer);
  return typeof answer === "string" || typeof answer === "boolean" ? answer : line;
}
