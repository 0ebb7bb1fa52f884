import type { FileSettings } from "./schema.js";

export type Environment = Record<string, string | undefined>;

/** Flags, environment and TOML files, read once. Keys are spelled as in the files; durations are milliseconds. */
export interface Settings extends Omit<FileSettings, "agents"> {
  /** The working folder, resolved. */
  cwd: string;
  /** The working folder and every `--add-dir`, resolved. */
  workspace: string[];
  /** `$HANDLOOM_HOME`, which holds the user's settings and all state. */
  home: string;
  /** `$HOME`. */
  userHome: string;
  /** Nothing below the faces reads `process.env`, so that a library caller or a test can pass its own. */
  env: Environment;
  /** The name that `--agent` selected. Its overrides are already applied. */
  agentName: string;
  /** Whether a flag or the environment chose the tool set, which then beats a remembered choice. */
  toolsPinned: boolean;
  /** `--debug`. */
  logging: boolean;
  /** Faults in the files that did not stop the start. */
  warnings: string[];
}

/** A variable of ours: `HANDLOOM_X`, else `KDEPS_X`. An empty one counts as unset. */
export function variable(env: Environment, name: string): string | undefined {
  return env[`HANDLOOM_${name}`] || env[`KDEPS_${name}`] || undefined;
}
