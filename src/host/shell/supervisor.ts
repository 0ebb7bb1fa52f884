import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { closeSync, openSync } from "node:fs";
import type { Socket } from "node:net";
import type { Readable } from "node:stream";
import { codeOf, messageOf, race, ToolError } from "../../core/index.js";
import { liveMarks } from "../processes/tree.js";
import type { RunFiles } from "./job-files.js";
import type { Launch } from "./launcher.js";

export const GROUP_SIGNALS = "HUP INT QUIT TERM USR1 USR2";

/**
 * It outlives Handloom for a job. It writes the exit code to a file and to descriptor 3,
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

export const TOO_LONG =
  "The command is too long for the system, which on Linux takes 128 KiB. Put its text in a file, and run that.";

/** Gets a piece of stdout (0) or of stderr (1). */
export type OnOutput = (stream: number, chunk: Buffer) => void;

export interface Supervision {
  mark: string;
  /** The path of `cat`. */
  cat: string;
  /** Without them, the output goes to `onOutput`. */
  files?: RunFiles;
  onOutput?: OnOutput;
}

export interface Running {
  exited: Promise<number>;
  /** After the exit, waits for the last output. False if processes were left behind. */
  drain(): Promise<boolean>;
  /** Lets Handloom exit while the command goes on. */
  letGo(): void;
  /** After a failure: whether its sandbox would now be another. */
  isOutdated?(): boolean;
}

/** Starts a command as a process of its own: outside any sandbox, or on macOS. */
export async function supervise(launch: Launch, { mark, cat, files, onOutput }: Supervision): Promise<Running> {
  const { argv, env, newArgv } = launch.alone();
  const logs = files ? [files.stdout, files.stderr].map((path) => openSync(path, "ax", 0o600)) : [];
  const [stdout = "pipe", stderr = "pipe"] = logs;
  // Open for writing too, so that it never reads as ended.
  const keys = files && launch.takesKeys ? [openSync(files.input, "r+")] : [];
  let child: ChildProcess;
  try {
    // A session of its own has no terminal to prompt on, and gets none of the user's Ctrl+C.
    child = spawn("/bin/sh", ["-c", SCRIPT, "handloom", cat, files?.exit ?? "/dev/null", ...argv], {
      cwd: launch.cwd,
      env: { ...env, [mark]: "1" },
      detached: true,
      stdio: [keys[0] ?? (launch.stdin ? "pipe" : "ignore"), stdout, stderr, "pipe"],
    });
    await once(child, "spawn");
  } catch (error) {
    throw new ToolError(codeOf(error) === "E2BIG" ? TOO_LONG : `The command could not start: ${messageOf(error)}.`);
  } finally {
    for (const file of [...logs, ...keys]) closeSync(file);
  }
  // A program need not read its input.
  child.stdin?.on("error", () => {}).end(launch.stdin);
  const pipes = (files ? [] : [child.stdout, child.stderr]) as Socket[];
  for (const [index, pipe] of pipes.entries()) pipe.on("data", (chunk) => onOutput?.(index, chunk));

  const report = child.stdio[3] as Readable;
  const closed = new Promise<"closed">((resolve) => child.once("close", () => resolve("closed")));
  const isClosed = async (): Promise<boolean> => (await race(closed, { late: DRAIN_MS })) === "closed";
  return {
    exited: new Promise((resolve) => {
      report.once("data", (code) => resolve(Number(code))).once("close", () => resolve(KILLED));
    }),
    async drain() {
      if (await isClosed()) return !liveMarks().has(mark);
      // On a busy machine the time can run out with the last output still unread.
      return !liveMarks().has(mark) && isClosed();
    },
    isOutdated: () => !!newArgv(),
    letGo() {
      report.destroy();
      for (const each of [child, ...pipes]) each.unref();
    },
  };
}
