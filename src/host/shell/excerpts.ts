// Reads a command's log in bounded memory, however long it is.
import { closeSync, fstatSync, openSync, readFileSync, readSync, rmSync } from "node:fs";
import { attempt, cleanOutput, clipLine, longLinesOf, MAX_LINE_CHARACTERS, type OutputLog } from "../../core/index.js";

/** How much of each end of a log is read. It is more than is shown, since cleaning shrinks it. */
const WINDOW_BYTES = 192 * 1024;

/** Dropped at a window's cut edge, where half a secret would go unrecognised. */
const EDGE_CHARACTERS = 8192;

/** What Node and Java print because of the variables that point them at the sandbox's proxy. */
const PROXY_NOISE =
  /^(\(node:\d+\) \[UNDICI-EHPA\] .*\n(\(Use `node --trace-warnings.*\n)?|Picked up JAVA_TOOL_OPTIONS: .*proxyHost=.*\n)/gm;

export const GAP = "\n[…]\n";

export interface Excerpt {
  text: string;
  /** Of the whole, of which `text` may already be only a part. */
  bytes: number;
  isPartial: boolean;
}

/** The two ends of a command's log, cleaned and redacted. */
export function readLog(log: OutputLog, redact: (text: string) => string): Excerpt {
  const { size, windows } = typeof log === "string" ? readWindows(log) : { size: log.length, windows: [log] };
  const [head = "", tail] = windows.map((bytes) => redact(cleanOutput(bytes.toString()).replace(PROXY_NOISE, "")));
  const text = tail === undefined ? head : joinEnds(head, tail);
  let [clipped, done] = ["", 0];
  for (const { start, line } of longLinesOf(text, MAX_LINE_CHARACTERS)) {
    clipped += text.slice(done, start) + clipLine(line, redact);
    done = start + line.length;
  }
  clipped += text.slice(done);
  return { text: clipped, bytes: size, isPartial: tail !== undefined || clipped !== text };
}

/** As much of a log as `readLog` looks at, as it is. */
export function rawEnds(log: OutputLog): string[] {
  return (typeof log === "string" ? (attempt(() => readWindows(log).windows) ?? []) : [log]).map(String);
}

/** The whole of a file, or its two ends. */
function readWindows(path: string): { size: number; windows: Buffer[] } {
  const file = openSync(path, "r");
  try {
    const { size } = fstatSync(file);
    const read = (from: number, length: number): Buffer => {
      const buffer = Buffer.allocUnsafe(length);
      return buffer.subarray(0, readSync(file, buffer, 0, length, from));
    };
    if (size <= WINDOW_BYTES * 2) return { size, windows: [read(0, size)] };
    return { size, windows: [read(0, WINDOW_BYTES), read(size - WINDOW_BYTES, WINDOW_BYTES)] };
  } finally {
    closeSync(file);
  }
}

/** Redrawn progress can shrink a window to less than the edge; then only the cut line goes. */
function joinEnds(head: string, tail: string): string {
  const headEnd = head.length > EDGE_CHARACTERS * 2 ? head.length - EDGE_CHARACTERS : head.lastIndexOf("\n") + 1;
  const tailStart = tail.length > EDGE_CHARACTERS * 2 ? EDGE_CHARACTERS : tail.indexOf("\n") + 1;
  return head.slice(0, headEnd).toWellFormed() + GAP + tail.slice(tailStart).toWellFormed();
}

export function takeLog(log: OutputLog): Buffer {
  const bytes = typeof log === "string" ? readFileSync(log) : log;
  dropLog(log);
  return bytes;
}

export function dropLog(log: OutputLog): void {
  if (typeof log === "string") rmSync(log, { force: true });
}
