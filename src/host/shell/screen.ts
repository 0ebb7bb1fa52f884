// What a command's terminal shows, worked out from its log.

import { setTimeout as sleep } from "node:timers/promises";
import { type IBuffer, type IMarker, Terminal } from "@xterm/headless";
import { lines } from "../../core/index.js";
import type { RunFiles } from "./job-files.js";
import { readRange, sizeOf } from "./logs.js";
import { SCREEN_SIZE, type } from "./terminal.js";

const SCROLLBACK = 5000;

/** Of a flood only the end is drawn. */
const MAX_DRAWN_BYTES = 1024 * 1024;

const POLL_MS = 80;

/** After this much silence a program is taken to wait: soon if the cursor stands after a prompt. */
const QUIET_MS = { atPrompt: 300, elsewhere: 3000 };

const PROMPT = /[>$#?:)\]›»❯] *$/;

export interface JobScreen {
  /** True once the program seems to wait for input; false if `isOver` says so first. With `needsPrompt`, silence is no sign. */
  untilWaiting(isOver: () => boolean, needsPrompt?: boolean): Promise<boolean>;
  /** The lines from where the cursor last stood, or with `isWhole` all. A full-screen program gives its whole screen. */
  read(isWhole?: boolean): Promise<string>;
}

export async function openScreen(files: RunFiles): Promise<JobScreen> {
  const terminal = new Terminal({ ...SCREEN_SIZE, scrollback: SCROLLBACK, allowProposedApi: true, logLevel: "off" });
  let [drawn, hasSkipped, isLive] = [0, false, false];
  /** Where the cursor stood at the last read, and the rows of the screen above it. */
  let lastRead: IMarker | undefined;
  let shown: string[] = [];
  // Some programs ask where the cursor is, and wait for the answer. An old question gets none.
  terminal.onData((reply) => isLive && type(files, reply).catch(() => {}));

  async function draw(): Promise<boolean> {
    const size = sizeOf(files.stdout);
    const from = Math.max(drawn, size - MAX_DRAWN_BYTES);
    const bytes = readRange(files.stdout, from, size);
    // Half of a secret would escape its mask, so a line that was cut goes.
    const whole = from > drawn ? bytes.subarray(bytes.indexOf("\n") + 1) : bytes;
    hasSkipped ||= from > drawn;
    drawn = size;
    if (whole.length > 0) await new Promise<void>((resolve) => terminal.write(whole, resolve));
    return whole.length > 0;
  }

  function isAtPrompt(): boolean {
    const buffer = terminal.buffer.active;
    // A test runner leaves the cursor after its dots, too.
    const before = rowOf(buffer, buffer.baseY + buffer.cursorY).slice(0, buffer.cursorX);
    return buffer.type === "alternate" || PROMPT.test(before);
  }

  await draw();
  return {
    async untilWaiting(isOver, needsPrompt) {
      let [since, isWaiting] = [Date.now(), false];
      for (isLive = true; !isWaiting && !isOver(); await sleep(POLL_MS)) {
        if (await draw()) since = Date.now();
        const patience = isAtPrompt() ? QUIET_MS.atPrompt : needsPrompt ? Infinity : QUIET_MS.elsewhere;
        isWaiting = Date.now() - since > patience;
      }
      isLive = false;
      return isWaiting && !isOver();
    },
    async read(isWhole) {
      await draw();
      const buffer = terminal.buffer.active;
      if (buffer.type === "alternate") return textOf(buffer, 0);
      const from = !isWhole && lastRead && !lastRead.isDisposed ? lastRead.line : 0;
      const isCut = hasSkipped || (from === 0 && buffer.baseY >= SCROLLBACK);
      // A menu is redrawn above the cursor.
      const redrawn = shown.findIndex((line, index) => line !== rowOf(buffer, from - shown.length + index));
      const fresh = textOf(buffer, from > 0 && redrawn >= 0 ? from - shown.length + redrawn : from);
      shown = Array.from({ length: buffer.cursorY }, (_, index) => rowOf(buffer, buffer.baseY + index));
      lastRead?.dispose();
      [lastRead, hasSkipped] = [terminal.registerMarker(), false];
      return lines(isCut && "[Earlier lines have scrolled away.]", fresh);
    },
  };
}

/** Lines that the terminal wrapped are joined again, so that a secret in them is whole. */
function textOf(buffer: IBuffer, from: number): string {
  let [start, text] = [from, ""];
  while (start > 0 && buffer.getLine(start)?.isWrapped) start--;
  for (let row = start; row < buffer.length; row++) {
    const goesOn = buffer.getLine(row + 1)?.isWrapped;
    text += goesOn ? rowOf(buffer, row) : `${rowOf(buffer, row).trimEnd()}\n`;
  }
  return text.replace(/^\n+/, "").trimEnd();
}

function rowOf(buffer: IBuffer, row: number): string {
  return buffer.getLine(row)?.translateToString(true) ?? "";
}
