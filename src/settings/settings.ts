import { homedir } from "node:os";
import { resolve } from "node:path";
import { millisecondsOf } from "../core/duration.js";
import { UsageError } from "../core/errors.js";
import type { PermissionMode } from "../core/permission.js";
import type { FileSettings } from "./schema.js";

export type Environment = Record<string, string | undefined>;

/** Flags, environment and TOML files, read once and frozen. Keys are spelled as in the files; durations are milliseconds. */
export interface Settings extends Omit<FileSettings, "agents"> {
  /** The working folder, resolved. */
  cwd: string;
  /** The working folder and every `--add-dir`, resolved. */
  workspace: string[];
  /** For a subagent's worktree: the workspace that it was made from. */
  origins: string[];
  /** `$HANDLOOM_HOME`, which holds the user's settings and all state. */
  home: string;
  /** `$HOME`. */
  userHome: string;
  /** Nothing below the frontends reads `process.env`, so that a library caller or a test can pass its own. */
  env: Environment;
  /** The name that `--agent` selected. Its overrides are already applied. */
  agentName: string;
  /** Whether a flag or the environment chose the tool set, which then beats a remembered choice. */
  toolsPinned: boolean;
  /** The mode that the settings would give if none of them said `plan`. */
  workMode: PermissionMode;
  /** `--debug`. */
  logging: boolean;
}

/** A variable of ours: `HANDLOOM_X`, else `KDEPS_X`. An empty one counts as unset. */
export function variable(env: Environment, name: string): string | undefined {
  return env[`HANDLOOM_${name}`] || env[`KDEPS_${name}`] || undefined;
}

export function findHomes(env: Environment): Pick<Settings, "home" | "userHome"> {
  const userHome = env.HOME || homedir();
  const home = resolve(expandTilde(variable(env, "HOME") ?? "~/.handloom", userHome));
  return { home, userHome };
}

export function expandTilde(path: string, userHome: string): string {
  return path.replace(/^~(?=\/|$)/, () => userHome);
}

export function tempFolderOf(env: Environment): string {
  return env.TMPDIR || "/tmp";
}

/** The milliseconds of a variable such as `HANDLOOM_SQL_TIMEOUT`, or undefined if it is not set. */
export function timeoutIn(env: Environment, name: string): number | undefined {
  const text = variable(env, name)?.trim();
  if (!text) return undefined;
  const ms = millisecondsOf(text);
  if (ms !== undefined) return ms;
  throw new UsageError(`HANDLOOM_${name} is "${text}", which is not a duration. Write one such as 30s or 2m.`);
}
