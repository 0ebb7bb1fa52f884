import { closeSync, fstatSync, openSync, readSync, rmSync } from "node:fs";
import { messageOf } from "../core/errors.js";
import { cleanOutput, clipLine } from "../core/output.js";
import { formatBytes, headOf, tailOf } from "../core/text.js";
import type { OutputLog, ToolOutput } from "../core/tool.js";
import type { Turn } from "../core/turn.js";
import type { Host } from "../host/host.js";

const PAGE_BYTES = 40 * 1024;
const HEAD_SHARE = 1 / 5;
/** How much of each end of a log is read. It is more than is shown, since cleaning shrinks it. */
const WINDOW_BYTES = 192 * 1024;
/** Dropped at a window's cut edge, where half a secret would go unrecognised. */
const EDGE_CHARACTERS = 8192;
const GAP = "\n[…]\n";

interface Piece {
  text: string;
  /** Of the whole, of which `text` may already be only a part. */
  bytes: number;
  isPartial: boolean;
}

/** One result may take about a third of a small context window. */
export function pageBytesFor({ model }: Turn): number {
  return Math.min(PAGE_BYTES, Math.max(Math.floor((model?.contextTokens ?? Infinity) * 1.25), 2048));
}

/** Redacts a tool's output, then cuts it to a page. The whole goes to a spill. */
export async function redactAndCap(output: ToolOutput, pageBytes: number, { secrets, spills }: Host): Promise<string> {
  const { logs = [], paged } = output;
  const text = secrets.redact(output.text);
  // Masks can be longer than what they hide, so a page gets some slack.
  if (paged && Buffer.byteLength(text) < pageBytes * 2) return text;
  try {
    const pieces = [
      ...logs.map((log) => readLog(log, secrets.redact)),
      { text, bytes: Buffer.byteLength(text), isPartial: false },
    ];
    const shown = share(pieces, pageBytes);
    const joined = shown.reduce((all, piece) => (all && piece && !all.endsWith("\n") ? `${all}\n` : all) + piece, "");
    if (pieces.every((piece, index) => !piece.isPartial && piece.text === shown[index])) return joined;

    const size = formatBytes(pieces.reduce((sum, piece) => sum + piece.bytes, 0));
    const where = await spills.save(logs, text).then(
      (address) => `All ${size} are in ${address}, which read_file, tail_file and search_local take as a path.`,
      (error) => `The whole, ${size}, could not be saved: ${messageOf(error)}.`,
    );
    return `${joined.trimEnd()}\n[Output was cut. ${where}]`;
  } finally {
    for (const log of logs) if (typeof log === "string") rmSync(log, { force: true });
  }
}

/** Small pieces stay whole and large ones share the rest, so that a flood on stdout cannot hide stderr. */
function share(pieces: Piece[], pageBytes: number): string[] {
  const sized = pieces.map(({ text }) => ({ text, bytes: Buffer.byteLength(text) }));
  let room = pageBytes;
  for (const [rank, piece] of sized.toSorted((a, b) => a.bytes - b.bytes).entries()) {
    const allowed = Math.floor(room / (pieces.length - rank));
    const head = Math.floor(allowed * HEAD_SHARE);
    if (piece.bytes > allowed) piece.text = headOf(piece.text, head) + GAP + tailOf(piece.text, allowed - head);
    room -= Math.min(piece.bytes, allowed);
  }
  return sized.map(({ text }) => text);
}

/** The two ends of a command's log, cleaned and redacted. */
export function readLog(log: OutputLog, redact: (text: string) => string): Piece {
  const { size, windows } = typeof log === "string" ? readWindows(log) : { size: log.length, windows: [log] };
  const [head = "", tail] = windows.map((bytes) => redact(cleanOutput(bytes.toString())));
  const text = tail === undefined ? head : joinEnds(head, tail);
  const clipped = text
    .split("\n")
    .map((line) => clipLine(line, redact))
    .join("\n");
  return { text: clipped, bytes: size, isPartial: tail !== undefined || clipped !== text };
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
  return Buffer.from(head.slice(0, headEnd) + GAP + tail.slice(tailStart)).toString();
}
