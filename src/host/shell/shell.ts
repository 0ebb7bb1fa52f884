import { lazy } from "../../core/index.js";
import { createPaths } from "../files/paths.js";
import { entriesOf } from "../files/regular.js";
import { jobNumbers, jobsFolder } from "./job-files.js";
import type { Job, Shell, ShellOptions } from "./types.js";

export function createShell(options: ShellOptions): Shell {
  const opened = lazy(async () => (await import("./open.js")).openShell(options));
  const any = (): boolean => jobNumbers(options.settings).length > 0;
  const list = async (): Promise<Job[]> => (any() ? (await opened()).jobs.list() : []);
  const prune = async (): Promise<void> => (await import("./prune.js")).pruneJobs(options.settings);
  return {
    run: async (request, call) => (await opened()).run(request, call),
    capture: async (request, call) => (await opened()).capture(request, call),
    confine: async (argv, place) => (await opened()).confine(argv, place),
    startCompanion: async (command, place) => (await opened()).startCompanion(command, place),
    confinedPrograms: async () => (await opened()).confinedPrograms(),
    within(folder) {
      const settings = { ...options.settings, workspace: [...options.settings.workspace, folder] };
      return createShell({ ...options, settings, paths: createPaths(settings) });
    },
    compress: async (command) => (await opened()).compress(command),
    prepare: async (grant, turn) => (await opened()).prepare(grant, turn),
    sandbox: async () => (await opened()).sandbox(),
    waiveSandbox: async () => (await opened()).waiveSandbox(),
    serves: async (port) => (await opened()).serves(port),
    async close() {
      await (await opened.made)?.close();
      // What is there now is a job's, or was left by a killed process. In a read-only home it has to stay.
      if (entriesOf(jobsFolder(options.settings)).length > 0) await prune().catch(() => {});
    },
    jobs: {
      any,
      list,
      logs: async (...given) => (await opened()).jobs.logs(...given),
      countRunning: async () => (await list()).filter((job) => job.state === "running").length,
      wait: async (id, call, options) => (await opened()).jobs.wait(id, call, options),
      privilegeOf: async (id) => (await opened()).jobs.privilegeOf(id),
      sparing: async (agreed, work) =>
        (await import("./sandbox/job-guard.js")).withGuardsOff(jobsFolder(options.settings), agreed, work),
      kill: async (id) => (await opened()).jobs.kill(id),
    },
  };
}
