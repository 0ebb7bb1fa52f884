import { once } from "node:events";
import { type Companion, startTethered } from "../processes/companion.js";
import { foldersOf, programsIn } from "../processes/search-path.js";
import { capture } from "./capture.js";
import { createJobs } from "./jobs.js";
import { createLauncher } from "./launcher.js";
import { createRtk } from "./rtk.js";
import { run } from "./run.js";
import { createScreens } from "./screens.js";
import { createStarter } from "./starter.js";
import type { Jobs, Shell, ShellOptions } from "./types.js";

export type OpenShell = Omit<Shell, "jobs" | "within"> & { jobs: Omit<Jobs, "any" | "countRunning" | "sparing"> };

const STARTED = ".";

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
      // It waits for a line, so that the caller is listening before the program speaks or ends.
      const argv = ["/bin/sh", "-c", `printf ${STARTED} >&2; read -r _; ${command}`];
      const program = await confine(argv, place);
      if (place.isPublished) await confiner.network.publish();
      for (let words = program.argv; ; ) {
        const companion = startTethered({ ...program, argv: words }, place.cwd);
        const anew = !(await hasStarted(companion)) && program.newArgv();
        if (!anew) return companion;
        await companion.end();
        words = anew;
      }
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

/** Takes the shell's first word off stderr. Anything else there is a complaint, and stays. */
async function hasStarted({ child: { stdin, stderr }, ended }: Companion): Promise<boolean> {
  await once(stderr, "readable", { signal: ended }).catch(() => {});
  const first: Buffer | null = stderr.read(1);
  const isStarted = `${first}` === STARTED;
  if (isStarted) stdin.on("error", () => {}).write("\n");
  else if (first) stderr.unshift(first);
  return isStarted;
}
