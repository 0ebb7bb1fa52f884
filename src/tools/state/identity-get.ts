import { defineTool, type Tool } from "../../core/tool.js";
import type { Host } from "../../host/host.js";

export const identityGet = ({ settings }: Host): Tool =>
  defineTool({
    name: "identity_get",
    description: "Get this agent's own name, email and postal address.",
    parameters: { type: "object", properties: {} },
    clearance: "read",

    run() {
      // Picked by name, so that the accounts stay out, and so does any field added later.
      const { name, email, address } = settings.identity;
      const lines = Object.entries({ name, email, address }).flatMap(([field, text]) =>
        text ? `${field}: ${text}` : [],
      );
      return lines.join("\n") || "No identity configured for this agent.";
    },
  });
