import { sweepDrafts } from "../files/atomic.js";
import { isAlive } from "../processes/tree.js";
import type { Sqlite } from "../store/sqlite.js";
import { DAY_MS, record, storeContent } from "./archive.js";
import { ABSENT, type Change, type FileState, hashOf, isSame, stateOf, statsAt } from "./state.js";

/** What a file tool was about to do to a path. It is stored as JSON, so it is part of the archive's format. */
export interface Intent {
  path: string;
  before: FileState;
  /** Of the new bytes. There is none for a file that goes, or a folder that is made. */
  hash?: string;
}

interface CallRow {
  id: string;
  pid: number;
  workspace: string;
  turn: string;
  title: string;
  at: number;
  intents: string | null;
}

const UNRECORDED = "whatever the turn's last call changed (Handloom was stopped before it ended)";

/** Finishes the record of each call whose process was killed. */
export function closeAbandonedCalls(db: Sqlite): void {
  for (const call of db.all<CallRow>("SELECT * FROM calls")) {
    // After a day, a live process of that id is taken to be another one.
    if (isAlive(call.pid) && call.at > Date.now() - DAY_MS) continue;
    db.transaction(() => {
      if (db.run("DELETE FROM calls WHERE id = ?", call.id) === 0) return;
      const intents: Intent[] = JSON.parse(call.intents ?? "[]");
      const outcomes = intents.map((intent) => outcomeOf(db, intent));
      const changes = outcomes.flatMap((outcome) => outcome ?? []);
      const gaps = call.intents && !outcomes.includes(undefined) ? [] : [UNRECORDED];
      record(db, call.workspace, { id: call.turn, title: call.title }, { changes, gaps, at: call.at });
    });
  }
}

/** The change, if the call got that far. Undefined if the path is neither as it was nor as the call meant it. */
function outcomeOf(db: Sqlite, { path, before, hash }: Intent): Change[] | undefined {
  try {
    sweepDrafts([path]);
    const stats = statsAt(path);
    const save = (bytes: Buffer): string => (hashOf(bytes) === hash ? storeContent(db, hash, bytes) : hashOf(bytes));
    const after = stats ? stateOf(path, stats, save) : ABSENT;
    if (isSame(before, after)) return [];
    const isMeant = after.kind === "file" ? after.hash === hash : !hash && ["absent", "folder"].includes(after.kind);
    return isMeant && before.kind !== "unsaved" ? [{ path, before, after }] : undefined;
  } catch {
    // One folder that has since been closed must not stop every later turn.
    return undefined;
  }
}
