import { setFlagsFromString } from "node:v8";

/** The optimising compiler takes 8 MB and a core, which it earns back only on much more work than most runs have. */
const WORK_BEFORE_OPTIMISING_MS = 1000;

/** Suits V8 to a program that mostly waits. The library leaves its host's flags alone. */
export function tuneEngine(): void {
  // Node's own modules come with bytecode, which V8 refuses once a flag has changed.
  for (const name of ["node:child_process", "node:crypto", "node:http"]) require(name);
  // Its garbage is small and dies young, so the space for it need not grow, nor threads be woken to clear it.
  setFlagsFromString("--semi-space-growth-factor=1 --no-parallel-scavenge --no-opt");
  optimiseOnceBusy();
  // The code cache is saved at exit, and is good only for the flags that it was saved under.
  process.once("exit", () => setFlagsFromString("--no-opt"));
}

function optimiseOnceBusy(): void {
  const leftMs = WORK_BEFORE_OPTIMISING_MS - performance.eventLoopUtilization().active;
  if (leftMs > 0) setTimeout(optimiseOnceBusy, Math.max(leftMs, 250)).unref();
  else setFlagsFromString("--opt");
}
