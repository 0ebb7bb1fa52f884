import { defineTool, summarise, type Tool } from "../../core/index.js";
import type { Host } from "../../host/host.js";
import { describeUndo } from "../../host/undo/describe.js";
import type { Feature } from "../feature.js";

/** Takes back the newest turn's changes for the user, and leaves word for the model. */
export async function undoForUser(host: Host): Promise<{ ok: boolean; text: string }> {
  const report = await (await host.undo()).undo();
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

export const undo: Feature = ({ host }) => ({
  tools: [snapshots(host)],
  async remind(_turn, { prompt, isFresh }) {
    if (prompt === undefined) return undefined;
    const reminders = host.store.records<string>("reminder");
    const text = await reminders.get(host.settings.cwd, "undo");
    if (text) await reminders.delete(host.settings.cwd, "undo");
    // A new session never saw the changes.
    return isFresh ? undefined : text;
  },
});

const MAX_TURNS = 20;

const snapshots = ({ undo }: Host): Tool =>
  defineTool({
    name: "snapshots",
    description: "List the turns that changed files, or undo (revert) the newest one, shell changes included.",
    parameters: { type: "object", properties: { action: { type: "string", enum: ["list", "undo"] } } },
    variants: { undo: () => ({ action: "undo" }) },
    clearance: "write",
    clearanceFor: ({ action }) => (action === "undo" ? "write" : "read"),
    annotations: { unwatched: true, mainAgentOnly: true },

    async run({ action }) {
      if (action === "undo") return describeUndo(await (await undo()).undo());
      const turns = (await (await undo()).list()).slice(0, MAX_TURNS);
      const lines = turns.map(
        ({ title, at, files }) => `${new Date(at).toISOString()} ${title}: ${summarise(files.join(", "), 300)}`,
      );
      return lines.join("\n") || "No turn has changed a file.";
    },
  });
