import { lstatSync } from "node:fs";
import { parentPort } from "node:worker_threads";
import { type Leaf, type LookAheadRequest, OPEN, REACHED, UNCHANGED } from "./look-ahead.js";

function isUnchanged([path, names, ctimes]: Leaf): boolean {
  try {
    return names.every((name, index) => {
      const stats = lstatSync(`${path}/${name}`);
      return stats.ctimeMs === ctimes[index] && !stats.isDirectory();
    });
  } catch {
    return false;
  }
}

parentPort?.on("message", ({ leaves, verdicts }: LookAheadRequest) => {
  for (const [index, leaf] of [...leaves.entries()].reverse()) {
    if (Atomics.load(verdicts, index) === REACHED) return;
    if (isUnchanged(leaf)) Atomics.compareExchange(verdicts, index, OPEN, UNCHANGED);
  }
});
