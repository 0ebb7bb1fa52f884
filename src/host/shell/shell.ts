import { lazy } from "../../core/lazy.js";
import type { Environment } from "../../settings/settings.js";
import { entriesOf } from "../files/folders.js";
import { jobNumbers, jobsFolder } from "./job-files.js";
import type { Runtime } from "./runtime.js";
import type {
  CaptureCall,
  Captured,
  CaptureRequest,
  Job,
  Program,
  RunCall,
  RunRequest,
  RunResult,
  SandboxStatus,
  ShellOptions,
} from "./types.js";

/** The one way to start a process on a model's behalf. */
export interface Shell {
  /** Runs a command whose output goes to the model. It may go through rtk, and may become a job. */
  run(request: RunRequest, call: RunCall): Promise<RunResult>;
  /** Runs a program for its raw output. What it leaves running ends with Handloom. */
  capture(request: CaptureRequest, call: CaptureCall): Promise<Captured>;
  /** How to spawn a long-lived program inside the sandbox. The caller owns the process. */
  confine(argv: string[], options: { cwd: string; env?: Environment; confined?: boolean }): Promise<Program>;
  /** The command as rtk would have it, or unchanged. */
  compress(command: string): Promise<string>;
  jobs: Jobs;
  /** What would confine a command now. */
  sandbox(): Promise<SandboxStatus>;
  /** Ends every command but the jobs, and prunes those. */
  close(): Promise<void>;
}

/** The jobs of this working folder, whichever process started them. */
export interface Jobs {
  /** Cheap enough to ask before each request. */
  any(): boolean;
  list(): Promise<Job[]>;
  countRunning(): Promise<number>;
  /** Gives the output so far when the job ends, the time is up, or the call is cancelled or detached. */
  wait(id: number, call: RunCall, timeoutMs?: number): Promise<Pick<RunResult, "logs" | "blocked"> & { job: Job }>;
  /** Gives the job as it was found. */
  kill(id: number): Promise<Job>;
  /** Deletes the ended jobs of every folder by age and size. */
  prune(): Promise<void>;
}

export function createShell(options: ShellOptions): Shell {
  const runtime = lazy(async (): Promise<Runtime> => (await import("./runtime.js")).createRuntime(options));
  const any = (): boolean => jobNumbers(options.settings).length > 0;
  const list = async (): Promise<Job[]> => (any() ? (await runtime()).jobs.list() : []);
  const prune = async (): Promise<void> => (await import("./prune.js")).pruneJobs(options.settings);
  return {
    run: async (request, call) => (await runtime()).run(request, call),
    capture: async (request, call) => (await runtime()).capture(request, call),
    confine: async (argv, place) => (await runtime()).confine(argv, place),
    compress: async (command) => (await runtime()).compress(command),
    sandbox: async () => (await runtime()).sandbox(),
    async close() {
      await (await runtime.made)?.close();
      // What is there now is a job's, or was left by a killed process. In a read-only home it has to stay.
      if (entriesOf(jobsFolder(options.settings)).length > 0) await prune().catch(() => {});
    },
    jobs: {
      any,
      list,
      countRunning: async () => (await list()).filter((job) => job.state === "running").length,
      wait: async (id, call, timeoutMs) => (await runtime()).jobs.wait(id, call, timeoutMs),
      kill: async (id) => (await runtime()).jobs.kill(id),
      prune,
    },
  };
}
