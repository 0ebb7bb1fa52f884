import {
  closeSync,
  constants,
  createReadStream,
  createWriteStream,
  openSync,
  readSync,
  statSync,
  truncateSync,
} from "node:fs";
import { copyFile } from "node:fs/promises";
import { dirname } from "node:path";
import { pipeline } from "node:stream/promises";
import { type Call, cleanOutput } from "../../core/index.js";
import { newMark } from "../processes/tree.js";
import { type RunFiles, runFiles } from "./job-files.js";
import type { LogMarks, RunResult } from "./types.js";

const POLL_MS = 100;
const CHUNK_BYTES = 16 * 1024;
const NEWLINE = 10;
const REFUSED_WRITE =
  process.platform === "darwin" ? /operation not permitted|EPERM/i : /read-only file system|EROFS|resource busy/i;
const CLOSED_TO_GIT = /unsupported file type|can only add regular files/;
/** A prompt leaves the cursor on its line, so a space or nothing follows it, and never a line's end alone. */
const QUESTION = /[[(]y(es)?[,/|]no?\b[^\])\n]*[\])] ?[?:]?( \s*)?$/i;
const NO_LOGIN =
  /could not read Username|terminal prompts disabled|Permission denied \(publickey|agent: Connection refused/;
const REFUSED_NETWORK = /network is unreachable|could not resolve|name resolution|ENOTFOUND|EAI_AGAIN|ENETUNREACH/i;

/** Reports what is added to a command's logs, a bounded piece at a time. `stop` reports the rest, also after `pause`. */
export function followLogs({ stdout, stderr }: RunFiles, progress: Call["progress"]): { pause(): void; stop(): void } {
  const readers = [stdout, stderr].map(logReader);
  const poll = (): void => {
    for (const text of readers.map((read) => read())) if (text) progress({ text });
  };
  const timer = setInterval(poll, POLL_MS);
  return {
    pause: () => clearInterval(timer),
    stop() {
      clearInterval(timer);
      poll();
    },
  };
}

/** A reader that falls behind skips whole lines, since half of a secret would escape its mask. */
function logReader(path: string): () => string {
  const decoder = new TextDecoder();
  let offset = 0;
  return () => {
    const size = sizeOf(path);
    const head = readChunk(path, offset, size);
    const tailStart = Math.max(size - CHUNK_BYTES, offset + head.length);
    const tail = readChunk(path, tailStart, size);
    const [cut, resume] = [head.lastIndexOf(NEWLINE), tail.indexOf(NEWLINE)];
    let pieces = [head];
    if (tailStart === offset + head.length) pieces = [head, tail];
    else if (cut >= 0 && resume >= 0) pieces = [head.subarray(0, cut), tail.subarray(resume)];
    offset = pieces.length === 1 ? offset + head.length : size;
    return decoder.decode(Buffer.concat(pieces), { stream: true });
  };
}

/** Copies of what came after `from`, for dispatch to consume while the job keeps its own. */
export async function copyLogs(files: RunFiles, from: LogMarks = [0, 0]): Promise<{ logs: string[]; seen: LogMarks }> {
  const copies = runFiles(dirname(files.stdout), newMark());
  const seen: LogMarks = [
    await copyLog(files.stdout, copies.stdout, from[0]),
    await copyLog(files.stderr, copies.stderr, from[1]),
  ];
  return { logs: [copies.stdout, copies.stderr], seen };
}

/** Gives where the next copy starts: at a line that is still open, since half of a secret would escape its mask. */
async function copyLog(log: string, copy: string, start: number): Promise<number> {
  if (start === 0) await copyFile(log, copy, constants.COPYFILE_FICLONE);
  else
    await pipeline(
      createReadStream(log, { start, end: Math.max(sizeOf(log), start) }),
      createWriteStream(copy, { mode: 0o600 }),
    );
  const end = endOf(copy);
  const lastBreak = end.lastIndexOf(NEWLINE);
  return lastBreak < 0 ? start : start + sizeOf(copy) - (end.length - lastBreak - 1);
}

/** What the end of a confined command's output says that the sandbox refused. */
export function findRefusal(files: RunFiles, code: number | undefined, network: boolean): RunResult["blocked"] {
  const logs = code === 0 ? [files.stderr] : [files.stderr, files.stdout];
  const ends = logs.map((path) => endOf(path).toString());
  if (ends.some((text) => REFUSED_WRITE.test(text))) return "write";
  if (ends.some((text) => CLOSED_TO_GIT.test(text))) return "closed";
  if (ends.some((text) => NO_LOGIN.test(text))) return "login";
  return !network && ends.some((text) => REFUSED_NETWORK.test(text)) ? "network" : undefined;
}

/** Whether the output ends in a question of yes or no. */
export function endsInQuestion({ stdout, stderr }: RunFiles): boolean {
  return [stdout, stderr].some((path) => QUESTION.test(cleanOutput(endOf(path).subarray(-200).toString())));
}

function endOf(path: string): Buffer {
  const size = sizeOf(path);
  return readChunk(path, Math.max(size - CHUNK_BYTES, 0), size);
}

/** Takes an ASCII text off the end of a log. False if the log does not end with it. */
export function cutEnding(path: string, ending: string): boolean {
  const size = sizeOf(path);
  const start = size - ending.length;
  if (start < 0 || readChunk(path, start, size).toString() !== ending) return false;
  truncateSync(path, start);
  return true;
}

export function sizeOf(path: string): number {
  return statSync(path, { throwIfNoEntry: false })?.size ?? 0;
}

function readChunk(path: string, start: number, end: number): Buffer {
  return readRange(path, start, Math.min(end, start + CHUNK_BYTES));
}

export function readRange(path: string, start: number, end: number): Buffer {
  if (start >= end) return Buffer.alloc(0);
  const chunk = Buffer.alloc(end - start);
  const file = openSync(path, "r");
  try {
    return chunk.subarray(0, readSync(file, chunk, 0, chunk.length, start));
  } finally {
    closeSync(file);
  }
}
