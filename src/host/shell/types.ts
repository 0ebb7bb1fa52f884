import type { Call, CommandGrant, OutputLog, PermissionMode, Turn } from "../../core/index.js";
import type { Environment, Settings } from "../../settings/settings.js";
import type { Paths } from "../files/paths.js";
import type { NetworkPolicy } from "../net/policy.js";
import type { Companion, Program } from "../processes/companion.js";
import type { Programs } from "../processes/programs.js";
import type { SandboxStatus } from "./sandbox/sandbox.js";

export interface ShellOptions {
  settings: Settings;
  paths: Paths;
  /** Asked for each command, since the user can change it. */
  mode(): PermissionMode;
  /** Variables that no command inherits. */
  withheld: string[];
  /** What undo has no copy of, and so no command may change. */
  guarded?: Set<string>;
  network(): Promise<NetworkPolicy>;
}

export interface RunRequest {
  command: string;
  cwd?: string;
  timeoutMs?: number;
  background?: boolean;
  /** It never becomes a job before it has exited. */
  staysInFront?: boolean;
  stdin?: string;
  /** It runs on a terminal, and becomes a job once it waits for input. */
  tty?: boolean;
  grant?: CommandGrant;
}

export type RunCall = Pick<Call, "turn" | "signal" | "detach" | "progress" | "reach">;

export interface RunResult {
  /** How the wait ended. After `backgrounded` the command goes on. */
  status: "exited" | "timed out" | "cancelled" | "backgrounded";
  code?: number;
  /** Stdout and stderr. Their files now belong to the caller. */
  logs: OutputLog[];
  /** A terminal's text; or what could not go into the logs for want of room, or word that it was lost. */
  output?: string;
  /** The command's own job, or that of the processes that it left behind. */
  jobId?: number;
  /** How far the job's logs are given. */
  seen?: LogMarks;
  /** Its output ends in a question. */
  hasAsked?: boolean;
  /** What the output suggests that the sandbox refused. */
  blocked?: "write" | "network" | "closed" | "login";
  /** A sentence for each connection or new file that was refused, whatever the output says. */
  refusals?: string[];
}

/** A place in a job's stdout and stderr, in bytes. */
export type LogMarks = [stdout: number, stderr: number];

export interface JobNews extends Pick<RunResult, "logs" | "output" | "seen" | "blocked" | "refusals"> {
  job: Job;
}

export interface WaitOptions {
  timeoutMs?: number;
  /** What was given before, and is left out. */
  seen?: LogMarks;
  /** Typed on the job's terminal first. */
  text?: string;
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
  /** It is stopped once it has printed more. */
  endsWhenFull?: boolean;
  /** Without one it is Handloom's own errand, which needs no network and runs none of the project's code. */
  grant?: CommandGrant;
}

export type CaptureCall = Pick<Call, "signal"> & Partial<Pick<Call, "progress" | "turn" | "reach">>;

export interface Captured {
  code: number;
  stdout: string;
  /** With a line for each thing that the sandbox refused. */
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
  /** Why it was stopped, such as `killed` or `timed out`. */
  stopped?: string;
}

/** The one way to start a process on a model's behalf. */
export interface Shell {
  /** Runs a command whose output goes to the model. It may go through rtk, and may become a job. */
  run(request: RunRequest, call: RunCall): Promise<RunResult>;
  /** Runs a program for its raw output. A bare name is found as `Programs` finds it. What it leaves running ends with Handloom. */
  capture(request: CaptureRequest, call: CaptureCall): Promise<Captured>;
  /** How to spawn a long-lived program inside the sandbox. The caller owns the process. */
  confine(argv: string[], place: CompanionPlace): Promise<ConfinedProgram>;
  /** Starts a command line that speaks a protocol, in a sandbox of its own. */
  startCompanion(command: string, place: CompanionPlace): Promise<Companion>;
  /** Finds programs for the sandbox. Where there is one, the workspace's own count too. */
  confinedPrograms(): Promise<Programs["find"]>;
  /** A second shell that can also write this folder. The caller closes it. */
  within(folder: string): Shell;
  /** The command as rtk would have it, or unchanged. */
  compress(command: string): Promise<string>;
  jobs: Jobs;
  /** Makes what a first command with this grant would wait for. */
  prepare(grant: CommandGrant, turn: Turn): Promise<void>;
  /** What would confine a command now. */
  sandbox(): Promise<SandboxStatus>;
  /** The user has let every command of this session run with no sandbox. */
  waiveSandbox(): Promise<void>;
  /** Whether a command serves this port, which is then open on this machine too. */
  serves(port: number): Promise<boolean>;
  /** Ends every command but the jobs, and prunes those. */
  close(): Promise<void>;
}

export interface ConfinedProgram extends Program {
  /** A sandbox cannot be made if something that it was to hide has gone in the meantime. This then gives new words. */
  newArgv(): string[] | undefined;
}

export interface CompanionPlace {
  cwd: string;
  env?: Environment;
  grant?: CommandGrant;
  /** The servers that it starts are open to the user. */
  isPublished?: boolean;
}

/** The jobs of this working folder, whichever process started them. */
export interface Jobs {
  /** Cheap enough to ask before each request. */
  any(): boolean;
  list(): Promise<Job[]>;
  /** The two ends of a job's stdout and stderr, which are empty if all was `seen`. Undefined if there is no such job. */
  logs(
    id: number,
    redact: (text: string) => string,
    seen?: LogMarks,
  ): Promise<{ stdout: string; stderr: string } | undefined>;
  countRunning(): Promise<number>;
  /** Gives the output so far when the job ends or waits on its terminal, the time is up, or the call is cancelled or detached. */
  wait(id: number, call: RunCall, options?: WaitOptions): Promise<JobNews>;
  /** Gives the job as it was found. */
  kill(id: number): Promise<Job>;
  /** No job is taken to have made the protected paths that `work` creates: those `agreed`, or else any. */
  sparing<T>(agreed: string[] | undefined, work: () => Promise<T>): Promise<T>;
  /** Why what is typed to this job would escape today's sandbox, if it would. */
  privilegeOf(id: number): Promise<string | undefined>;
}
