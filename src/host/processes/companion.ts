import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import type { Readable } from "node:stream";
import { cleanOutput } from "../../core/index.js";
import type { Environment } from "../../settings/settings.js";
import { tether } from "./reaper.js";

const KEPT_CHARACTERS = 8000;

/** A program that Handloom talks to, and that never outlives it. */
export interface Companion {
  child: ChildProcessWithoutNullStreams;
  /** Aborts when it has ended, and all that it printed has been passed on. */
  ended: AbortSignal;
  /** Ends it and all that it started. */
  end(): Promise<void>;
}

/** Starts a program as it is given. A command line for the sandbox goes through `Shell.startCompanion`. */
export function startTethered({ argv: [program = "", ...args], env }: Program, cwd = "/"): Companion {
  const { env: mark, end } = tether();
  const child = spawn(program, args, { cwd, env: { ...env, ...mark }, detached: true });
  const ended = new AbortController();
  for (const event of ["close", "error"]) child.on(event, () => ended.abort());
  // What a dead program left running would hold its pipes open.
  for (const event of ["exit", "error"]) child.on(event, () => void end());
  return { child, ended: ended.signal, end };
}

/** Keeps the end of a stream. The function that it gives returns the last lines. */
export function keepLastWords(stream: Readable): (count: number) => string[] {
  let kept = "";
  stream.setEncoding("utf8").on("data", (text: string) => {
    kept += text;
    // The cut line goes whole, since half a secret would not be recognised.
    if (kept.length > KEPT_CHARACTERS) kept = kept.slice(-KEPT_CHARACTERS).replace(/^.*/, "");
  });
  return (count) => cleanOutput(kept).trim().split("\n").slice(-count);
}

export interface Program {
  argv: string[];
  env: Environment;
}
