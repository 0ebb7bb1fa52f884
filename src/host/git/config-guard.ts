import { isDeepStrictEqual } from "node:util";
import { createQueue } from "../../core/index.js";
import type { Settings } from "../../settings/settings.js";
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

  async function check(): Promise<string[]> {
    if (isDeepStrictEqual(survey(settings.workspace), baseline)) return [];
    const { putBack } = await import("./put-back.js");
    return putBack(baseline, { settings, shell });
  }

  return {
    async around(work) {
      if (running === 0) baseline = survey(settings.workspace);
      running++;
      const [outcome] = await Promise.allSettled([Promise.resolve().then(work)]);
      const putBack = await inTurn(check).finally(() => running--);
      if (outcome.status === "rejected") throw outcome.reason;
      return { result: outcome.value, putBack };
    },
  };
}
