import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import type { Readable } from "node:stream";
import { codeOf, messageOf, ToolError } from "../../core/errors.js";
import { liveMarks } from "./processes.js";
import type { Program } from "./types.js";
import { race } from "./waiting.js";

export const GROUP_SIGNALS = "HUP INT QUIT TERM USR1 USR2";

/**
 * Runs outside the sandbox, and outlives Handloom for a job. It writes the exit code to a file and to descriptor 3,
 * and ends when the last process lets go of the output. The output passes through `cat` because a command that
 * opens /dev/stderr would empty a log file, and cannot open a socket at all. Only the command heeds a signal to its
 * group, so that its last words are kept. The variables' names must be in nobody's environment.
 */
const SCRIPT = `
trap '' ${GROUP_SIGNALS}
handloom_cat=$1 handloom_exit=$2; shift 2
exec 4>&1
{
  {
    (trap - ${GROUP_SIGNALS}; exec "$@" 2>&9 3>&- 4>&-)
    code=$?
    echo $code >"$handloom_exit"
    echo $code >&3
  } 2>/dev/null | "$handloom_cat" >&4 3>&-
} 9>&1 | "$handloom_cat" >&2 3>&-`;

/** What a shell reports for a process that got KILL. */
export const KILLED = 137;
export const DRAIN_MS = 300;

export interface Launch extends Program {
  cwd: string;
  mark: string;
  /** The path of `cat`. */
  cat: string;
  /** A sandbox's first process holds the output open for as long as anything runs inside. */
  isContained: boolean;
  stdio: ("pipe" | "ignore" | number)[];
  exitFile?: string;
}

export interface Running {
  exited: Promise<number>;
  /** After the exit, waits for the last output. False if processes were left behind. */
  drain(): Promise<boolean>;
  /** Lets Handloom exit while the command goes on. */
  letGo(): void;
}

export async function supervise(launch: Launch): Promise<Running & { child: ChildProcess }> {
  const { argv, env, cwd, mark, cat, stdio, exitFile = "/dev/null" } = launch;
  let child: ChildProcess;
  try {
    // A session of its own has no terminal to prompt on, and gets none of the user's Ctrl+C.
    child = spawn("/bin/sh", ["-c", SCRIPT, "handloom", cat, exitFile, ...argv], {
      cwd,
      env: { ...env, [mark]: "1" },
      detached: true,
      stdio: [...stdio, "pipe"],
    });
    await once(child, "spawn");
  } catch (error) {
    if (codeOf(error) === "E2BIG")
      throw new ToolError("The command is too long. Put its text in a file, and run that.");
    throw new ToolError(`The command could not start: ${messageOf(error)}.`);
  }

  const report = child.stdio[3] as Readable;
  const closed = new Promise<"closed">((resolve) => child.once("close", () => resolve("closed")));
  const isClosed = async (): Promise<boolean> => (await race(closed, { late: DRAIN_MS })) === "closed";
  return {
    child,
    exited: new Promise((resolve) => {
      report.once("data", (code) => resolve(Number(code))).once("close", () => resolve(KILLED));
    }),
    async drain() {
      if (await isClosed()) return launch.isContained || !liveMarks().has(mark);
      // On a busy machine the time can run out with the last output still unread.
      return !liveMarks().has(mark) && isClosed();
    },
    letGo() {
      report.destroy();
      child.unref();
    },
  };
}
