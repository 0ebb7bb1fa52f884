import { warning } from "../../core/event.js";
import type { Tool, Turn } from "../../core/tool.js";
import { means, type Registry } from "../../dispatch/registry.js";
import type { AgentDefinition } from "./types.js";

/** Which tools an agent's own definition gives it. */
export function grantedBy(agent: AgentDefinition, registry: Registry): (tool: Tool) => boolean {
  // A limit such as `Bash(git log:*)` is not understood, so it grants nothing and forbids the whole tool.
  const forbidden = (agent.disallowedTools ?? []).map((name) => name.replace(/\(.*/s, ""));
  const isNamed = (names: string[], tool: Tool): boolean => names.some((name) => means(name, tool));
  return (tool) => {
    if (isNamed(forbidden, tool)) return false;
    if (agent.onlyReads)
      return tool.name === "tool_search" || (tool.clearance === "read" && !tool.annotations?.delegates);
    const lead = tool.comesWith ? registry.find(tool.comesWith)?.tool : undefined;
    return !agent.tools || isNamed(agent.tools, tool) || (lead !== undefined && isNamed(agent.tools, lead));
  };
}

/** An agent that lists its tools is shown all of them from the start. */
export function revealListed({ name: agent, tools = [] }: AgentDefinition, registry: Registry, turn: Turn): void {
  for (const name of tools.filter((each) => each !== "*")) {
    const meant = registry.list().filter((tool) => means(name, tool));
    if (meant.length === 0) turn.emit(warning(`The agent ${agent} lists ${name}, which is not a tool here.`));
    registry.reveal(turn, meant);
  }
}
