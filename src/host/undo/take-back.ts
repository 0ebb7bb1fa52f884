import { HandloomError, messageOf, summarise } from "../../core/index.js";
import { sweepDrafts } from "../files/atomic.js";
import type { Sqlite } from "../store/sqlite.js";
import { closeAbandonedCalls } from "./abandoned.js";
import { changesOf, contentOf, forget, gapsOf, type StoredTurn, turnsOf } from "./archive.js";
import { nameSome } from "./coverage.js";
import type { UndoReport } from "./describe.js";
import { netChanges, restore } from "./restore.js";

/** Newest first, without the turns that put everything back as it was. */
export function* changingTurns(db: Sqlite, workspace: string): Generator<StoredTurn> {
  closeAbandonedCalls(db);
  for (const turn of turnsOf(db, workspace)) {
    if (netChanges(changesOf(db, turn)).length > 0 || gapsOf(db, turn).length > 0) yield turn;
  }
}

export function requireContent(db: Sqlite, hash: string): Buffer {
  const bytes = contentOf(db, hash);
  if (!bytes) throw new HandloomError("A saved copy of a file is missing or damaged, so its turn cannot be read back.");
  return bytes;
}

export async function undoTurn(db: Sqlite, turn: StoredTurn, show: (path: string) => string): Promise<UndoReport> {
  const changes = netChanges(changesOf(db, turn));
  const name = JSON.stringify(summarise(turn.title, 60));
  const lost = changes.filter(({ before }) => before.kind === "file" && !contentOf(db, before.hash));
  if (lost.length > 0) {
    // Or it would stand in the way of every older turn for good.
    forget(db, turn);
    const files = lost.map(({ path }) => show(path));
    throw new HandloomError(
      `Cannot undo ${name}: the saved copy of ${nameSome(files, 5)} is missing or damaged. ` +
        "No file was changed. Another undo would take back the turn before it.",
    );
  }

  // An earlier undo may have been killed.
  sweepDrafts(changes.map(({ path }) => path));
  const { restored, removed, leftAlone, failures } = await restore(changes, (hash) => requireContent(db, hash));
  if (failures.length > 0) {
    throw new HandloomError(`Only part of ${name} was undone (${nameSome(failures, 3)}). Fix that and undo again.`);
  }
  const notCovered = gapsOf(db, turn);
  try {
    forget(db, turn);
  } catch (error) {
    throw new HandloomError(`${name} was undone, but stays in the history until you undo again. ${messageOf(error)}`);
  }
  return {
    title: turn.title,
    restored: restored.map(show),
    removed: removed.map(show),
    leftAlone: leftAlone.map(show),
    notCovered,
  };
}
