import { EventEmitter, once } from "node:events";
import { fstatSync } from "node:fs";
import { createInterface } from "node:readline";
import { buffer } from "node:stream/consumers";
import { isatty } from "node:tty";
import type { Answer, Asker, Question } from "../../core/index.js";
import { atMost, formatBytes, isRecord, tryJson, UsageError } from "../../core/index.js";
import { decodeText } from "../../host/files/encoding.js";
import { hasProducer } from "../../host/processes/pipes.js";
import { complain } from "./output.js";

const FIRST_BYTE_MS = 3000;
const DRIVER_MS = 500;
/** Pieces that follow each other this closely are one message. */
const BURST_MS = 50;
const MAX_PIPED_BYTES = 10_000_000;

function tooMuch(): Error {
  return new UsageError(`stdin is over ${formatBytes(MAX_PIPED_BYTES)}. Save it, and name the file in the prompt.`);
}

const DECODING = { onGuess: (notice: string): void => complain(`stdin: ${notice}`) };

/** A terminal and /dev/null are both devices. Looking does not start the stream, which takes a while. */
function isRedirected(): boolean {
  return !fstatSync(0).isCharacterDevice();
}

/** What was piped in. Undefined if a parent has left the pipe open and says nothing, which is not waited for. */
export async function readPiped(): Promise<string | undefined> {
  if (!isRedirected()) return "";
  try {
    await once(process.stdin, "readable", { signal: AbortSignal.timeout(FIRST_BYTE_MS) });
  } catch {
    const silence = `nothing came on stdin in ${FIRST_BYTE_MS / 1000} s`;
    if (!hasProducer()) return void complain(`${silence}, so this starts without it. Add </dev/null to skip the wait.`);
    complain(`${silence}. Waiting for the program that writes to it.`);
  }
  return (await decodeText(await buffer(atMost(process.stdin, MAX_PIPED_BYTES, tooMuch)), DECODING)).trimEnd();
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

/** Stdin as both input for the model and answers to questions. */
export interface StdinDialogue {
  /** What came before the turn. */
  opening: string;
  /** Absent once stdin has ended. */
  ask?: Asker;
  /** `steer` gets what comes later while no question is open. It gives a function that says if the text is still unread. */
  onInput(steer: (text: string) => () => boolean): void;
  /** Says what did not reach the model. False if there was any such input. */
  end(): boolean;
}

/** A program that answers questions keeps stdin open, so neither the first byte nor the end is waited for long. */
export async function openDialogue(takesAnswers: boolean): Promise<StdinDialogue> {
  if (!isRedirected() && !isatty(0)) return { opening: "", onInput() {}, end: () => true };
  const { stdin } = process;
  const news = new EventEmitter();
  const unread: (() => boolean)[] = [];
  let held: Buffer[] = [];
  let size = 0;
  let hasEnded = false;
  let hasInput = false;
  let isAsking = false;

  stdin.on("data", (chunk: Buffer) => {
    size += chunk.length;
    if (size > MAX_PIPED_BYTES) stdin.destroy();
    else held.push(chunk);
    news.emit("news");
  });
  stdin.on("error", () => {});
  for (const name of ["end", "close"]) {
    stdin.on(name, () => {
      hasEnded = true;
      news.emit("news");
    });
  }

  /** Whether more came, or the end. */
  const hear = (signal: AbortSignal): Promise<boolean> => once(news, "news", { signal }).then(Boolean, () => false);

  async function take(): Promise<string> {
    const bytes = Buffer.concat(held);
    held = [];
    const text = (await decodeText(bytes, DECODING)).trimEnd();
    hasInput ||= text !== "";
    return text;
  }

  async function ask(question: Question, signal: AbortSignal): Promise<Answer> {
    const early = Buffer.concat(held.splice(0));
    const passedOver = [early];
    isAsking = true;
    try {
      for (;;) {
        const bytes = Buffer.concat(held);
        const length = bytes.indexOf("\n") + 1 || (hasEnded ? bytes.length : 0);
        if (length === 0 && (hasEnded || !(await hear(signal)))) return undefined;
        if (length === 0) continue;
        held = [bytes.subarray(length)];
        const line = bytes.toString("utf8", 0, length).trim();
        // A line of a log that is still coming must not approve a call.
        const isPlainEnough = !hasInput && early.toString().trim() === "";
        if (line && (isPlainEnough || "answer" in Object(tryJson(line)))) return parseAnswer(line, question);
        passedOver.push(bytes.subarray(0, length));
      }
    } finally {
      held.unshift(...passedOver);
      isAsking = false;
      news.emit("news");
    }
  }

  for (let waitMs = stdin.isTTY || !takesAnswers ? 0 : DRIVER_MS; !hasEnded; waitMs = FIRST_BYTE_MS)
    if (!(await hear(AbortSignal.timeout(waitMs)))) break;
  if (size > MAX_PIPED_BYTES) throw tooMuch();

  return {
    opening: await take(),
    ask: hasEnded || !takesAnswers ? undefined : ask,
    onInput(steer) {
      const pass = async (): Promise<void> => {
        const text = isAsking ? "" : await take();
        if (text) unread.push(steer(text));
      };
      const timer = setTimeout(pass, BURST_MS).unref();
      news.on("news", () => timer.refresh());
    },
    end() {
      const isLost =
        size > MAX_PIPED_BYTES || unread.some((withdraw) => withdraw()) || Buffer.concat(held).toString().trim();
      if (isLost) complain("some of stdin came too late, or was too much, and the model never saw it.");
      else if (size === 0 && !hasEnded && !stdin.isTTY && takesAnswers)
        complain("nothing had come on stdin when the turn ended.");
      return !isLost;
    },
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
