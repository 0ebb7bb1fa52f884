import type { PermissionMode } from "../../core/permission.js";
import type { Call, OutputLog } from "../../core/tool.js";
import type { Environment, Settings } from "../../settings/settings.js";
import type { Paths } from "../files/paths.js";

export interface ShellOptions {
  settings: Settings;
  paths: Paths;
  /** Asked for each command, since the user can change it. */
  mode(): PermissionMode;
  /** Variables that no command inherits. */
  withheld: string[];
}

export interface Program {
  argv: string[];
  env: Environment;
}

export interface SandboxStatus {
  kind: "bubblewrap" | "sandbox-exec" | "none";
  /** A sandbox is wanted and there is none: why, and how to get one. */
  warning?: string;
}

export interface RunRequest {
  command: string;
  cwd?: string;
  timeoutMs?: number;
  background?: boolean;
  /** The gate has approved running it outside the sandbox. */
  unconfined?: boolean;
}

export type RunCall = Pick<Call, "turn" | "signal" | "detach" | "progress">;

export interface RunResult {
  /** How the wait ended. After `backgrounded` the command goes on. */
  status: "exited" | "timed out" | "cancelled" | "backgrounded";
  code?: number;
  /** Stdout and stderr. Their files now belong to the caller. */
  logs: OutputLog[];
  /** What could not go into the logs for want of room, or word that it was lost. */
  output?: string;
  /** The command's own job, or that of the processes that it left behind. */
  jobId?: number;
  /** What the output suggests that the sandbox refused. */
  blocked?: "write" | "network";
}

export interface CaptureRequest {
  argv: string[];
  cwd?: string;
  /** Added to the environment. An undefined value removes a variable. */
  env?: Environment;
  stdin?: string;
  timeoutMs?: number;
  /** How much is kept of each stream. The default is 16 MiB. */
  maxBytes?: number;
  /** False for the user's own programs, such as hooks. */
  confined?: boolean;
}

export type CaptureCall = Pick<Call, "signal"> & Partial<Pick<Call, "progress" | "turn">>;

export interface Captured {
  code: number;
  stdout: string;
  stderr: string;
  timedOut: boolean;
  truncated: boolean;
}

export interface Job {
  id: number;
  command: string;
  state: "running" | "done" | "failed";
  elapsedMs: number;
  /** The command's exit code. What it left behind may still be running. */
  code?: number;
  /** `killed` or `timed out`. */
  stopped?: string;
}
