import { randomBytes } from "node:crypto";
import { summarise, UsageError } from "../core/index.js";
import type { Host } from "../host/host.js";
import type { SessionInfo } from "../host/store/session-info.js";
import type { SessionOptions } from "../settings/overrides.js";

/** The id of the session that the options ask for. */
export async function chooseSession(host: Host, options: SessionOptions): Promise<string> {
  return (await findSession(host, options))?.id ?? randomBytes(6).toString("hex");
}

/** Undefined if the options ask for a new one. Of several with one name, it is this folder's, and then the newest. */
async function findSession(
  { store: { sessions }, settings: { cwd } }: Host,
  { continue: isContinued, resume }: SessionOptions,
): Promise<SessionInfo | undefined> {
  if (!resume) {
    const [newest] = isContinued ? await sessions.list(cwd, 1) : [];
    if (newest || !isContinued) return newest;
    throw new UsageError(`There is no session to continue in ${cwd}. Start one without --continue.`);
  }
  const found = await sessions.find(resume);
  const named = found.filter(({ id, name }) => id === resume || name?.toLowerCase() === resume.toLowerCase());
  if (named.length > 0) return named.find(({ workspace }) => workspace === cwd) ?? named[0];
  if (found.length > 1) throw new UsageError(`Several sessions start with ${resume}. Give more of the id.`);
  if (found[0]) return found[0];
  const recent = (await sessions.list(cwd, 5)).map(({ id, title }) => `${id} (${summarise(title, 30)})`);
  throw new UsageError(
    `There is no session ${resume}.${recent.length > 0 ? ` The newest here: ${recent.join(", ")}.` : ""}`,
  );
}
