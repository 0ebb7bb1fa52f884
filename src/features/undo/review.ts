import { resolve } from "node:path";
import { summarise } from "../../core/index.js";
import type { Host } from "../../host/host.js";
import type { TurnDiffs } from "../../host/undo/diffs.js";
import { turnsOfSession } from "./session-turns.js";

export interface ReviewRequest {
  session: string;
  /** The `turn` of a turn's trace. Without it, all of the session's turns that have not been undone. */
  turn?: string;
  /** Only the turns from this time on. */
  since?: number;
  /** Only these files or folders. */
  paths?: string[];
  /** Gives each file's name and status, and reads none. */
  namesOnly?: boolean;
}

/** What a session or one of its turns has changed, as whole diffs with secrets masked. `host` is that of its folder. */
export async function reviewChanges(host: Host, request: ReviewRequest): Promise<TurnDiffs> {
  const { session, turn: only, since = 0, paths, namesOnly } = request;
  const all = (await turnsOfSession(host, session)).filter(({ at }) => at >= since);
  const diffs = await (await host.undo()).diffs({
    turns: only ? [only] : all.map(({ turn }) => turn),
    paths: paths?.flatMap((path) => [resolve(host.settings.cwd, path), host.paths.resolve(path)]),
    withUndone: only !== undefined,
    namesOnly,
    redact: host.secrets.redact,
  });
  const unrecorded = new Set(diffs.unrecorded);
  const expired = all
    .filter(({ turn, paths: changed }) => changed && unrecorded.has(turn))
    .map(({ title }) => `the changes of ${JSON.stringify(summarise(title, 40))}, which undo no longer keeps`);
  const prompts = only ? [] : await host.store.transcripts.prompts(session);
  if (prompts.some(({ turn, at }) => !turn && at >= since))
    expired.push("what its turns in an earlier release changed");
  return { ...diffs, gaps: [...diffs.gaps, ...expired] };
}
