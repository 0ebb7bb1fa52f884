// Only what exists can be mounted read-only. So a protected path that a command or a job creates is moved aside.

import { existsSync, lstatSync, renameSync } from "node:fs";
import { dirname } from "node:path";
import type { Paths } from "../../files/paths.js";

/** Gives a sentence for each of these paths that now exists. */
export function moveAside(absent: string[], paths: Paths): string[] {
  return absent.flatMap((path) => {
    const aside = setAside(path);
    if (!aside) return [];
    return `permission denied: a command may not create ${paths.show(path)}, so it is now ${paths.show(aside)}. write_file asks the user.`;
  });
}

/** Gives its new name, if it was there. */
export function setAside(path: string): string | undefined {
  if (!existsSync(path)) return undefined;
  // What lies behind a new link may be the user's own.
  const made = lstatSync(dirname(path)).isSymbolicLink() ? dirname(path) : path;
  const isTaken = lstatSync(`${made}.refused`, { throwIfNoEntry: false });
  const aside = isTaken ? `${made}.refused-${Date.now()}` : `${made}.refused`;
  renameSync(made, aside);
  return aside;
}
