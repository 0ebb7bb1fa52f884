import { appendFileSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import type { Settings } from "../settings/settings.js";
import { findDiskFault } from "./disk.js";
import type { Secrets } from "./secrets/secrets.js";

export type Log = (what: string, facts: object) => void;

export function logFile({ home }: Settings): string {
  return join(home, "debug.log");
}

/** With `--debug`, one redacted line of JSON for each entry. */
export function createLog(settings: Settings, secrets: Secrets): Log {
  if (!settings.logging) return () => {};
  return (what, facts) => {
    const entry = { at: new Date().toISOString(), what, ...facts };
    const line = JSON.stringify(entry, (_, value) => (value instanceof Error ? value.stack : value));
    try {
      mkdirSync(settings.home, { recursive: true, mode: 0o700 });
      appendFileSync(logFile(settings), `${secrets.redact(line)}\n`, { mode: 0o600 });
    } catch (error) {
      // Whatever is being logged has its own way to report that.
      if (!findDiskFault(settings.home)) throw error;
    }
  };
}
