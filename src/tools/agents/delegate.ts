import { ToolError } from "../../core/errors.js";
import type { AgentDefinition } from "../../core/subagent.js";
import { defineTool, type Tool } from "../../core/tool.js";
import type { Host } from "../../host/host.js";
import { findAgents, GENERAL } from "../../services/agents/definitions.js";
import { report } from "../../services/agents/describe.js";
import { named } from "../../services/agents/documents.js";
import type { Roster } from "../../services/agents/roster.js";

export const delegate = (host: Host, roster: () => Promise<Roster>, hasAgents: boolean): Tool =>
  defineTool({
    name: "delegate",
    description: "Hand a task to a subagent, which knows only what you write. Adjacent calls run together.",
    parameters: {
      type: "object",
      properties: {
        agent: { type: "string", description: "A listed agent; else a general one" },
        task: { type: "string", minLength: 1 },
        background: { type: "boolean" },
        isolate: { type: "boolean", description: "Work in a git worktree, to merge later" },
      },
      required: ["task"],
    },
    aliases: ["task", "agent", "subagent", "spawn_agent"],
    synonyms: {
      agent: ["subagent_type", "agent_name", "name"],
      task: ["prompt", "instructions", "message"],
      background: ["run_in_background"],
    },
    clearance: "exec",
    // Each call of the subagent is watched on its own.
    annotations: { waits: true, parallel: true, unwatched: true },
    advertised: hasAgents,

    async run({ agent: name, task, background, isolate }, call) {
      const found = name ? await findAgent(host, name) : GENERAL;
      const agent = { ...found, isolate: found.isolate || isolate };
      return report(await (await roster()).delegate(agent, task, call, background));
    },
  });

/** The files are read again, so that an agent works as soon as it is written. */
async function findAgent(host: Host, name: string): Promise<AgentDefinition> {
  const { items, faults } = await findAgents(host);
  const agents = [...items, GENERAL];
  const agent = named(agents, name) ?? named(agents, name.replace(/-purpose$/, ""));
  if (agent) return agent;
  const names = agents.map((each) => each.name).join(", ");
  throw new ToolError([`There is no agent named ${name}. Use one of: ${names}.`, ...faults].join("\n"));
}
