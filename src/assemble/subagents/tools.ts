import type { Dispatcher, TracedResult } from "../../core/dispatcher.js";
import { PermissionError } from "../../core/errors.js";
import { warning } from "../../core/event.js";
import type { AgentDefinition } from "../../core/subagent.js";
import type { CallRequest, Tool, ToolSpec } from "../../core/tool.js";
import type { Turn } from "../../core/turn.js";
import { means, type Registry } from "../../dispatch/registry.js";
import type { Secrets } from "../../host/secrets/secrets.js";
import { describeSearch } from "../../tools/agents/tool-search.js";
import type { Runtime } from "../types.js";

/** Which tools an agent's own definition gives it. */
export function grantedBy(agent: AgentDefinition, registry: Registry): (tool: Tool) => boolean {
  // A limit such as `Bash(git log:*)` is not understood, so it grants nothing and forbids the whole tool.
  const forbidden = (agent.disallowedTools ?? []).map((name) => name.replace(/\(.*/s, ""));
  const isNamed = (names: string[], tool: Tool): boolean => names.some((name) => means(name, tool));
  return (tool) => {
    if (isNamed(forbidden, tool)) return false;
    if (agent.onlyReads)
      return tool.name === "tool_search" || (tool.clearance === "read" && tool.name !== "pathfinder");
    // A long command becomes a job, so the job tools come with the shell.
    const shell = tool.name.startsWith("bash_job_") ? registry.find("bash_exec")?.tool : undefined;
    return !agent.tools || isNamed(agent.tools, tool) || (shell !== undefined && isNamed(agent.tools, shell));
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

/**
 * The runtime's own road, with its rules and grants, open to some tools only. `secrets` are the main agent's: a
 * worktree has no copy of an ignored `.env`, so its runtime would not know those values.
 */
export function restrict(
  { dispatcher, registry }: Runtime,
  allows: (tool: Tool) => boolean,
  secrets: Secrets,
): Dispatcher {
  function isWithheld(name: string): boolean {
    const found = registry.find(name);
    return found !== undefined && !allows(found.tool);
  }

  function refuse({ id, name }: CallRequest, turn: Turn): TracedResult {
    const reason = `this agent may not use ${name}`;
    const result = { ok: false, text: new PermissionError(`${reason}.`).message, details: {} };
    turn.emit({ type: "tool_start", id, name, arguments: {} });
    turn.emit({ type: "tool_end", id, name, ...result, duration: 0 });
    return { ...result, trace: { rulings: [{ allowed: false, reason }], duration: 0 } };
  }

  const narrowed = (spec: ToolSpec): ToolSpec =>
    spec.name === "tool_search" ? { ...spec, description: describeSearch(registry.list().filter(allows)) } : spec;
  const redacted = (result: TracedResult): TracedResult => ({ ...result, text: secrets.redact(result.text) });

  return {
    ...dispatcher,
    advertised: async (turn) =>
      (await dispatcher.advertised(turn)).filter(({ name }) => !isWithheld(name)).map(narrowed),
    call: async (request, turn) =>
      isWithheld(request.name) ? refuse(request, turn) : redacted(await dispatcher.call(request, turn)),
    async *runRound(requests, turn) {
      const withheld = requests.filter(({ name }) => isWithheld(name));
      const refusals = new Map(withheld.map((request) => [request, refuse(request, turn)]));
      const allowed = requests.filter((request) => !refusals.has(request));
      const results = dispatcher.runRound(allowed, turn)[Symbol.asyncIterator]();
      for (const request of requests)
        yield [request, refusals.get(request) ?? redacted((await results.next()).value[1])];
    },
  };
}
