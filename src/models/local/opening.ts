// Every prompt of a small model opens with the same examples, which take a processor most of a minute to read. What it
// computed from them is kept beside its weights, so that only the first run ever waits.

import { existsSync } from "node:fs";
import { rename, rm } from "node:fs/promises";
import type { Sequence } from "./engine.js";

/** The state is only a saving of time, so one that cannot be loaded is computed again. */
export async function restoreOpening(sequence: Sequence, path: string): Promise<void> {
  if (existsSync(path))
    await sequence.loadStateFromFile(path, { acceptRisk: true }).catch(() => sequence.clearHistory());
}

/** Nor does a full disk fail the reply. */
export async function saveOpening(sequence: Sequence, path: string): Promise<void> {
  const draft = `${path}.${process.pid}.part`;
  await sequence
    .saveStateToFile(draft)
    .then(() => rename(draft, path))
    .catch(() => rm(draft, { force: true }));
}
