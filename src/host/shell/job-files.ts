import { createHash } from "node:crypto";
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import type { Settings } from "../../settings/settings.js";

/** `jobs/<working folder's hash>/<number>.json`, written once. */
export interface JobRecord {
  version: 1;
  command: string;
  /** Names the command's files, and is in the environment of its processes. No process id is ever stored. */
  mark: string;
  startedAt: number;
  confined: boolean;
  hasTerminal?: boolean;
  hasLogins?: boolean;
}

/** Every command has these, so that it can become a job at any moment. */
export interface RunFiles {
  stdout: string;
  stderr: string;
  /** Holds the exit code. */
  exit: string;
  /** Holds the reason, if the job was stopped. */
  stopped: string;
  /** For a command on a terminal: a named pipe to its keyboard. */
  input: string;
  /** While a confined job runs: the protected paths that it must not create, one a line. */
  absent: string;
  /** What its guard starts with. */
  orders: string;
  /** Holds the id of a Handloom whose call may change git's settings, and is empty once that call is over. */
  spared: string;
  /** Git's configs as they were before the guard put something back. */
  refused: string;
}

export function jobsFolder({ home, cwd }: Settings): string {
  return join(home, "jobs", createHash("sha256").update(cwd).digest("hex").slice(0, 16));
}

export function runFiles(folder: string, mark: string): RunFiles {
  const file = (ending: string): string => join(folder, `${mark}.${ending}`);
  return {
    stdout: file("stdout"),
    stderr: file("stderr"),
    exit: file("exit"),
    stopped: file("stopped"),
    input: file("input"),
    absent: file("absent"),
    orders: file("orders"),
    spared: file("spared"),
    refused: file("refused"),
  };
}

/** What the jobs' guards have put back and no call has told of yet, one name a line. */
export const putBackList = (folder: string): string => join(folder, "put-back");

/** In rising order. */
export function jobNumbers(settings: Settings): number[] {
  const folder = jobsFolder(settings);
  const records = existsSync(folder) ? readdirSync(folder).filter((name) => /^\d+\.json$/.test(name)) : [];
  return records.map((name) => Number.parseInt(name, 10)).sort((a, b) => a - b);
}
