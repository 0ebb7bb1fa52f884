import { info } from "../../core/event.js";
import type { Turn } from "../../core/turn.js";
import { describeUndo } from "../../host/files/journal/describe-undo.js";
import type { Host } from "../../host/host.js";
import { snapshots } from "../../tools/safety/snapshots.js";
import type { FeatureMaker } from "../types.js";

/** Takes back the newest turn's changes for the user, and leaves word for the model. */
export async function undoForUser(host: Host): Promise<{ ok: boolean; text: string }> {
  const report = await (await host.journal()).undo();
  const text = describeUndo(report);
  // The turn is undone by now. After an error the user would try again, and lose the one before it too.
  if (report) await leaveWord(host, text).catch((error) => host.log("undo left no word", { error }));
  return { ok: report !== undefined, text };
}

async function leaveWord({ store, settings }: Host, text: string): Promise<void> {
  const reminders = store.records<string>("reminder");
  const earlier =
    (await reminders.get(settings.cwd, "undo")) ??
    "The user took back changes, so read files again before you edit them.";
  await reminders.set(settings.cwd, "undo", `${earlier}\n${text}`);
}

export const undo: FeatureMaker = ({ host }) => ({
  tools: [snapshots(host)],
  async remind(_turn, { prompt, isFresh }) {
    if (prompt === undefined) return undefined;
    const reminders = host.store.records<string>("reminder");
    const text = await reminders.get(host.settings.cwd, "undo");
    if (text) await reminders.delete(host.settings.cwd, "undo");
    // A new session never saw the changes.
    return isFresh ? undefined : text;
  },
  async afterTurn(turn, { stop_reason }) {
    if (host.settings.git.auto_commit && stop_reason === "done") await commitChanges(host, turn);
  },
});

async function commitChanges({ journal, settings, shell }: Host, turn: Turn): Promise<void> {
  const changes = await (await journal()).changes(turn.id);
  if (changes.length === 0) return;
  const [{ autoCommit }, { trailerFor }] = await Promise.all([
    import("../../host/git/auto-commit.js"),
    import("../../host/git/trailer.js"),
  ]);
  const outcome = await autoCommit(settings, changes, {
    title: turn.title,
    trailer: trailerFor(settings, turn.model),
    git: (args) => shell.capture({ argv: ["git", ...args] }, { signal: turn.signal, turn }),
  });
  if (outcome) turn.emit(info(outcome));
}
