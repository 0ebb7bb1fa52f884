import { randomBytes } from "node:crypto";
import { existsSync } from "node:fs";
import { type PermissionMode, summarise, UsageError } from "../core/index.js";
import type { FeatureContext } from "../features/feature.js";
import type { SessionInfo } from "../host/store/session-info.js";
import type { Sessions } from "../host/store/sessions.js";
import { createStore } from "../host/store/store.js";
import { locate } from "../settings/load.js";
import type { Options, SessionOptions } from "../settings/overrides.js";

export interface SessionChoice extends SessionOptions {
  /** A fork holds only what came before this prompt of `transcripts.prompts`. */
  forkBefore?: number;
  /** A mode that was asked for together with the session, which then does not go back to plan mode. */
  permission?: PermissionMode;
}

/** The id of the session that the options ask for. */
export async function chooseSession(
  { host, warn }: Pick<FeatureContext, "host" | "warn">,
  options: SessionChoice,
): Promise<string> {
  const [{ store, settings }, fresh] = [host, randomBytes(6).toString("hex")];
  const found = await findSession(store.sessions, settings.cwd, options);
  if (!found && options.fork) throw new UsageError("Say which session to fork, with --continue or --resume.");
  if (found && found.workspace !== settings.cwd)
    warn(`This session began in ${found.workspace}, and now works in ${settings.cwd}.`);
  if (!found || !options.fork) return found?.id ?? fresh;
  await store.sessions.fork(found.id, fresh, options.forkBefore);
  return fresh;
}

/** The session that the options name, if it belongs to another folder that still exists. No runtime is opened for this. */
export async function findElsewhere(options: Options & SessionOptions): Promise<SessionInfo | undefined> {
  const { cwd, home } = locate(options);
  const store = createStore(home);
  const found = await findSession(store.sessions, cwd, options).finally(store.close);
  return found && found.workspace !== cwd && existsSync(found.workspace) ? found : undefined;
}

/** Undefined if the options ask for a new one. Of several with one name, it is this folder's, and then the newest. */
export async function findSession(
  sessions: Sessions,
  cwd: string,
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
