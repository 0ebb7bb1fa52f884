import { defineTool, type Tool } from "../../core/tool.js";
import type { Host } from "../../host/host.js";

export const secretNames = ({ secrets }: Host): Tool =>
  defineTool({
    name: "secrets",
    description: "List the names of the secrets that are masked in results. Values are never shown.",
    parameters: { type: "object", properties: {} },
    clearance: "none",
    run() {
      secrets.refresh();
      return secrets.names().join("\n") || "No secrets are known.";
    },
  });
