import { capture } from "./capture.js";
import { createJobs } from "./jobs.js";
import { createLauncher } from "./launcher.js";
import { createRtk } from "./rtk.js";
import { run } from "./run.js";
import type { Jobs, Shell } from "./shell.js";
import { createStarter } from "./starter.js";
import type { ShellOptions } from "./types.js";

export type Runtime = Omit<Shell, "jobs"> & { jobs: Pick<Jobs, "list" | "wait" | "kill"> };

/** The part of the shell that loads with the first command. */
export function createRuntime(options: ShellOptions): Runtime {
  const { settings } = options;
  const launcher = createLauncher(options);
  const compress = createRtk(settings, launcher);
  const starter = createStarter(settings, launcher);
  return {
    run: (request, call) => run({ settings, launcher, starter, compress }, request, call),
    capture: (request, call) => capture(launcher, request, call),
    confine: (argv, place) => launcher.prepare({ argv, ...place }),
    compress,
    sandbox: launcher.sandbox,
    close() {
      starter.close();
      return launcher.reaper.close();
    },
    jobs: createJobs(settings),
  };
}
