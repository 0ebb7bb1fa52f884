import { setFlagsFromString } from "node:v8";

/**
 * The optimising compiler, a growing space for young objects and threads to clear it cost over 10 MB and a core.
 * They earn that back only on much more work than most runs have.
 */
const FRUGAL = "--no-opt --semi-space-growth-factor=1 --no-parallel-scavenge";
const USUAL = "--opt --semi-space-growth-factor=2 --parallel-scavenge";
const FRUGAL_WORK_MS = 1000;

/** Suits V8 to a program that mostly waits, until it turns out to be busy. The library leaves its host's flags alone. */
export function tuneEngine(): void {
  // Node's own modules come with bytecode, which V8 refuses once a flag has changed.
  for (const name of ["node:child_process", "node:crypto", "node:http"]) require(name);
  setFlagsFromString(FRUGAL);
  relaxOnceBusy();
  // The code cache is saved at exit, and is good only for the flags that it was saved under.
  process.once("exit", () => setFlagsFromString(FRUGAL));
}

function relaxOnceBusy(): void {
  const leftMs = FRUGAL_WORK_MS - performance.eventLoopUtilization().active;
  if (leftMs > 0) setTimeout(relaxOnceBusy, Math.max(leftMs, 250)).unref();
  else setFlagsFromString(USUAL);
}
