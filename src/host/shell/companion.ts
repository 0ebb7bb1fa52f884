import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import type { Readable } from "node:stream";
import { cleanOutput } from "../../core/output.js";
import type { Environment } from "../../settings/settings.js";
import { newMark } from "./processes.js";
import { createReaper } from "./reaper.js";
import type { Shell } from "./shell.js";

const KEPT_CHARACTERS = 8000;

/** A long-lived program that speaks a protocol with Handloom. */
export interface Companion {
  child: ChildProcessWithoutNullStreams;
  /** Aborts when it has ended, and all that it printed has been passed on. */
  ended: AbortSignal;
  /** Ends it and all that it started. */
  end(): Promise<void>;
}

/** Whatever runs with these variables ends on `end`, or with Handloom, even after a `kill -9`. */
export function tether(): { env: Environment; end(): Promise<void> } {
  const mark = newMark();
  const reaper = createReaper("/usr/bin:/bin");
  reaper.hold(mark);
  return { env: { [mark]: "1" }, end: reaper.close };
}

export async function startCompanion(
  shell: Shell,
  command: string,
  place: Parameters<Shell["confine"]>[1],
): Promise<Companion> {
  const { env: mark, end } = tether();
  const { argv, env } = await shell
    .confine(["/bin/sh", "-c", command], { ...place, env: { ...place.env, ...mark } })
    .catch(async (error) => {
      await end();
      throw error;
    });
  const child = spawn(argv[0] ?? "", argv.slice(1), { cwd: place.cwd, env, detached: true });
  const ended = new AbortController();
  for (const event of ["close", "error"]) child.on(event, () => ended.abort());
  // What a dead program left running would hold its pipes open.
  child.on("exit", () => void end());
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
