import { defineTool, objectOf, type Tool } from "../../core/index.js";
import type { Host } from "../../host/host.js";
import { clientFor } from "../../host/net/service.js";
import { ZAPIER } from "./google-cache.js";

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

export function zapierRunAction({ settings }: Host): Tool {
  const client = clientFor(ZAPIER, settings);
  return defineTool({
    name: "zapier_run_action",
    description: "Run an action from zapier_list_actions, with instructions in plain words.",
    parameters: objectOf(["action_id", "instructions"], {
      action_id: { type: "string", pattern: "^[\\w-]+$" },
      instructions: { type: "string", minLength: 1 },
    }),
    synonyms: { action_id: ["id", "action"] },
    clearance: "exec",
    access: () => ({ url: client.url }),
    preview: async ({ action_id, instructions }) => `${action_id}: ${instructions}`,
    annotations: { openWorld: true, unwatched: true },
    available: client.hasKey,

    async run({ action_id, instructions }, call) {
      const path = `/exposed/${action_id}/execute/`;
      const reply = await client.json<{ status?: string }>({ path, data: { instructions } }, call);
      if (reply.status === "error") throw client.failure(reply);
      return JSON.stringify(reply);
    },
  });
}
