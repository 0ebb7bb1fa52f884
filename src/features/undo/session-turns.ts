import type { Host } from "../../host/host.js";

/** A turn that may have changed a session's files. */
export interface SessionTurn {
  /** What undo calls it. */
  turn: string;
  at: number;
  title: string;
  /** What it changed, where the session has kept that. */
  paths?: string[];
}

const KEY = "more turns";

/** Those of its prompts and those that were added, oldest first. */
export async function turnsOfSession({ store }: Host, session: string): Promise<SessionTurn[]> {
  const prompts = await store.transcripts.prompts(session);
  const own = prompts.flatMap(({ turn, at, text, paths }) => (turn ? { turn, at, title: text, paths } : []));
  const added = (await store.records<SessionTurn[]>("session").get(session, KEY)) ?? [];
  return [...own, ...added.filter(({ turn }) => !own.some((each) => each.turn === turn))].sort((a, b) => a.at - b.at);
}

/** For the turns that its history does not hold: the user's own commands, and those of a branch that was left. */
export async function addTurns({ store, secrets }: Host, session: string, turns: SessionTurn[]): Promise<void> {
  const records = store.records<SessionTurn[]>("session");
  const brief = turns.map((each) => ({ ...each, title: secrets.redact(each.title).slice(0, 200) }));
  await records.set(session, KEY, [...((await records.get(session, KEY)) ?? []), ...brief]);
}
