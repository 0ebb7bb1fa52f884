import { existsSync, readFileSync, rmSync } from "node:fs";
import { isDeepStrictEqual } from "node:util";
import { attempt, createQueue } from "../../core/index.js";
import type { Settings } from "../../settings/settings.js";
import { jobsFolder, putBackList } from "../shell/job-files.js";
import type { Shell } from "../shell/types.js";
import { type GitSurvey, survey } from "./survey.js";

/**
 * Git's config must stay writable for `git remote add` and `git push -u`, yet some of its keys name programs that
 * the user's own git would later run, outside any sandbox.
 */
export interface GitGuard {
  /** Runs `work`, then takes back such changes, even if it failed. `putBack` names each key or file. */
  around<T>(work: () => Promise<T>): Promise<{ result: T; putBack: string[] }>;
}

export function createGitGuard(settings: Settings, shell: Shell): GitGuard {
  // Calls that overlap share one baseline, or the later one would take the earlier one's change for the user's.
  let baseline: GitSurvey;
  let running = 0;
  const inTurn = createQueue();
  const list = putBackList(jobsFolder(settings));

  async function check(): Promise<string[]> {
    if (isDeepStrictEqual(survey(settings.workspace), baseline)) return [];
    const { menderOf, putBack } = await import("./put-back.js");
    return putBack(baseline, menderOf({ settings, shell }));
  }

  /** A job's guard may have been quicker, also with what this call did. */
  function takeFromJobs(): string[] {
    const text = existsSync(list) && attempt(() => readFileSync(list, "utf8"));
    if (!text) return [];
    attempt(() => rmSync(list));
    return text.trimEnd().split("\n");
  }

  return {
    async around(work) {
      if (running === 0) baseline = survey(settings.workspace);
      running++;
      const [outcome] = await Promise.allSettled([Promise.resolve().then(work)]);
      const putBack = await inTurn(check).finally(() => running--);
      if (outcome.status === "rejected") throw outcome.reason;
      return { result: outcome.value, putBack: [...new Set([...putBack, ...takeFromJobs()])] };
    },
  };
}
