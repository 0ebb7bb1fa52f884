import { resolve } from "node:path";
import { summarise } from "../../core/index.js";
import type { Host } from "../../host/host.js";
import type { TurnDiffs } from "../../host/undo/diffs.js";

export interface ReviewRequest {
  session: string;
  /** The `turn` of a turn's trace. Without it, all of the session's turns that have not been undone. */
  turn?: string;
  /** Only these files or folders. */
  paths?: string[];
  /** Gives each file's name and status, and reads none. */
  namesOnly?: boolean;
}

/** What a session or one of its turns has changed, as whole diffs with secrets masked. `host` is that of its folder. */
export async function reviewChanges(host: Host, request: ReviewRequest): Promise<TurnDiffs> {
  const { session, turn: only, paths, namesOnly } = request;
  const prompts = await host.store.transcripts.prompts(session);
  const diffs = await (await host.undo()).diffs({
    turns: only ? [only] : prompts.flatMap(({ turn }) => turn ?? []),
    paths: paths?.flatMap((path) => [resolve(host.settings.cwd, path), host.paths.resolve(path)]),
    withUndone: only !== undefined,
    namesOnly,
    redact: host.secrets.redact,
  });
  const unrecorded = new Set<string | undefined>(diffs.unrecorded);
  const expired = prompts
    .filter(({ turn, paths: changed }) => changed && unrecorded.has(turn))
    .map(({ text }) => `the changes of ${JSON.stringify(summarise(text, 40))}, which undo no longer keeps`);
  return { ...diffs, gaps: [...diffs.gaps, ...expired] };
}
