import { defineTool, objectOf, type Tool } from "../../core/index.js";
import type { Host } from "../../host/host.js";
import { clientFor, type Service } from "../../host/net/service.js";

const ZAPIER: Service = {
  name: "zapier",
  title: "Zapier NLA",
  baseUrl: "https://nla.zapier.com/api/v1",
  keys: ["ZAPIER_NLA_API_KEY"],
  keyIn: { header: "x-api-key" },
  retired: "Zapier has retired this API; its successor is Zapier MCP, which can be added under [mcp.servers].",
};

interface Reply {
  results?: { id: string; description: string }[];
}

export function zapierTools({ settings }: Host): Tool[] {
  const client = clientFor(ZAPIER, settings);

  const listActions = defineTool({
    name: "zapier_list_actions",
    description: "List the Zapier actions that can be run.",
    parameters: { type: "object", properties: {} },
    clearance: "read",
    annotations: { idempotent: true, openWorld: true },

    async run(_args, call) {
      const { results = [] } = await client.json<Reply>({ path: "/exposed/" }, call);
      return results.map(({ id, description }) => `${id}: ${description}`).join("\n") || "No actions are exposed.";
    },
  });

  const runAction = defineTool({
    name: "zapier_run_action",
    description: "Run an action from zapier_list_actions, with instructions in plain words.",
    parameters: objectOf(["action_id", "instructions"], {
      action_id: { type: "string", pattern: "^[\\w-]+$" },
      instructions: { type: "string", minLength: 1 },
    }),
    synonyms: { action_id: ["id", "action"] },
    clearance: "exec",
    preview: async ({ action_id, instructions }) => `${action_id}: ${instructions}`,
    annotations: { openWorld: true, unwatched: true },

    async run({ action_id, instructions }, call) {
      const path = `/exposed/${action_id}/execute/`;
      const reply = await client.json<{ status?: string }>({ path, data: { instructions } }, call);
      if (reply.status === "error") throw client.failure(reply);
      return JSON.stringify(reply);
    },
  });

  return [listActions, runAction].map((tool) => ({ ...tool, ...client.withKey }));
}
