import { defineTool, type Tool } from "../../core/tool.js";
import type { Host } from "../../host/host.js";
import { analyseIn } from "../../host/shell/analysis/in-workspace.js";
import { decodeCommand } from "./command.js";

export const bashp = (host: Host): Tool =>
  defineTool({
    name: "bashp",
    description: "Analyse a bash command without running it: its parts, whether it only reads, and what would ask.",
    parameters: { type: "object", properties: { command: { type: "string" } }, required: ["command"] },
    synonyms: { command: ["cmd", "script", "code", "input"] },
    clearance: "none",
    mend: decodeCommand,

    async run({ command }) {
      const { understood, readOnly, parts, reads, writes, hardstop, unconfined } = await analyseIn(host, command);
      const shown = parts.map((part) => ({ command: part.text, read_only: part.readOnly }));
      return JSON.stringify({ understood, read_only: readOnly, parts: shown, reads, writes, hardstop, unconfined });
    },
  });
