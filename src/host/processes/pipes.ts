// Who is at the other ends of this process's stdin and stdout.
import { spawn } from "node:child_process";
import { fstatSync, readlinkSync, write } from "node:fs";
import { attempt } from "../../core/index.js";
import { entriesOf } from "../files/regular.js";

const POLL_MS = 500;

const linkAt = (pid: string, descriptor: number): string | undefined =>
  attempt(() => readlinkSync(`/proc/${pid}/fd/${descriptor}`));

/** Whether stdin is some program's output, as in `make | handloom`, and not a pipe that a parent left open. Linux only. */
export function hasProducer(): boolean {
  const own = linkAt("self", 0);
  return !!own?.startsWith("pipe:") && entriesOf("/proc").some(({ name }) => linkAt(name, 1) === own);
}

/** Calls `onClosed` once stdout has no reader, though nothing is written to it. Gives the way to stop looking. */
export function watchStdout(findBash: () => string | undefined, onClosed: () => void): () => void {
  const stats = fstatSync(1);
  if (!stats.isFIFO() && !stats.isSocket()) return () => {};
  function look(): void {
    // A socket refuses even an empty write. A pipe takes it, but its writing end then counts as ready to be read.
    if (stats.isSocket()) write(1, "", (error) => error?.code === "EPIPE" && onClosed());
    else
      spawn(findBash() ?? "/bin/bash", ["--norc", "-c", "read -t 0"], { env: {}, stdio: [1, "ignore", "ignore"] })
        .on("error", stop)
        .on("exit", (code) => code === 0 && onClosed());
  }
  const timer = setInterval(look, POLL_MS).unref();
  const stop = (): void => clearInterval(timer);
  return stop;
}
