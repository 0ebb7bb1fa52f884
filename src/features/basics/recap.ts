import { type CallTrace, lines, type TurnHandlers } from "../../core/index.js";
import type { Host } from "../../host/host.js";
import { describeJob } from "../shell/index.js";
import { planOf } from "./todo.js";

const MAX_FILES = 100;

/** After a compaction, tells the model what a summary must not be trusted with: the plan, the changed files and the jobs. */
export function recap(host: Host): TurnHandlers {
  return {
    async remind({ session }, { isFresh, prompt }) {
      if (!isFresh || prompt !== undefined) return undefined;
      const plan = (await planOf(host.store, session)).map(({ state, text }) => `- [${state}] ${text}`);
      const files = [...new Set(await changedIn(session, host))];
      const more = files.length > MAX_FILES ? `, and ${files.length - MAX_FILES} more` : "";
      const jobs = (await host.shell.jobs.list()).filter(({ state }) => state === "running").map(describeJob);
      return host.secrets.redact(
        lines(
          plan.length > 0 && lines("Your plan:", ...plan),
          files.length > 0 && `Files changed in this session: ${files.slice(-MAX_FILES).join(", ")}${more}`,
          jobs.length > 0 && lines("Jobs that are running:", ...jobs),
        ),
      );
    },
  };
}

/** By the session's own calls, and by those of its subagents. */
async function changedIn(session: string, host: Host): Promise<string[]> {
  const { transcripts } = host.store;
  const { lines: history } = await transcripts.read(session, Number.MAX_SAFE_INTEGER - 1);
  const own = history.flatMap(({ trace }) => {
    const { diffs = [], changed } = (trace ?? {}) as Partial<CallTrace>;
    return [...diffs.map(({ path }) => path), ...(changed?.first ?? [])];
  });
  const theirs = await Promise.all((await transcripts.children(session)).map(({ id }) => changedIn(id, host)));
  return [...theirs.flat(), ...own];
}
