import { summarise } from "../../core/text.js";
import { defineTool, type Tool } from "../../core/tool.js";
import { describeUndo } from "../../host/files/journal/describe-undo.js";
import type { Host } from "../../host/host.js";

const MAX_TURNS = 20;

export const snapshots = ({ journal }: Host): Tool =>
  defineTool({
    name: "snapshots",
    description: "List the turns that changed files, or undo (revert) the newest one, shell changes included.",
    parameters: { type: "object", properties: { action: { type: "string", enum: ["list", "undo"] } } },
    variants: { undo: () => ({ action: "undo" }) },
    clearance: "write",
    clearanceFor: ({ action }) => (action === "undo" ? "write" : "read"),
    annotations: { unwatched: true },

    async run({ action }) {
      if (action === "undo") return describeUndo(await (await journal()).undo());
      const turns = (await (await journal()).list()).slice(0, MAX_TURNS);
      const lines = turns.map(
        ({ title, at, files }) => `${new Date(at).toISOString()} ${title}: ${summarise(files.join(", "), 300)}`,
      );
      return lines.join("\n") || "No turn has changed a file.";
    },
  });
