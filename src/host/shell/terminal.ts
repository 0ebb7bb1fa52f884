// Commands that need a terminal. `script` makes one inside the sandbox, so such a job outlives Handloom like any other.

import { closeSync, constants, openSync, writeSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { codeOf, formatBytes, quote, ToolError } from "../../core/index.js";
import type { RunFiles } from "./job-files.js";
import type { Launcher } from "./launcher.js";
import type { CaptureRequest } from "./types.js";

export const SCREEN_SIZE = { cols: 120, rows: 40 };
const TYPING_MS = 5000;

const TERMINAL_VARIABLES = { TERM: "xterm-256color", COLUMNS: undefined, LINES: undefined };

/** How to run a command line on a terminal of its own. */
export function onTerminal(command: string, { bash, programs }: Launcher): Pick<CaptureRequest, "argv" | "env"> {
  const script = programs.findBasic("script");
  if (!script) throw new ToolError("tty needs the program script, from util-linux. Give the answers as stdin instead.");
  const sized = `stty cols ${SCREEN_SIZE.cols} rows ${SCREEN_SIZE.rows}; exec ${quote(bash)} -c -- ${quote(command)}`;
  const args = process.platform === "darwin" ? ["-qF", "/dev/null", bash, "-c", sized] : ["-qefc", sized, "/dev/null"];
  return { argv: [script, ...args], env: { ...TERMINAL_VARIABLES, SHELL: bash } };
}

/** Types on a command's terminal. False if it has ended. */
export async function type({ input }: RunFiles, text: string): Promise<boolean> {
  // The Enter key sends a carriage return, and a program that reads single keys takes nothing else for it.
  let keys = Buffer.from(text.replace(/\r?\n/g, "\r"));
  let pipe: number | undefined;
  try {
    pipe = openSync(input, constants.O_WRONLY | constants.O_NONBLOCK);
    for (const deadline = Date.now() + TYPING_MS; keys.length > 0; ) {
      keys = keys.subarray(writeSome(pipe, keys));
      if (keys.length > 0 && Date.now() > deadline)
        throw new ToolError(`The program reads no more, so the last ${formatBytes(keys.length)} were not typed.`);
      if (keys.length > 0) await sleep(20);
    }
    return true;
  } catch (error) {
    if (["ENXIO", "ENOENT", "EPIPE"].includes(codeOf(error) ?? "")) return false;
    throw error;
  } finally {
    if (pipe !== undefined) closeSync(pipe);
  }
}

function writeSome(pipe: number, keys: Buffer): number {
  try {
    return writeSync(pipe, keys);
  } catch (error) {
    if (codeOf(error) === "EAGAIN") return 0;
    throw error;
  }
}
