import type { AgentDefinition } from "../../core/subagent.js";
import { defineTool, type Tool } from "../../core/tool.js";
import { report } from "../../services/agents/describe.js";
import type { Roster } from "../../services/agents/roster.js";

const PATHFINDER: AgentDefinition = {
  name: "pathfinder",
  description: "",
  prompt:
    "You can only look. Find what the question asks for, then give a dense summary: the facts, each with its file " +
    "and line or its address, and what you could not find.",
  steps: 16,
  onlyReads: true,
};

export const pathfinder = (roster: () => Promise<Roster>): Tool =>
  defineTool({
    name: "pathfinder",
    description: "Have a read-only subagent explore and research a question. Only its summary enters your context.",
    parameters: { type: "object", properties: { query: { type: "string", minLength: 1 } }, required: ["query"] },
    aliases: ["explore", "research"],
    synonyms: { query: ["question", "task", "prompt"] },
    clearance: "read",
    annotations: { waits: true, parallel: true },
    run: async ({ query }, call) => report(await (await roster()).delegate(PATHFINDER, query, call)),
  });
