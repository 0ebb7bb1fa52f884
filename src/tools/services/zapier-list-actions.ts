import { defineTool, type Tool } from "../../core/tool.js";
import type { Host } from "../../host/host.js";
import { clientFor } from "../../services/web/service.js";
import { ZAPIER } from "./vendors.js";

interface Reply {
  results?: { id: string; description: string }[];
}

export function zapierListActions({ settings }: Host): Tool {
  const client = clientFor(ZAPIER, settings);
  return defineTool({
    name: "zapier_list_actions",
    description: "List the Zapier actions that can be run.",
    parameters: { type: "object", properties: {} },
    clearance: "read",
    access: () => ({ url: client.url }),
    annotations: { idempotent: true, openWorld: true },
    available: client.hasKey,

    async run(_args, call) {
      const { results = [] } = await client.json<Reply>({ path: "/exposed/" }, call);
      return results.map(({ id, description }) => `${id}: ${description}`).join("\n") || "No actions are exposed.";
    },
  });
}
