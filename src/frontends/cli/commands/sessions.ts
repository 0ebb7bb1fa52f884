import { formatAge, summarise, UsageError } from "../../../core/index.js";
import type { Host } from "../../../host/host.js";
import type { FoundSession } from "../../../host/store/session-info.js";
import { type Flags, toOptions } from "../flags.js";
import { withRuntime } from "../lifetime.js";
import { complain, print } from "../output.js";

const USUAL_LIMIT = 20;

export function run(
  words: string[],
  flags: Flags & { json?: boolean; all?: boolean; limit?: string },
): Promise<number> {
  const { json, all, limit: given } = flags;
  if (given !== undefined && !/^[1-9]\d{0,8}$/.test(given))
    throw new UsageError(`--limit cannot be ${given}. Give a number from 1.`);
  const limit = given ? Number(given) : json ? undefined : USUAL_LIMIT;
  const query = words.join(" ");
  return withRuntime(toOptions(flags), async ({ host }) => {
    const within = all ? undefined : host.settings.cwd;
    const found = await host.store.sessions.search({ within, query, limit: limit && limit + 1 });
    const shown = found.slice(0, limit);
    if (json) print(JSON.stringify(shown.map(asJson), null, 2));
    else if (shown.length > 0) print(shown.map((each) => describe(each, host)).join("\n"));
    else complain(`no session ${query ? "matches" : "is saved"}${all ? "." : " here. --all looks in every folder."}`);
    if (found.length > shown.length) complain(`these are the newest ${limit}. --limit N lists more.`);
    return 0;
  });
}

function asJson({ updatedAt, forkedFrom, ...same }: FoundSession): object {
  return { ...same, forked_from: forkedFrom, updated_at: new Date(updatedAt).toISOString() };
}

function describe({ id, title, workspace, updatedAt, forkedFrom, match }: FoundSession, host: Host): string {
  const notes = [forkedFrom && `fork of ${forkedFrom}`, workspace !== host.settings.cwd && host.paths.show(workspace)];
  const aside = notes.filter(Boolean).join(", ");
  const line = `${id}  ${formatAge(updatedAt).padEnd(11)}  ${summarise(title, 60)}${aside && ` (${aside})`}`;
  return match && match.text !== title ? `${line}\n${" ".repeat(id.length + 2)}${match.kind}: ${match.text}` : line;
}
