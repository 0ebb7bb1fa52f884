import { startTethered } from "../processes/companion.js";
import { foldersOf, programsIn } from "../processes/search-path.js";
import { capture } from "./capture.js";
import { createJobs } from "./jobs.js";
import { createLauncher } from "./launcher.js";
import { createRtk } from "./rtk.js";
import { run } from "./run.js";
import { createScreens } from "./screens.js";
import { createStarter } from "./starter.js";
import type { Jobs, Shell, ShellOptions } from "./types.js";

export type OpenShell = Omit<Shell, "jobs" | "within"> & { jobs: Omit<Jobs, "any" | "countRunning"> };

/** The part of the shell that loads with the first command. */
export function openShell(options: ShellOptions): OpenShell {
  const { settings } = options;
  const launcher = createLauncher(options);
  const { confiner } = launcher;
  const starters = { launcher, starter: createStarter(settings, launcher) };
  const screens = createScreens();
  const compress = createRtk(settings, starters);
  const confine: Shell["confine"] = async (argv, place) =>
    (await launcher.prepare({ argv, grant: {}, ...place })).alone();
  const anywhere = (name: string): string | undefined => programsIn(foldersOf(settings.env.PATH), name).next().value;
  return {
    run: (request, call) => run({ ...starters, settings, compress, screens }, request, call),
    capture: (request, call) => capture(starters, request, call),
    confine,
    async startCompanion(command, place) {
      const program = await confine(["/bin/sh", "-c", command], place);
      if (place.isPublished) await confiner.network.publish();
      return startTethered(program, place.cwd);
    },
    confinedPrograms: async () => ((await confiner.status()).kind === "none" ? launcher.programs.find : anywhere),
    compress,
    prepare: confiner.prepare,
    sandbox: confiner.status,
    waiveSandbox: async () => confiner.waive(),
    serves: confiner.network.serves,
    async close() {
      starters.starter.close();
      await launcher.reaper.close();
      await confiner.network.close();
    },
    jobs: createJobs(settings, confiner, screens),
  };
}
